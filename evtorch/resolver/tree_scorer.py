"""Scores every pair of a document against a model's trees, by the formula in ``pair_trees``."""

from collections import defaultdict

import numpy as np
import torch
from torch import Tensor

from evtorch.instances.expansion import TOP
from evtorch.kernels import TreeKernel, tiles
from evtorch.kernels.ragged import pick
from evtorch.kernels.tiles import Pool, Tiled
from evtorch.resolver.pair_trees import Halves, PairTrees, by_mention, outer_sum
from evtorch.trees import Trees
from evtorch.trees.packed import intern

Stubs = tuple[str, ...]


class TreeScorer:
    """Support trees, collapsed into one pool of subtrees and a table of their TOP nodes."""

    def __init__(self, support: Trees, coef: Tensor, kernel: TreeKernel) -> None:
        counted = kernel.count(support)
        log_norms = tiles.log_norms(counted)
        self.pool = Pool(kernel.weigh(counted, log_norms), coef)

        tops = np.flatnonzero([label == TOP for label in support.root_labels()])
        children, bounds = support[tops].children()
        ends = children[np.concatenate([bounds[:-1], bounds[1:] - 1])]
        forest = kernel.weigh(kernel.count(ends)).forest
        numbers = forest.root.new_tensor
        _, first, half = np.unique(forest.root.numpy(force=True), True, True)
        self.roots = Tiled(forest[numbers(first)].rooted(), kernel.compute)
        names, label = intern(ends[first].root_labels())
        self.label_numbers = {name: number for number, name in enumerate(names)}
        self.label = numbers(label).unsqueeze(1)

        by_stubs, labels = defaultdict(list), children.root_labels()
        for number in range(len(tops)):
            by_stubs[tuple(labels[bounds[number] + 1 : bounds[number + 1] - 1])].append(number)
        halves = numbers(half).view(2, len(tops))
        weight = pick(kernel.decay * coef / log_norms.exp(), numbers(tops)).unsqueeze(1)
        self.tops = {stubs: (*halves[:, some], weight[some]) for stubs, some in by_stubs.items()}
        self.lengths = sorted(set(map(len, self.tops)))

    def __call__(self, pairs: PairTrees) -> Tensor:
        """``[anaphors, verbs]`` the tree kernel's part of the decision function."""
        own, directions = self.pool(pairs.parts), pairs.layout.directions
        label = self.label.new_tensor([self.label_numbers.get(x, -1) for x in pairs.half_labels])
        # [model halves, document halves], and 0 where TOP's productions would differ.
        factors = tiles.matrix(self.roots, pairs.roots).add_(1).mul_(self.label == label)

        def top(stubs: Stubs, left: Halves, right: Halves) -> Tensor:
            lefts, rights, weight = self.tops[stubs]
            ours = _cells(factors, lefts, left.distinct).mul_(weight)
            return ours.T @ _cells(factors, rights, right.distinct)

        tables = []
        for left, right in directions:
            values = outer_sum(own, left, right)
            if pairs.stubs is None and self.tops:
                values += top((), left, right)
            tables.append(by_mention(values, left, right))
        for stubs, starts in self._matches(pairs.stubs or ()).items():
            first, gap = self.label.new_tensor(starts), len(stubs) + 1
            for table, (left, right) in zip(tables, directions, strict=True):
                rows = torch.isin(left.sentence, first).nonzero().squeeze(1)
                columns = torch.isin(right.sentence, first + gap).nonzero().squeeze(1)
                if len(rows) and len(columns):
                    ours, theirs = left[rows], right[columns]
                    values = by_mention(top(stubs, ours, theirs), ours, theirs)
                    values *= theirs.sentence - ours.sentence.unsqueeze(1) == gap
                    table[rows.unsqueeze(1), columns] += values
        return pairs.layout.assemble(tables, own).mul_(pairs.inverse_norm)

    def _matches(self, labels: Stubs) -> dict[Stubs, list[int]]:
        """Each run of stubs that the model has, and the sentences that such a run follows."""
        starts = defaultdict(list)
        for length in self.lengths:
            for first in range(len(labels) - length - 1):
                if (stubs := labels[first + 1 : first + 1 + length]) in self.tops:
                    starts[stubs].append(first)
        return starts


def _cells(matrix: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Whole rows are quick to copy, so the columns are chosen while the rows are fewest."""
    if len(rows) > len(matrix):
        return pick(matrix[:, columns], rows)
    return pick(matrix, rows)[:, columns]
