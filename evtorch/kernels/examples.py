"""What kernels take: examples made of trees and vectors, stored by column."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
import torch
from scipy import sparse

from evtorch.errors import EvtorchError
from evtorch.trees import BracketError, Trees, pack, parse_each, to_brackets
from evtorch.trees.packed import Ints, intern

Matrix: TypeAlias = np.ndarray | sparse.csr_array


@dataclass(frozen=True, eq=False)
class TreeColumn:
    """One tree per example, as positions in a store that holds a repeated string once."""

    store: Trees
    index: Ints

    @classmethod
    def of(cls, trees: Sequence[Any]) -> "TreeColumn":
        """From bracket strings, ``nltk.Tree`` objects or both."""
        written = np.array([isinstance(tree, str) for tree in trees], bool)
        texts, numbers = intern([tree for tree in trees if isinstance(tree, str)])
        objects = [tree for tree in trees if not isinstance(tree, str)]
        for tree in objects:
            if not _is_tree(tree):
                raise EvtorchError(f"expected a bracket string or an nltk.Tree, not {tree!r:.80}")
        index = np.empty(len(trees), np.int64)
        index[written], index[~written] = numbers, len(texts) + np.arange(len(objects))
        try:
            store = parse_each(texts)
        except BracketError as error:
            place = int(np.argmax(index == error.place))
            raise BracketError.in_list(place, error.cause, texts[error.place]) from None
        return cls(store + pack(objects) if objects else store, index)

    def __add__(self, other: "TreeColumn") -> "TreeColumn":
        if self.store is other.store:
            return TreeColumn(self.store, np.append(self.index, other.index))
        index = np.append(self.index, other.index + len(self.store))
        return TreeColumn(self.store + other.store, index)

    def distinct(self) -> tuple[Trees, Ints]:
        """The stored trees that are in use, and each example's position among them."""
        used, index = np.unique(self.index, return_inverse=True)
        return self.store if len(used) == len(self.store) else self.store[used], index

    def brackets(self) -> list[str]:
        trees, index = self.distinct()
        return list(map(to_brackets(trees).__getitem__, index))


@dataclass(frozen=True, eq=False)
class Examples:
    """Examples with the same number of trees and of vectors each.

    They index like an array, so scikit-learn can split them. One example is a tuple of its
    bracket strings and then its vectors.
    """

    trees: tuple[TreeColumn, ...] = ()
    vectors: tuple[Matrix, ...] = ()

    @classmethod
    def of(cls, data: Any) -> "Examples":
        """From a matrix, or from a list of trees, of vectors, or of nested tuples of those."""
        if isinstance(data, Examples):
            return data
        if _is_tree(data):
            raise EvtorchError("expected a list of examples and got one tree; write [tree]")
        trees, vectors = [], []
        pending = [data]
        while pending:
            column = pending.pop()
            if _is_array(column):
                vectors.append(_matrix(column))
            elif not (items := list(column)):
                return cls()
            elif _is_tree(items[0]):
                trees.append(TreeColumn.of(items))
            elif not hasattr(items[0], "__getitem__") or isinstance(items[0], Number):
                raise EvtorchError(f"expected a tree, a vector or a tuple, not {items[0]!r:.80}")
            elif _is_array(items[0]) or all(isinstance(value, Number) for value in items[0]):
                vectors.append(_matrix(items))
            elif len(set(map(len, items))) == 1:
                pending += reversed(list(zip(*items, strict=True)))
            else:
                raise EvtorchError("the examples do not all have the same number of parts")
        return cls(tuple(trees), tuple(vectors))

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __len__(self) -> int:
        if self.trees:
            return len(self.trees[0].index)
        return self.vectors[0].shape[0] if self.vectors else 0

    def __getitem__(self, key: Any) -> Any:
        rows = np.arange(len(self))[key]
        chosen = Examples(
            tuple(TreeColumn(each.store, each.index[rows.reshape(-1)]) for each in self.trees),
            tuple(matrix[rows.reshape(-1)] for matrix in self.vectors),
        )
        if rows.ndim:
            return chosen
        trees = (column.brackets()[0] for column in chosen.trees)
        return (*trees, *(matrix[0] for matrix in chosen.vectors))

    def __repr__(self) -> str:
        return f"<{len(self)} examples: {len(self.trees)} tree(s), {len(self.vectors)} vector(s)>"

    def unpaired(self) -> "Examples":
        """Every pair's first candidate, and then every pair's second."""
        trees, vectors = len(self.trees) // 2, len(self.vectors) // 2
        if len(self.trees) % 2 or len(self.vectors) % 2:
            raise EvtorchError(f"a preference kernel needs pairs of candidates, and got {self!r}")
        return Examples(
            tuple(self.trees[at] + self.trees[at + trees] for at in range(trees)),
            tuple(_stack([self.vectors[at], self.vectors[at + vectors]]) for at in range(vectors)),
        )


def _is_tree(item: Any) -> bool:
    return isinstance(item, str) or callable(getattr(item, "label", None))


def _is_array(item: Any) -> bool:
    if isinstance(item, torch.Tensor) or sparse.issparse(item):
        return True
    return hasattr(item, "__array__") and np.asarray(item).dtype.kind in "biuf"


def _stack(parts: list[Any]) -> Matrix:
    if any(map(sparse.issparse, parts)):
        return sparse.csr_array(sparse.vstack([part.reshape(-1, part.shape[-1]) for part in parts]))
    if len({np.shape(part)[-1:] for part in parts}) > 1:
        raise EvtorchError("the feature vectors do not all have the same length")
    return np.vstack(parts)


def _matrix(values: Any) -> Matrix:
    def on_host(item: Any) -> Any:
        return item.numpy(force=True) if isinstance(item, torch.Tensor) else item

    values = _stack(list(map(on_host, values))) if isinstance(values, list) else on_host(values)
    if sparse.issparse(values):
        matrix = sparse.csr_array(values, dtype=float)
    else:
        matrix = np.array(values, dtype=float)
    if matrix.ndim != 2:
        raise EvtorchError(f"expected one vector per example, and got the shape {matrix.shape}")
    for row in np.flatnonzero(~np.isfinite(matrix.sum(axis=1)))[:1]:
        raise EvtorchError(f"example {row} has a feature that is NaN or infinite")
    return matrix
