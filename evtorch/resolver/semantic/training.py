"""Fits the ranker and the detector, and mixes them on documents held out from both."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from evtorch.evaluation import Counts, best_threshold
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.kernels import Examples, FlatKernel, Kernel, PreferenceKernel
from evtorch.kernels.examples import TreeColumn
from evtorch.kernels.preference import Pairs
from evtorch.resolver.decision import round_robin
from evtorch.resolver.model import Support
from evtorch.resolver.semantic.instances import Instances
from evtorch.resolver.semantic.model import SemanticModel
from evtorch.resolver.semantic.prepared import Encoded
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
        model.mix = np.stack([mix for mix, _ in mixes])
        return model, mixes[0][1]

    def fit(self, documents: Sequence[Labelled], name: str) -> SemanticModel:
        known = FixedPairs(item for each in documents for item in each.sightings)
        usable = [each for each in documents if each.prepared.has_pairs]
        pairs = [_encoded(each).pairs(known, True, each.source) for each in usable]
        contested, twins, trees = self._twins(usable, pairs)
        is_event = np.concatenate([np.zeros(0, bool), *(each.is_event for each in usable)])
        if not twins or is_event.all():
            raise NoLinksError.among(documents)

        sources = 1 + max(each.source for each in documents)
        candidates, column = Instances.joined(contested), (TreeColumn.of(trees),) if trees else ()
        matrix = candidates.matrix(sources)
        coef = self._rank(Examples(column, (matrix,)), np.array(twins), name)
        ranker = candidates.named(coef @ matrix)
        del matrix
        phrases = Instances.joined(
            [
                _encoded(each).phrases(own, own.scores(ranker))
                for each, own in zip(usable, pairs, strict=True)
            ]
        )
        detector = self._detect(phrases, is_event, sources, name)
        # Of the examples, only the trees have to be kept.
        names = _encoded(usable[0]).names
        support = Support.of(Examples(column), coef if trees else coef[:0], 0, names, known)
        return SemanticModel(self.design, support, 0.0, self.compute, ranker, detector)

    def _twins(
        self, documents: Sequence[Labelled], pairs: list[Instances]
    ) -> tuple[list[Instances], list[tuple[int, int]], list[str]]:
        """The candidates of every event anaphor, its antecedent against each rival, and trees."""
        contested, twins, trees, first = [], [], [], 0
        for each, own in zip(documents, pairs, strict=True):
            prepared = _encoded(each)
            cells: list[tuple[int, int]] = []
            for contest in each.contests:
                if self._trains_on(prepared.mentions.pronoun[contest.anaphor]):
                    twins += contest.twins(first + len(cells))
                    cells += contest.pairs
            if cells:
                row = prepared.allowed.cumsum().reshape(prepared.allowed.shape) - 1
                contested.append(own[row[tuple(np.transpose(cells))]])
                trees += prepared.trees(cells) if self.design.model.tree != "none" else []
                first += len(cells)
        return contested, twins, trees

    def _trains_on(self, pronoun: np.ndarray) -> np.ndarray:
        return ~(pronoun & (self.design.semantic.without == "pronouns"))

    def _kernel(self) -> Kernel:
        return FlatKernel(normalize=False).to(**vars(self.compute))

    def _rank(self, examples: Examples, twins: np.ndarray, name: str) -> np.ndarray:
        settings, kernel = self.design.model, self._kernel()
        if examples.trees:
            kernel = kernel + settings.tree_kernel().to(**vars(self.compute))
        pairs = Pairs.of(kernel.encode(examples), torch.tensor(twins, device=self.compute.device))
        ones = np.ones(len(twins))
        return self.solve(PreferenceKernel(kernel), pairs, ones, ones * settings.C, False, name)[0]

    def _detect(self, phrases: Instances, is_event: np.ndarray, sources: int, name: str) -> Arrays:
        """Nearly every phrase is plainly no event, so a first fit finds those worth learning."""
        model, settings, kernel = self.design.model, self.design.semantic, self._kernel()

        def fit(rows: np.ndarray, stage: str) -> tuple[Arrays, np.ndarray]:
            matrix, labels = phrases[rows].matrix(sources), np.where(is_event[rows], 1.0, -1.0)
            coef = np.zeros(len(rows))
            if settings.without != "detector":
                costs = settings.detector_C * np.where(is_event[rows], model.positive_weight, 1)
                encoded = kernel.encode(Examples(vectors=(matrix,)))
                coef = self.solve(kernel, encoded, labels, costs, True, f"{name}_{stage}")[0]
            return phrases.named(coef @ matrix), rows[coef != 0]

        wanted = self._trains_on(phrases.pronoun)
        events, others = np.flatnonzero(wanted & is_event), np.flatnonzero(wanted & ~is_event)
        count = max(1, round(model.others_per_event * len(events)))
        drawn = np.random.default_rng(self.seed).permutation(others)[:count]
        weights, support = fit(np.union1d(events, drawn), "detector")
        if settings.without == "mining" or count >= len(others):
            return weights
        hardest = others[np.argsort(-phrases.scores(weights)[others], kind="stable")[:count]]
        return fit(np.unique(np.concatenate([events, support, hardest])), "mined")[0]


def _encoded(labelled: Labelled) -> Encoded:
    assert isinstance(labelled.prepared, Encoded)
    return labelled.prepared


def _mix(table: np.ndarray, gold: int) -> tuple[np.ndarray, float]:
    """Weights that give a link's log-odds less those at the best threshold, and the F there."""
    judgements, right = table[:, :2], table[:, 2] > 0
    if not right.any():
        return np.array([0, 1e-6, -1]), 0.0
    weights, chances = np.ones(2), right
    if not right.all():
        fitted = LogisticRegression().fit(judgements, right)
        # Otherwise a few odd links could turn the ranking of verbs upside down.
        weights = fitted.coef_[0].clip([0, 0.01])
        # With few links the peak of F jumps about, while that of the expected F is steady.
        chances = fitted.predict_proba(judgements)[:, 1]
    cut, _ = best_threshold(judgements @ weights, chances, gold)
    kept = right[judgements @ weights > cut]
    return np.append(weights, -cut), Counts(int(kept.sum()), len(kept), int(gold)).scores["f1"]
