"""Pairs or phrases as the semantic model's two SVMs see them, and those SVMs' weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from evtorch.errors import EvtorchError
from evtorch.storage import Arrays
from evtorch.trees.packed import Ints

# The name of the flat features' weights. Each block's weights have the block's name.
FLAT = "flat"


class Block(NamedTuple):
    """Vectors from the encoder: instance i has ``values[rows[i]] * scale``."""

    values: np.ndarray
    rows: Ints
    scale: float

    @classmethod
    def of(cls, values: np.ndarray, scale: float) -> "Block":
        return cls(values, np.arange(len(values)), scale)

    def times(self, weights: np.ndarray) -> np.ndarray:
        if len(weights) != self.values.shape[1]:
            raise EvtorchError("the model was trained with an encoder of another size")
        # NumPy is slow to widen half floats, and pieces stay in the processor's cache.
        weight, pieces = torch.tensor(weights * self.scale).float(), torch.from_numpy(self.values)
        return torch.cat([each.float() @ weight for each in pieces.split(512)]).numpy()[self.rows]


@dataclass(frozen=True)
class Instances:
    """Flat features, and named blocks of contextual ones.

    A flat feature has a shared weight, one more for pronouns, and one more for each corpus, since
    corpora disagree on what a link is: the linear kernel times (1 + both pronouns + same corpus).

    Attributes:
        flat: ``[instances, columns]``.
        pronoun, source: ``[instances]``. Source 0 is the run's own corpus.
    """

    flat: np.ndarray
    blocks: dict[str, Block]
    pronoun: np.ndarray
    source: Ints

    @classmethod
    def joined(cls, parts: Sequence["Instances"]) -> "Instances":
        def block(name: str) -> Block:
            own = [part.blocks[name] for part in parts]
            return Block.of(np.vstack([each.values[each.rows] for each in own]), own[0].scale)

        return cls(
            np.vstack([part.flat for part in parts]),
            {name: block(name) for name in parts[0].blocks},
            np.concatenate([part.pronoun for part in parts]),
            np.concatenate([part.source for part in parts]),
        )

    def __getitem__(self, rows: Ints) -> "Instances":
        blocks = {name: each._replace(rows=each.rows[rows]) for name, each in self.blocks.items()}
        return Instances(self.flat[rows], blocks, self.pronoun[rows], self.source[rows])

    def matrix(self, sources: int) -> np.ndarray:
        """``[instances, features]``, on which the kernel is linear."""
        flat = self._copies(sources)[:, :, None] * self.flat[:, None]
        parts = [(flat.reshape(len(flat), -1), 1.0)]
        parts += [(each.values[each.rows], each.scale) for each in self.blocks.values()]
        widths = [values.shape[1] for values, _ in parts]
        matrix = np.empty((len(flat), sum(widths)))
        for out, (values, scale) in zip(
            torch.from_numpy(matrix).split(widths, 1), parts, strict=True
        ):
            out.copy_(torch.from_numpy(values)).mul_(scale)
        return matrix

    def named(self, weights: np.ndarray) -> Arrays:
        """A weight for each column of ``matrix``, in the form that ``scores`` takes."""
        named = {}
        for name, block in reversed(self.blocks.items()):
            weights, named[name] = np.split(weights, [-block.values.shape[1]])
        return named | {FLAT: weights.reshape(-1, self.flat.shape[1])}

    def scores(self, weights: Arrays) -> np.ndarray:
        """``[instances]``."""
        by_copy = torch.from_numpy(self.flat) @ torch.tensor(weights[FLAT].T).float()
        flat = np.vecdot(by_copy.numpy(), self._copies(len(weights[FLAT]) - 2))
        return flat + sum(block.times(weights[name]) for name, block in self.blocks.items())

    def shares(self, weights: Arrays, row: int, columns: list[str]) -> list[tuple[str, float]]:
        """What each flat feature and each block adds to one instance's score."""
        flat = self._copies(len(weights[FLAT]) - 2)[row] @ weights[FLAT] * self.flat[row]
        return [*zip(columns, flat.tolist(), strict=True)] + [
            (name, float(block.values[block.rows[row]] @ weights[name] * block.scale))
            for name, block in self.blocks.items()
        ]

    def _copies(self, sources: int) -> np.ndarray:
        own = np.equal.outer(self.source, np.arange(sources))
        return np.column_stack([np.ones(len(own)), self.pronoun, own])
