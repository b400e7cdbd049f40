"""Fits the ranker and the detector, and mixes them on documents held out from both."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from evtorch.evaluation import best_threshold
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.kernels import Examples, FlatKernel, Kernel, PreferenceKernel
from evtorch.kernels.examples import TreeColumn
from evtorch.kernels.preference import Pairs
from evtorch.resolver.decision import round_robin
from evtorch.resolver.model import Support
from evtorch.resolver.semantic.model import SemanticModel
from evtorch.resolver.semantic.training_set import SUMMARY_SCALE, Rows, SemanticSet
from evtorch.resolver.training import FINAL, Trainer
from evtorch.resolver.training_set import Labelled, NoLinksError
from evtorch.storage import Arrays


class SemanticTrainer(Trainer):
    def train(self, documents: Sequence[Labelled]) -> tuple[SemanticModel, float]:
        model = self.fit(documents, FINAL)
        rows, gold = [np.zeros((0, 4))], np.zeros(2, int)
        for inner, each in self.held_out(documents):
            prepared = each.prepared
            gold += len(each.gold), len(each.pronoun_gold)
            if prepared.has_pairs:
                event, fit = inner.judgements(prepared)
                won = round_robin(fit, prepared.allowed, prepared.mentions)
                kind = prepared.mentions.pronoun[won.anaphor]
                rows.append(np.column_stack([event[won.anaphor], won.score, each.judge(won), kind]))
        table = np.vstack(rows)
        mixes = [_mix(table[table[:, 3] == kind], gold[kind]) for kind in range(2)]
        model.weights["mix"] = np.stack([mix for mix, _ in mixes])
        return model, mixes[0][1]

    def fit(self, documents: Sequence[Labelled], name: str) -> SemanticModel:
        known = FixedPairs(item for each in documents for item in each.sightings)
        usable = [each for each in documents if each.prepared.has_pairs]
        events = sum(len(each.antecedents) for each in usable)
        phrases = sum(len(each.prepared.mentions.anaphors) for each in usable)
        share = self.design.model.others_per_event * events / max(phrases - events, 1)
        data = SemanticSet(known, share, self.seed)
        for each in usable:
            data.add(each)
        if not data.twins or all(data.is_event):
            raise NoLinksError.among(documents)

        examples = Examples(
            (TreeColumn.of(data.trees),) if data.trees else (), data.pairs.vectors()
        )
        coef = self._rank(examples, np.array(data.twins), name)
        flat, contextual = (coef @ vectors for vectors in examples.vectors)
        attention, verb = np.split(contextual, [data.attention_width])
        weights = {"flat": data.pairs.by_kind(flat), "attention": attention, "verb": verb}
        weights |= self._detect(data.phrases, np.array(data.is_event), f"{name}_detector")
        # Of the examples, only the trees have to be kept.
        coef = coef if data.trees else coef[:0]
        support = Support.of(Examples(examples.trees), coef, 0, data.columns, known)
        return SemanticModel(self.design, support, compute=self.compute, weights=weights)

    def _kernel(self) -> Kernel:
        flat, contextual = (FlatKernel(normalize=False, position=at) for at in range(2))
        return (flat + contextual).to(**vars(self.compute))

    def _rank(self, examples: Examples, twins: np.ndarray, name: str) -> np.ndarray:
        settings, kernel = self.design.model, self._kernel()
        if examples.trees:
            kernel = kernel + settings.tree_kernel().to(**vars(self.compute))
        pairs = Pairs.of(kernel.encode(examples), torch.tensor(twins, device=self.compute.device))
        ones = np.ones(len(twins))
        return self.solve(PreferenceKernel(kernel), pairs, ones, ones * settings.C, False, name)[0]

    def _detect(self, phrases: Rows, is_event: np.ndarray, name: str) -> Arrays:
        settings = self.design.semantic
        examples, kernel = Examples(vectors=phrases.vectors()), self._kernel()
        coef = np.zeros(len(examples))
        if settings.without != "detector":
            labels = np.where(is_event, 1.0, -1.0)
            costs = settings.detector_C * np.where(is_event, settings.event_weight, 1)
            coef = self.solve(kernel, kernel.encode(examples), labels, costs, True, name)[0]
        summary, head = (coef @ vectors for vectors in examples.vectors)
        return {"summary": phrases.by_kind(summary) * SUMMARY_SCALE, "head": head}


def _mix(table: np.ndarray, gold: int) -> tuple[np.ndarray, float]:
    """Weights that give a link's log-odds less those at the best threshold, and the F there."""
    judgements, right = table[:, :2], table[:, 2] > 0
    if not right.any():
        return np.array([0, 1e-6, -1]), 0.0
    weights = np.ones(2) if right.all() else LogisticRegression().fit(judgements, right).coef_[0]
    # Otherwise a few odd links could turn the ranking of verbs upside down.
    weights = weights.clip([0, 0.01])
    cut, f1 = best_threshold(judgements @ weights, right, gold)
    return np.append(weights, -cut), f1
