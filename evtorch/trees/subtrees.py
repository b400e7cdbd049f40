"""Numbers the distinct subtrees of a collection, so that work on one is done once."""

from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from evtorch.trees.packed import Ints, Trees, offsets_of, ranges

Production = tuple[str, ...]
Hashes = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Subtrees:
    """Distinct subtrees, sorted by height and then by number of children.

    Subtree 0 stands for every leaf: a leaf's label is part of its parent's production.

    Attributes:
        productions: A label followed by its children's labels. The first is the leaf's, ``()``.
        production: ``[subtrees]`` positions in ``productions``.
        height: ``[subtrees]`` distances from the farthest leaf.
        child_offsets: ``[subtrees + 1]`` boundaries in ``children``.
        children: ``[edges]`` subtree numbers.
        of_node: ``[nodes]`` the subtree under each node of the packed trees.
    """

    productions: list[Production]
    production: Ints
    height: Ints
    child_offsets: Ints
    children: Ints
    of_node: Ints


def share_subtrees(trees: Trees) -> Subtrees:
    """Find the distinct subtrees in ``O(nodes log nodes)``.

    Hashes only propose the numbering. It is checked against the exact keys, and a collision
    starts it again with other hashes.
    """
    layers = _Layers(trees)
    for salt in count(1):
        if (subtrees := _try_sharing(trees.vocabulary, layers, salt)) is not None:
            return subtrees
    raise AssertionError("unreachable")


class _Layers:
    """Nodes in breadth-first order, in which the children of successive nodes follow each other."""

    def __init__(self, trees: Trees) -> None:
        depth = trees.depth
        # NumPy sorts narrow integers by radix.
        narrow = depth.astype(np.min_scalar_type(depth.max(initial=0)))
        self.order = np.argsort(narrow, kind="stable")
        self.label = trees.label[self.order]
        has_children = np.append(depth[1:] > depth[:-1], False)
        self.parents = np.flatnonzero(has_children[self.order])
        self.first = np.flatnonzero(has_children[self.order - 1])
        self.arity = np.diff(self.first, append=len(depth))
        self.slot = np.zeros(len(depth), np.int64)
        self.slot[len(trees) :] = ranges(np.ones_like(self.first), self.arity)
        self.node_bounds = offsets_of(np.bincount(depth))
        self.parent_bounds = np.searchsorted(self.parents, self.node_bounds)


def _try_sharing(vocabulary: list[str], layers: _Layers, salt: int) -> Subtrees | None:
    parents, first, arity, label = layers.parents, layers.first, layers.arity, layers.label
    random = np.random.default_rng(salt).integers
    label_hash = random(2**64, size=len(vocabulary), dtype=np.uint64)[label]
    slot_hash = random(2**64, size=arity.max(initial=0) + 1, dtype=np.uint64)[layers.slot]

    hashes, height = label_hash.copy(), np.zeros_like(label)
    for depth in reversed(range(len(layers.node_bounds) - 2)):
        rows = slice(*layers.parent_bounds[depth : depth + 2])
        below = slice(*layers.node_bounds[depth + 1 : depth + 3])
        starts = first[rows] - below.start
        hashes[parents[rows]] += np.add.reduceat(_mix(hashes[below] + slot_hash[below]), starts)
        height[parents[rows]] = np.maximum.reduceat(height[below], starts) + 1

    kept, number = _distinct(hashes[parents])
    order = np.argsort(height[parents[kept]] * len(label) + arity[kept], kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    kept, number = kept[order], rank[number]
    subtree = np.zeros_like(label)
    subtree[parents] = number + 1
    if not _rows_equal(layers, slice(None), kept[number], subtree * len(vocabulary) + label):
        return None

    edges, child_offsets = ranges(first[kept], arity[kept]), offsets_of(arity[kept])
    child_hashes = np.add.reduceat(_mix(label_hash[edges] + slot_hash[edges]), child_offsets[:-1])
    examples, production = _distinct(label_hash[parents[kept]] + child_hashes)
    examples = kept[examples]
    if not _rows_equal(layers, kept, examples[production], label):
        return None

    of_node = np.empty_like(subtree)
    of_node[layers.order] = subtree
    return Subtrees(
        productions=[(), *_spell(vocabulary, layers, examples)],
        production=np.append(0, production + 1),
        height=np.append(0, height[parents[kept]]),
        child_offsets=np.append(0, child_offsets),
        children=subtree[edges],
        of_node=of_node,
    )


def _mix(hashes: Hashes) -> Hashes:
    for _ in range(2):
        hashes ^= hashes >> np.uint64(32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes


def _distinct(hashes: Hashes) -> tuple[Ints, Ints]:
    """One position for each distinct hash, and each hash's number."""
    distinct, number = np.unique(hashes, return_inverse=True)
    kept = np.empty(len(distinct), np.int64)
    kept[number] = np.arange(len(hashes))
    return kept, number


def _rows_equal(layers: _Layers, these: Ints | slice, those: Ints, child_key: Ints) -> bool:
    """Whether two lists of parents agree in their labels and in their children's keys."""
    label, arity = layers.label[layers.parents], layers.arity[these]
    if (label[these] != label[those]).any() or (arity != layers.arity[those]).any():
        return False
    ours, theirs = ranges(layers.first[these], arity), ranges(layers.first[those], arity)
    return np.array_equal(child_key[ours], child_key[theirs])


def _spell(vocabulary: list[str], layers: _Layers, parents: Ints) -> list[Production]:
    lengths = layers.arity[parents] + 1
    nodes, offsets = ranges(layers.first[parents] - 1, lengths), offsets_of(lengths)
    nodes[offsets[:-1]] = layers.parents[parents]
    labels = tuple(map(vocabulary.__getitem__, layers.label[nodes].tolist()))
    return [labels[start:stop] for start, stop in pairwise(offsets.tolist())]
