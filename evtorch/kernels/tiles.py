"""Runs the dynamic program over two forests, a tile at a time, within the memory budget."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from itertools import pairwise, repeat
from typing import Any

import numpy as np
import torch
from torch import Tensor

from evtorch.errors import EvtorchError
from evtorch.kernels.compute import Compute
from evtorch.kernels.forest import Forest
from evtorch.kernels.plan import Columns, Plan
from evtorch.kernels.ragged import pick, sum_by

# Members per tile. On the CPU, about 1,000 sentences, whose Δ stays near the size of its cache.
_CPU_TILE, _GPU_TILE = 2**15, 2**17
# Lookups into Δ are 32-bit.
_MOST_CELLS = 2**31 - 1


@dataclass(eq=False)
class Tile:
    """Consecutive trees of a forest, starting at ``first``."""

    forest: Forest
    first: int
    width: int

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + len(self.forest))

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.forest, self.width)

    @cached_property
    def halves(self) -> list["Tile"]:
        return self.cut([0, len(self.forest) // 2, len(self.forest)])

    def cut(self, bounds: list[int]) -> list["Tile"]:
        return [
            Tile(self.forest[self.forest.arange(start, end)], self.first + start, self.width)
            for start, end in pairwise(bounds)
        ]


@dataclass(eq=False)
class Tiled:
    """A forest, ready to be either side of a kernel."""

    forest: Forest
    compute: Compute

    def __len__(self) -> int:
        return len(self.forest)

    def __getitem__(self, trees: Tensor) -> "Tiled":
        return Tiled(self.forest[trees], self.compute)

    @property
    def program(self) -> Any:
        name = "numba" if self.compute.compiled else "torch"
        return import_module(f"evtorch.kernels.program_{name}")

    @cached_property
    def tiles(self) -> list[Tile]:
        forest = self.forest
        whole = Tile(forest, 0, self.program.WIDTH)
        count = round(len(forest.member) / (_CPU_TILE if self.compute.on_cpu else _GPU_TILE))
        if count <= 1:
            return [whole] if len(forest) else []
        targets = forest.arange(1, count) * len(forest.member) // count
        cuts = torch.searchsorted(forest.member_offsets, targets).tolist()
        return whole.cut(sorted({0, *cuts, len(forest)}))


def matrix(rows: Tiled, columns: Tiled | None = None) -> Tensor:
    """``[rows, columns]`` kernel values. Without ``columns``, half are mirrored from the rest."""
    other = rows if columns is None else columns
    sweep = _Sweep(rows, other)
    out = rows.compute.empty(len(rows), len(other))
    for number, down in enumerate(rows.tiles):
        for across in other.tiles[number if columns is None else 0 :]:
            for left, right, plan, delta in sweep.deltas(down, across):
                sweep.program.spread(plan, delta, out[left.span, right.span], rows.compute.chunk)
            if columns is None:
                block = out[down.span, across.span]
                mirror = (block + block.T).mul_(0.5) if across is down else block.T
                out[across.span, down.span] = mirror
    return out


class Pool:
    """A weighted sum of trees, merged into one weight per distinct subtree of each tile."""

    def __init__(self, trees: Tiled, coefficients: Tensor) -> None:
        self.trees, self.coefficients = trees, coefficients
        self._weights: dict[Tile, Tensor] = {}

    def __call__(self, rows: Tiled) -> Tensor:
        """``[rows]`` the kernel of each tree with the sum."""
        sweep = _Sweep(rows, self.trees)
        out = self.coefficients.new_zeros(len(rows))
        for down in rows.tiles:
            for across in self.trees.tiles:
                for left, right, plan, delta in sweep.deltas(down, across):
                    own = sweep.program.dot(plan, delta, self._of(right), rows.compute.chunk)
                    forest = left.forest
                    terms = pick(own, forest.member).mul_(forest.weight)
                    out[left.span] += sum_by(forest.owner, terms, len(forest))
        return out

    def _of(self, tile: Tile) -> Tensor:
        if tile not in self._weights:
            pooled = tile.forest.pooled(self.coefficients[tile.span])
            self._weights[tile] = tile.columns.padded(pooled)
        return self._weights[tile]


def log_norms(counted: Tiled) -> Tensor:
    """``[trees]`` ``log √K(t, t)`` from a forest of plain counts; 0 for a tree of one node."""
    forest = counted.forest
    largest = forest.weight.new_zeros(len(forest)).scatter_reduce_(
        0, forest.owner, pick(forest.log_scale, forest.member), "amax", include_self=False
    )
    squares = torch.ones_like(largest)
    for tile in counted.tiles:
        alone = Tiled(tile.forest.scaled(largest[tile.span]).separated(), counted.compute)
        squares[tile.span] = Pool(alone, torch.ones_like(largest[tile.span]))(alone)
    return largest + squares.log().nan_to_num(neginf=0.0) / 2


@dataclass(eq=False)
class _Sweep:
    """Fills Δ for pairs of tiles in one reused buffer."""

    rows: Tiled
    columns: Tiled
    buffer: Tensor = field(default_factory=lambda: torch.empty(0))

    def __post_init__(self) -> None:
        self.program = self.rows.program
        ours, theirs = self.rows.forest, self.columns.forest
        self.groups = None
        if ours.productions is not theirs.productions:
            numbers = map(theirs.numbers.get, ours.productions, repeat(0))
            self.groups = torch.from_numpy(np.fromiter(numbers, np.int64)).to(ours.group.device)

    def deltas(self, down: Tile, across: Tile) -> Iterator[tuple[Tile, Tile, Plan, Tensor]]:
        """Each Δ is sized before it is allocated, and tiles are halved until it fits."""
        compute = self.rows.compute
        limit = min(compute.cells(1 / 4), _MOST_CELLS)
        pending = [(down, across)]
        while pending:
            left, right = pending.pop()
            plan = Plan.of(left.forest, right.columns, self.groups)
            if plan.cells <= limit:
                if len(self.buffer) < plan.cells:
                    self.buffer = compute.empty(min(limit, plan.cells * 3 // 2))
                delta = self.buffer[: plan.cells].view(plan.units, -1)
                self.program.fill(plan, delta, compute.chunk)
                yield left, right, plan, delta
            elif len(left.forest) > len(right.forest):
                pending += [(half, right) for half in left.halves]
            elif len(right.forest) > 1:
                pending += [(left, half) for half in right.halves]
            else:
                raise EvtorchError(
                    f"two trees of {len(left.forest.member):,} and {len(right.forest.member):,} "
                    f"subtrees need memory_mb of {plan.cells * 32 // 2**20 + 1:,} or more, "
                    f"and it is {compute.memory_mb:,}"
                )
