"""Trained models: the two rules, and the SVM's support vectors."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from evtorch.errors import EvtorchError
from evtorch.instances.features import STEP
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.kernels import Compute, Examples
from evtorch.kernels.base import Scorer
from evtorch.kernels.flat import Vectors
from evtorch.resolver.decision import Winners, round_robin
from evtorch.resolver.prepared import Prepared
from evtorch.resolver.settings import Design
from evtorch.resolver.tree_scorer import TreeScorer
from evtorch.trees import Trees, pack


@dataclass(eq=False)
class Support:
    """g(x) = Σ coef · K(support, x) + intercept, for the single and the twin model alike.

    Attributes:
        columns: The name of each column of ``vectors``.
        coef, vectors: ``[support]`` and ``[support, columns]``.
        trees: The distinct trees; none for a model without a tree kernel.
        tree_index: ``[support]`` positions in ``trees``, or empty if that is.
    """

    columns: list[str]
    coef: np.ndarray
    vectors: np.ndarray
    trees: Trees
    tree_index: np.ndarray
    intercept: float
    fixed_pairs: FixedPairs

    @classmethod
    def of(
        cls,
        examples: Examples,
        coef: np.ndarray,
        intercept: float,
        columns: list[str],
        fixed_pairs: FixedPairs,
    ) -> "Support":
        """Keep the training examples whose coefficient is not zero."""
        used = np.flatnonzero(coef)
        kept = examples[used]
        trees, index = kept.trees[0].distinct() if kept.trees else (pack([]), used[:0])
        vectors = np.asarray(kept.vectors[0]) if kept.vectors else np.zeros((len(used), 0))
        return cls(columns, coef[used], vectors, trees, index, intercept, fixed_pairs)

    @property
    def tree_coef(self) -> np.ndarray:
        return np.bincount(self.tree_index, self.coef) if len(self.trees) else np.zeros(0)


@dataclass(eq=False)
class Model:
    """Links an anaphor to its best verb if that scores above ``threshold``.

    A rule has no ``support``, and scores 1 for each verb that it would accept.
    """

    design: Design
    support: Support | None = None
    threshold: float = 0.0
    compute: Compute = field(default_factory=Compute)

    def links(self, prepared: Prepared) -> Winners:
        return self.winners(prepared).above(self.threshold)

    def winners(self, prepared: Prepared) -> Winners:
        return round_robin(self.scores(prepared), prepared.allowed, prepared.mentions)

    def scores(self, prepared: Prepared) -> np.ndarray:
        """``[anaphors, verbs]``, meaningful where ``prepared.allowed``."""
        if not prepared.has_pairs or self.design.model.kind == "nearest_verb":
            return np.ones(prepared.mentions.shape)
        if self.support is None:
            return (prepared.features["Morph/Morph"] > 0).astype(float)
        scores = self._flat_scores(prepared, self.support).add_(self.support.intercept)
        return scores.numpy(force=True) + self.tree_scores(prepared)

    def tree_scores(self, prepared: Prepared) -> np.ndarray | float:
        if self.support is None or not len(self.support.trees) or prepared.pair_trees is None:
            return 0.0
        return self._tree_scorer(prepared.pair_trees).numpy(force=True)

    def tree_weight(self, prepared: Prepared, anaphor: int) -> float:
        """What ``tree_scores`` is multiplied by in an anaphor's scores."""
        return 1.0

    def reasons(
        self, prepared: Prepared, links: list[tuple[int, int]]
    ) -> Iterator[dict[str, float]]:
        """How far each (anaphor, verb) pair's score would fall without each of its features."""
        if self.support is None:
            yield from ({} for _ in links)
            return
        columns, names = prepared.columns(self.support.fixed_pairs, False), self.support.columns
        for link in links:
            vector = np.array([columns[name][link] for name in names]) * STEP
            variants = np.vstack([vector * (1 - np.eye(len(vector))), vector])
            *without, whole = self._flat_scorer(Vectors.of(self._tensor(variants))).tolist()
            named = zip(names, vector, without, strict=True)
            yield {name: whole - less for name, has, less in named if has and name != "constant"}

    def _flat_scores(self, prepared: Prepared, support: Support) -> Tensor:
        columns = prepared.columns(support.fixed_pairs, training=False)
        if sorted(columns) != sorted(support.columns):
            raise EvtorchError(f"the model has the features {support.columns}, not {list(columns)}")
        anaphors, verbs = prepared.mentions.shape
        step = max(1, self.compute.chunk // (verbs * len(columns)))
        parts = []
        for start in range(0, anaphors, step):
            rows = [columns[name][start : start + step] for name in support.columns]
            values = torch.from_numpy(np.stack(rows)).to(self.compute.device).double().mul_(STEP)
            parts.append(self._flat_scorer(Vectors.of(values.flatten(1).T)))
        return torch.cat(parts).view(anaphors, verbs)

    @cached_property
    def _flat_scorer(self) -> Scorer:
        assert self.support is not None
        kernel = self.design.model.flat_kernel().to(**vars(self.compute))
        vectors = kernel.encode(Examples(vectors=(self.support.vectors,)))
        return kernel.collapse(vectors, self._tensor(self.support.coef))

    @cached_property
    def _tree_scorer(self) -> TreeScorer:
        assert self.support is not None
        kernel = self.design.model.tree_kernel().to(**vars(self.compute))
        return TreeScorer(self.support.trees, self._tensor(self.support.tree_coef), kernel)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.tensor(values, device=self.compute.device)
