"""Fits a model, and chooses its threshold on documents held out from its own training set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sklearn.utils import compute_sample_weight

from evtorch.evaluation import best_threshold, make_folds
from evtorch.kernels import Compute, Kernel, PreferenceKernel
from evtorch.kernels.base import Encoded
from evtorch.kernels.preference import Pairs
from evtorch.resolver.model import Model, Support
from evtorch.resolver.settings import RULES, Design
from evtorch.resolver.training_set import NULL, Labelled, NoLinksError, TrainingSet
from evtorch.svm import DualSolver

# Runs a solver to convergence. The name says which of a model's fits it is.
Driver = Callable[[DualSolver, str], None]
FINAL = "final"


@dataclass(frozen=True)
class Trainer:
    design: Design
    compute: Compute
    drive: Driver
    seed: int

    def train(self, documents: Sequence[Labelled]) -> tuple[Model, float | None]:
        """The model, and its F on the held-out documents at the threshold that they chose."""
        if self.design.model.kind in RULES:
            return Model(self.design), None
        model = self.fit(documents, FINAL)
        scores, correct, gold = [np.zeros(0)], [np.zeros(0, bool)], 0
        for inner, each in self.held_out(documents):
            winners = inner.winners(each.prepared)
            scores.append(winners.score)
            correct.append(each.judge(winners))
            gold += len(each.gold)
        model.threshold, f1 = best_threshold(np.concatenate(scores), np.concatenate(correct), gold)
        return model, f1

    def held_out(self, documents: Sequence[Labelled]) -> Iterator[tuple[Any, Labelled]]:
        """Each document of the run's own corpus, with a model that has not seen its group."""
        groups = {each.group for each in documents if not each.source}
        count = max(2, min(self.design.model.inner_folds, len(groups)))
        for number, held in enumerate(make_folds(groups, count, f"{self.seed}:inner")):
            try:
                inner = self.fit([d for d in documents if d.group not in held], f"inner_{number}")
            except NoLinksError:
                continue
            yield from ((inner, d) for d in documents if d.group in held and not d.source)

    def fit(self, documents: Sequence[Labelled], name: str) -> Model:
        settings, device = self.design.model, self.compute.device
        data = TrainingSet(documents)
        kernel: Kernel = settings.flat_kernel()
        if data.examples.trees:
            kernel = settings.tree_kernel() + kernel
        encoded = kernel.to(**vars(self.compute)).encode(data.examples)

        labels, positive = data.labels, data.labels > 0
        if settings.kind == "twin":
            kernel = PreferenceKernel(kernel)
            encoded = Pairs.of(encoded, torch.tensor(data.twins, device=device))
            # Without a bias, a reversed pair with the opposite label would add nothing.
            labels, positive = np.ones(len(data.twins)), data.twins[:, 1] == NULL
        costs = settings.C * np.where(positive, settings.positive_weight, 1)
        if settings.kind == "single":
            # With one antecedent to dozens of rivals, the optimum would be to call all negative.
            costs *= compute_sample_weight("balanced", positive)
        coef, intercept = self.solve(kernel, encoded, labels, costs, settings.bias, name)
        support = Support.of(data.examples, coef, intercept, data.columns, data.fixed_pairs)
        return Model(self.design, support, compute=self.compute)

    def solve(
        self,
        kernel: Kernel,
        encoded: Encoded,
        labels: np.ndarray,
        costs: np.ndarray,
        bias: bool,
        name: str,
    ) -> tuple[np.ndarray, float]:
        """A coefficient per candidate, and the intercept."""
        targets = torch.tensor(np.stack([labels, costs]), device=self.compute.device)
        tol = self.design.model.tol
        solver = DualSolver(kernel.gram(encoded), targets[0], targets[1], bias, tol, self.compute)
        self.drive(solver, name)
        coef = encoded.shares(solver.coef) if isinstance(encoded, Pairs) else solver.coef
        return coef.numpy(force=True), solver.intercept
