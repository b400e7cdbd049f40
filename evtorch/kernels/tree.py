"""The convolution tree kernel."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite

import torch
from torch import Tensor

from evtorch.errors import EvtorchError
from evtorch.kernels import tiles
from evtorch.kernels.base import Gram, Kernel, Scorer
from evtorch.kernels.examples import Examples
from evtorch.kernels.forest import Forest
from evtorch.kernels.ragged import pick, sum_by
from evtorch.kernels.tiles import Pool, Tiled
from evtorch.trees import Trees

FRAGMENTS = ("sst", "st")
# Leaves room under float64's e^709 for the sum over pairs of nodes.
_LARGEST_LOG = 680


@dataclass(frozen=True, eq=False)
class EncodedTrees:
    """``index``, ``[examples]``, holds positions in ``trees``, so equal trees share their work."""

    trees: Tiled
    index: Tensor

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, index: Tensor) -> "EncodedTrees":
        used, index = pick(self.index, index).unique(return_inverse=True)
        return EncodedTrees(self.trees[used], index)

    @cached_property
    def expanded(self) -> Tiled:
        """One tree per example."""
        in_order = torch.equal(self.index, self.trees.forest.arange(len(self.trees)))
        return self.trees if in_order else self.trees[self.index]


class TreeKernel(Kernel):
    """Counts the fragments that two trees share, each weighted by ``decay`` per production.

    The work is linear in the number of pairs of distinct subtrees that have one production.

    Args:
        decay: λ, above 0.
        fragments: ``"sst"`` for subset trees (Collins and Duffy 2002), which may stop at any
            phrase; ``"st"`` for whole subtrees, which run down to the words.
        normalize: Divide by ``√(K(a, a) · K(b, b))``. A tree of one node has no fragment, and
            scores 0 with everything.
        position: Which tree to read, if an example has several.
    """

    def __init__(
        self,
        decay: float = 0.4,
        fragments: str = "sst",
        normalize: bool = True,
        position: int | None = None,
    ) -> None:
        self.decay, self.fragments, self.normalize = decay, fragments, normalize
        self.position = position
        self._check()

    def _check(self) -> None:
        if not (self.decay > 0 and isfinite(self.decay)):
            raise EvtorchError(f"decay must be above 0, not {self.decay!r}")
        if self.fragments not in FRAGMENTS:
            raise EvtorchError(f"fragments must be one of {FRAGMENTS}, not {self.fragments!r}")

    def encode(self, examples: Examples) -> EncodedTrees:
        trees, index = self._choose(examples.trees, self.position, "tree").distinct()
        counted = self.count(trees)
        encoded = self.weigh(counted, tiles.log_norms(counted) if self.normalize else None)
        return EncodedTrees(encoded, torch.from_numpy(index).to(self.compute.device))

    def count(self, trees: Trees) -> Tiled:
        """The first half of encoding: how often each tree holds each subtree."""
        self._check()
        forest = Forest.of(trees, self.decay, self.fragments == "sst", self.compute.device)
        return Tiled(forest, self.compute)

    def weigh(self, counted: Tiled, log_norms: Tensor | None = None) -> Tiled:
        """The second half: from counts to weights, normalised if the norms are given."""
        forest = counted.forest
        if log_norms is None:
            self.check_range(2 * float(forest.log_scale.max()))
            log_norms = forest.weight.new_zeros(len(forest))
        return Tiled(forest.scaled(log_norms), self.compute)

    def check_range(self, log_value: float) -> None:
        """Refuse an unnormalised value that float64 could not carry."""
        if log_value > _LARGEST_LOG:
            raise EvtorchError(
                f"a tree has too many fragments for float64 at decay {self.decay}; "
                "lower the decay, or normalise the kernel if it is not"
            )

    def matrix(self, a: EncodedTrees, b: EncodedTrees | None = None) -> Tensor:
        return tiles.matrix(a.expanded, None if b is None else b.expanded)

    def collapse(self, support: EncodedTrees, weights: Tensor) -> Scorer:
        pool = Pool(support.trees, sum_by(support.index, weights, len(support.trees)))
        return lambda a: pick(pool(a.trees), a.index)

    def gram(self, a: EncodedTrees, share: float = 0.5) -> Gram:
        count = len(a.trees)
        if count**2 > self.compute.cells(share):
            return replace(super().gram(a, share), stored=False)
        stored = tiles.matrix(a.trees)

        def block(index: Tensor) -> Tensor:
            trees = pick(a.index, index)
            return stored.take(trees.unsqueeze(1) * count + trees)

        def times(index: Tensor, weights: Tensor) -> Tensor:
            trees, where = pick(a.index, index).unique(return_inverse=True)
            weights = sum_by(where, weights, len(trees))
            step = max(1, self.compute.chunk // count)
            total = weights.new_zeros(count)
            for rows, part in zip(trees.split(step), weights.split(step), strict=True):
                total.addmv_(pick(stored, rows).T, part)
            return pick(total, a.index)

        return Gram(block, times)
