"""Many trees in two flat arrays."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Trees:
    """Nodes in preorder. Depths alone fix the shape, and each zero starts a tree.

    Attributes:
        vocabulary: The distinct labels and words.
        label: ``[nodes]`` positions in the vocabulary.
        depth: ``[nodes]`` distances from the root.
    """

    vocabulary: list[str]
    label: Ints
    depth: Ints

    @cached_property
    def offsets(self) -> Ints:
        """``[trees + 1]`` where each tree starts."""
        return np.append(np.flatnonzero(self.depth == 0), len(self.depth))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, trees: Ints) -> "Trees":
        nodes = ranges(self.offsets[trees], np.diff(self.offsets)[trees])
        return Trees(self.vocabulary, self.label[nodes], self.depth[nodes])

    def __add__(self, other: "Trees") -> "Trees":
        vocabulary, number = intern(self.vocabulary + other.vocabulary)
        label = number[np.append(self.label, other.label + len(self.vocabulary))]
        return Trees(vocabulary, label, np.append(self.depth, other.depth))

    def root_labels(self) -> list[str]:
        return [self.vocabulary[label] for label in self.label[self.offsets[:-1]].tolist()]

    def children(self) -> tuple["Trees", Ints]:
        """The roots' children as trees, and ``[trees + 1]`` which of them each root has."""
        below = self.depth > 0
        bounds = np.searchsorted(np.flatnonzero(self.depth == 1), self.offsets)
        return Trees(self.vocabulary, self.label[below], self.depth[below] - 1), bounds

    def compact(self) -> "Trees":
        """The same trees without the labels that they do not use."""
        used, label = np.unique(self.label, return_inverse=True)
        return Trees([self.vocabulary[number] for number in used], label, self.depth)

    def nodes(self, tree: int) -> list[tuple[str, int]]:
        """The label and depth of each node of one tree."""
        span = slice(*self.offsets[tree : tree + 2])
        labels = [self.vocabulary[label] for label in self.label[span].tolist()]
        return list(zip(labels, self.depth[span].tolist(), strict=True))


def pack(trees: Iterable[Any]) -> Trees:
    """Pack ``nltk.Tree`` objects, whose labels may hold any character."""
    labels, depths = [], []
    for tree in trees:
        stack = [(tree, 0)]
        while stack:
            node, depth = stack.pop()
            depths.append(depth)
            if hasattr(node, "label"):
                labels.append(str(node.label()))
                stack.extend((child, depth + 1) for child in reversed(node))
            else:
                labels.append(str(node))
    vocabulary, label = intern(labels)
    return Trees(vocabulary, label, np.array(depths, dtype=np.int64))


def intern(items: Sequence[Key]) -> tuple[list[Key], Ints]:
    """The distinct items in order of appearance, and each item's position among them."""
    numbers: dict[Key, int] = defaultdict(count().__next__)
    index = np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))
    return list(numbers), index


def offsets_of(lengths: Ints) -> Ints:
    """``[rows + 1]`` boundaries of rows laid end to end."""
    return np.concatenate([[0], np.cumsum(lengths)])


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """``range(start, start + length)`` for each row, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
