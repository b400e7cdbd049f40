"""The trees of every pair of a document, without building a tree per pair.

Across sentences a tree is TOP over a left and a right half, and exactly

    K = (the four pairings of halves)
        + decay · [TOP's productions match] · (1 + Δ(left, left')) · (1 + Δ(right, right')).

So a document needs two halves per mention, and whole trees only for pairs within a sentence.
Together those are its *parts*.
"""

from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor

from evtorch.instances.expansion import Expander, keeps_stubs
from evtorch.instances.mentions import Mentions, Side
from evtorch.kernels import Compute, TreeKernel, tiles
from evtorch.kernels.forest import Forest
from evtorch.kernels.ragged import pick
from evtorch.kernels.tiles import Tiled
from evtorch.storage import Arrays, as_array, from_array
from evtorch.trees import parse_each
from evtorch.trees.packed import intern

_FOREST = [field.name for field in fields(Forest) if field.name != "productions"]


@dataclass(frozen=True)
class Halves:
    """Halves in one direction. A mention's is the part ``distinct[index[mention]]``."""

    distinct: Tensor
    index: Tensor
    sentence: Tensor

    @classmethod
    def of(cls, part: Tensor, sentence: Tensor) -> "Halves":
        distinct, index = part.unique(return_inverse=True)
        return cls(distinct, index, sentence)

    def __getitem__(self, mentions: Tensor) -> "Halves":
        part = pick(self.distinct, pick(self.index, mentions))
        return Halves.of(part, pick(self.sentence, mentions))


def by_mention(values: Tensor, left: Halves, right: Halves) -> Tensor:
    """From ``[distinct left, distinct right]`` to ``[left mentions, right mentions]``."""
    return pick(values[:, right.index], left.index)


def outer_sum(of_parts: Tensor, left: Halves, right: Halves) -> Tensor:
    """``[distinct left, distinct right]`` the sum of the two halves' values."""
    return pick(of_parts, left.distinct).unsqueeze(1) + pick(of_parts, right.distinct)


def _sides(mentions: Mentions) -> list[tuple[Side, bool]]:
    """The left and the right side with the anaphor first, and then with the verb first."""
    anaphors, verbs = mentions.anaphors, mentions.verbs
    return [(anaphors, True), (verbs, False), (verbs, True), (anaphors, False)]


class Layout:
    """Which parts make up each pair's tree.

    Args:
        part: The part of each mention of each side in turn, and then of each pair in ``close``.
        close: ``[2, pairs]`` the anaphors and verbs that share a sentence.
    """

    def __init__(self, mentions: Mentions, part: Tensor, close: Tensor) -> None:
        sides = [side for side, _ in _sides(mentions)]
        *indexes, self._close_part = part.split([*map(len, sides), close.shape[1]])
        self._close = tuple(close)
        halves = [
            Halves.of(index, part.new_tensor(side.sentence))
            for side, index in zip(sides, indexes, strict=True)
        ]
        self.directions = [(halves[0], halves[1]), (halves[2], halves[3])]

    def assemble(self, tables: list[Tensor], of_parts: Tensor) -> Tensor:
        """``[anaphors, verbs]`` from a table per direction and a value per part."""
        anaphors, verbs = self.directions[0]
        out = torch.where(anaphors.sentence.unsqueeze(1) < verbs.sentence, tables[0], tables[1].T)
        return out.index_put_(self._close, pick(of_parts, self._close_part))


def measure_trees(
    mentions: Mentions, allowed: np.ndarray, expansion: str, kernel: TreeKernel
) -> Arrays:
    """Encode a document's parts and find every pair's norm, as arrays that can be cached."""
    expander = Expander(mentions.document, expansion)
    texts = [expander.half(node, left) for side, left in _sides(mentions) for node in side.nodes]
    halves = len(set(texts))
    close = np.argwhere(allowed & (mentions.sentence_gap == 0))
    anaphors, verbs = mentions.anaphors.nodes, mentions.verbs.nodes
    texts += [expander.tree(anaphors[anaphor], verbs[verb]) for anaphor, verb in close.tolist()]
    texts, part = intern(texts)
    trees = parse_each(texts)
    counted = kernel.count(trees)
    parts, numbers = kernel.weigh(counted), counted.forest.root.new_tensor
    layout = Layout(mentions, numbers(part), numbers(close.T))

    squares = (2 * tiles.log_norms(counted)).exp()
    factors = (2 * pick(counted.forest.log_scale, counted.forest.root)).exp()
    tables = []
    for left, right in layout.directions:
        values = tiles.matrix(parts[left.distinct], parts[right.distinct]).mul_(2)
        values.addr_(
            pick(factors, left.distinct), pick(factors, right.distinct), alpha=kernel.decay
        )
        tables.append(by_mention(values.add_(outer_sum(squares, left, right)), left, right))
    kernel.check_range(max(float(table.max().log()) for table in tables))
    return {
        "part": part,
        "close": close.T,
        "inverse_norm": layout.assemble(tables, squares).rsqrt_().numpy(force=True),
        "half_labels": as_array(trees.root_labels()[:halves]),
        "productions": as_array(parts.forest.productions),
        **{name: getattr(parts.forest, name).numpy(force=True) for name in _FOREST},
    }


class PairTrees:
    """What ``measure_trees`` found, on a device.

    Attributes:
        parts: Unnormalised, with the halves first.
        roots: The halves, with weight on their roots alone.
        stubs: Each sentence's label, or ``None`` if TOP keeps no leaves for sentences.
        inverse_norm: ``[anaphors, verbs]``.
    """

    def __init__(self, arrays: Arrays, mentions: Mentions, expansion: str, compute: Compute):
        def tensor(name: str) -> Tensor:
            return torch.from_numpy(arrays[name]).to(compute.device)

        productions = list(map(tuple, from_array(arrays["productions"])))
        forest = Forest(productions, **{name: tensor(name) for name in _FOREST})
        self.half_labels: list[str] = from_array(arrays["half_labels"])
        self.parts = Tiled(forest, compute)
        self.roots = Tiled(forest[forest.arange(len(self.half_labels))].rooted(), compute)
        self.layout = Layout(mentions, tensor("part"), tensor("close"))
        self.inverse_norm = tensor("inverse_norm")
        labels = tuple(sentence.label for sentence in mentions.document.sentences)
        self.stubs = labels if keeps_stubs(expansion) else None
