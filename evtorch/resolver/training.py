"""Fits a model, and chooses its threshold on documents held out from its own training set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from evtorch.evaluation import Counts, best_threshold, make_folds
from evtorch.kernels import Compute, Kernel, PreferenceKernel
from evtorch.kernels.preference import Pairs
from evtorch.resolver.decision import Winners
from evtorch.resolver.model import Model, Support
from evtorch.resolver.settings import RULES, Design
from evtorch.resolver.training_set import NULL, Labelled, NoLinksError, TrainingSet
from evtorch.svm import DualSolver
from evtorch.trees import pack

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
        groups = {each.group for each in documents}
        count = max(2, min(self.design.model.inner_folds, len(groups)))
        scores, correct, gold = [np.zeros(0)], [np.zeros(0, bool)], 0
        for number, held in enumerate(make_folds(groups, count, f"{self.seed}:inner")):
            try:
                inner = self.fit([d for d in documents if d.group not in held], f"inner_{number}")
            except NoLinksError:
                continue
            for each in documents:
                if each.group in held:
                    winners = inner.winners(each.prepared)
                    scores.append(winners.score)
                    correct.append(judge(winners, each))
                    gold += len(each.gold)
        score, right = np.concatenate(scores), np.concatenate(correct)
        model.threshold = best_threshold(score, right, gold)
        kept = score > model.threshold
        return model, Counts(int(right[kept].sum()), int(kept.sum()), gold).scores["f1"]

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
        targets = torch.tensor(np.stack([labels, costs]), device=device)
        solver = DualSolver(
            kernel.gram(encoded), targets[0], targets[1], settings.bias, settings.tol, self.compute
        )
        self.drive(solver, name)

        coef = encoded.shares(solver.coef) if settings.kind == "twin" else solver.coef
        support = _support(data, coef.numpy(force=True), solver.intercept)
        return Model(self.design, support, compute=self.compute)


def _support(data: TrainingSet, coef: np.ndarray, intercept: float) -> Support:
    used = np.flatnonzero(coef)
    examples, coef = data.examples[used], coef[used]
    trees, index = examples.trees[0].distinct() if examples.trees else (pack([]), used[:0])
    vectors = np.asarray(examples.vectors[0])
    return Support(data.columns, coef, vectors, trees, index, intercept, data.fixed_pairs)


def judge(winners: Winners, document: Labelled) -> np.ndarray:
    """``[winners]`` whether each verb is in its anaphor's gold chain."""
    mentions = document.prepared.mentions
    heads, verbs = mentions.anaphors.head[winners.anaphor], mentions.verbs.head[winners.verb]
    pairs = zip(heads.tolist(), verbs.tolist(), strict=True)
    return np.array([verb in document.gold.get(head, ()) for head, verb in pairs], bool)
