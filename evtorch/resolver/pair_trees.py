"""The tree kernel for every pair of a document, without building a tree per pair.

Across sentences a tree is TOP over a left and a right half, and exactly

    K = (the four pairings of halves)
        + decay · [TOP's productions match] · (1 + Δ(left, left')) · (1 + Δ(right, right')).

So a document needs two halves per mention, and whole trees only for pairs within a sentence.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from evtorch.instances.expansion import TOP, Expander
from evtorch.instances.mentions import Mentions, Side
from evtorch.kernels import TreeKernel, tiles
from evtorch.kernels.ragged import pick
from evtorch.kernels.tiles import Pool, Tiled
from evtorch.trees import Trees, parse_each
from evtorch.trees.packed import intern

Stubs = tuple[str, ...]


@dataclass(frozen=True)
class Halves:
    """One side's halves for one direction. A mention's half is ``distinct[index[mention]]``."""

    distinct: Tensor
    index: Tensor
    sentence: Tensor

    def __getitem__(self, mentions: Tensor) -> "Halves":
        used, index = pick(self.index, mentions).unique(return_inverse=True)
        return Halves(pick(self.distinct, used), index, pick(self.sentence, mentions))


def _by_mention(values: Tensor, left: Halves, right: Halves) -> Tensor:
    """From ``[distinct left, distinct right]`` to ``[left mentions, right mentions]``."""
    return pick(values.index_select(1, right.index), left.index)


class PairTrees:
    """A document's halves and same-sentence trees, and the norm of every pair's tree."""

    def __init__(self, mentions: Mentions, allowed: np.ndarray, expansion: str, kernel: TreeKernel):
        expander, device = Expander(mentions.document, expansion), kernel.compute.device
        anaphors, verbs = mentions.anaphors, mentions.verbs
        self.labels, self.keeps_stubs = expander.labels, expander.keeps_stubs
        sides = [(anaphors, True), (verbs, False), (verbs, True), (anaphors, False)]
        texts = [expander.half(node, is_left) for side, is_left in sides for node in side.nodes]
        halves = len(texts)
        close = np.nonzero(allowed & (mentions.sentence_gap == 0))
        texts += [
            expander.tree(anaphors.nodes[a], verbs.nodes[v]) for a, v in zip(*close, strict=True)
        ]
        texts, numbers = intern(texts)
        trees = parse_each(texts)
        count = int(numbers[:halves].max()) + 1
        *indexes, self.close_trees = torch.tensor(numbers, device=device).split(
            [*(len(side) for side, _ in sides), len(close[0])]
        )
        self.close = tuple(torch.tensor(np.stack(close), device=device))

        def of(side: Side, index: Tensor) -> Halves:
            return Halves(
                *index.unique(return_inverse=True), torch.tensor(side.sentence, device=device)
            )

        each = [of(side, index) for (side, _), index in zip(sides, indexes, strict=True)]
        self.directions = [(each[0], each[1]), (each[2], each[3])]

        counted = kernel.count(trees)
        self.parts = kernel.weigh(counted)
        self.roots = Tiled(
            self.parts.forest[self.parts.forest.arange(count)].rooted(), kernel.compute
        )
        self.root_labels = _root_labels(trees)[:count]

        squares = (2 * tiles.log_norms(counted)).exp()
        tops = (2 * pick(counted.forest.log_scale, counted.forest.root)).exp()

        def pair_squares(left: Halves, right: Halves) -> Tensor:
            values = tiles.matrix(self.parts[left.distinct], self.parts[right.distinct]).mul_(2)
            values.addr_(pick(tops, left.distinct), pick(tops, right.distinct), alpha=kernel.decay)
            return values.add_(_outer_sum(squares, left, right))

        tables = [_by_mention(pair_squares(*sides), *sides) for sides in self.directions]
        self.inverse_norm = self.assemble(tables, squares).rsqrt_()

    def assemble(self, tables: list[Tensor], of_parts: Tensor) -> Tensor:
        """``[anaphors, verbs]`` from a table per direction, and a value per same-sentence tree."""
        anaphors, verbs = self.directions[0]
        out = torch.where(anaphors.sentence.unsqueeze(1) < verbs.sentence, tables[0], tables[1].T)
        return out.index_put_(self.close, pick(of_parts, self.close_trees))


class TreeScorer:
    """A model's support trees, collapsed: one pool of subtrees, and the TOP nodes by their stubs."""

    def __init__(self, support: Trees, coef: Tensor, kernel: TreeKernel) -> None:
        counted = kernel.count(support)
        log_norms = tiles.log_norms(counted)
        self.pool = Pool(kernel.weigh(counted, log_norms), coef)

        tops = np.flatnonzero(np.array(_root_labels(support)) == TOP)
        joined = support[tops]
        children = Trees(
            joined.vocabulary, joined.label[joined.depth > 0], joined.depth[joined.depth > 0] - 1
        )
        bounds = np.searchsorted(np.flatnonzero(joined.depth == 1), joined.offsets)
        labels = _root_labels(children)
        by_stubs = defaultdict(list)
        for number in range(len(tops)):
            by_stubs[tuple(labels[bounds[number] + 1 : bounds[number + 1] - 1])].append(number)

        ends = children[np.concatenate([bounds[:-1], bounds[1:] - 1])]
        forest = kernel.weigh(kernel.count(ends)).forest
        _, first, half = np.unique(forest.root.numpy(force=True), True, True)
        self.roots = Tiled(forest[torch.tensor(first, device=coef.device)].rooted(), kernel.compute)
        names, label = intern(_root_labels(ends[first]))
        self.label_numbers = {name: number for number, name in enumerate(names)}
        self.label = torch.tensor(label, device=coef.device)

        weight = (kernel.decay * coef / log_norms.exp())[tops]
        halves = torch.tensor(half, device=coef.device).view(2, -1)
        self.tops = {stubs: (*halves[:, some], weight[some]) for stubs, some in by_stubs.items()}
        self.longest = max(map(len, self.tops), default=0)

    def __call__(self, pairs: PairTrees) -> Tensor:
        """``[anaphors, verbs]`` the tree kernel's part of the decision function."""
        own = self.pool(pairs.parts)
        label = [self.label_numbers.get(name, -1) for name in pairs.root_labels]
        same = torch.tensor(label, device=own.device) == self.label.unsqueeze(1)
        # [model halves, document halves]
        factors = tiles.matrix(self.roots, pairs.roots).add_(1).mul_(same)

        def top(stubs: Stubs, left: Halves, right: Halves) -> Tensor:
            lefts, rights, weight = self.tops[stubs]
            ours = factors[lefts.unsqueeze(1), left.distinct].mul_(weight.unsqueeze(1))
            return ours.T @ factors[rights.unsqueeze(1), right.distinct]

        tables = []
        for left, right in pairs.directions:
            values = _outer_sum(own, left, right)
            if not pairs.keeps_stubs and self.tops:
                values += top((), left, right)
            tables.append(_by_mention(values, left, right))
        for stubs, starts in self._matches(pairs):
            first = torch.tensor(starts, device=own.device)
            for table, (left, right) in zip(tables, pairs.directions, strict=True):
                rows = torch.isin(left.sentence, first).nonzero().squeeze(1)
                columns = torch.isin(right.sentence, first + len(stubs) + 1).nonzero().squeeze(1)
                if len(rows) and len(columns):
                    ours, theirs = left[rows], right[columns]
                    apart = theirs.sentence - ours.sentence.unsqueeze(1) == len(stubs) + 1
                    values = _by_mention(top(stubs, ours, theirs), ours, theirs)
                    table[rows.unsqueeze(1), columns] += values.mul_(apart)
        return pairs.assemble(tables, own).mul_(pairs.inverse_norm)

    def _matches(self, pairs: PairTrees) -> Iterator[tuple[Stubs, list[int]]]:
        """Each run of stubs in the model, and the sentences that such a run follows."""
        starts, labels = defaultdict(list), pairs.labels
        for first in range(len(labels) if pairs.keeps_stubs else 0):
            for last in range(first + 1, min(first + self.longest + 2, len(labels))):
                if labels[first + 1 : last] in self.tops:
                    starts[labels[first + 1 : last]].append(first)
        return iter(starts.items())


def _outer_sum(values: Tensor, left: Halves, right: Halves) -> Tensor:
    return pick(values, left.distinct).unsqueeze(1) + pick(values, right.distinct)


def _root_labels(trees: Trees) -> list[str]:
    return [trees.vocabulary[label] for label in trees.label[trees.offsets[:-1]].tolist()]
