"""Fits the ranker and the detector, and mixes them on documents held out from both."""

from collections.abc import Sequence
from dataclasses import dataclass, field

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
from evtorch.resolver.semantic.prepared import ATTENTION_STEP, Encoded
from evtorch.resolver.training import FINAL, Trainer
from evtorch.resolver.training_set import Labelled, NoLinksError
from evtorch.storage import Arrays

# The detector leans on the head's vector, whose length is 1, more than on the many flat features.
_SUMMARY_SCALE = 0.5


@dataclass
class _Rows:
    """Training examples in the making.

    A flat feature has a shared weight, one more for pronouns, and one more for each corpus, since
    corpora disagree on what a link is: the linear kernel times (1 + both pronouns + same corpus).
    """

    flat: list[np.ndarray] = field(default_factory=list)
    contextual: list[np.ndarray] = field(default_factory=list)
    pronoun: list[np.ndarray] = field(default_factory=list)
    source: list[int] = field(default_factory=list)

    def add(
        self, flat: np.ndarray, contextual: np.ndarray, pronoun: np.ndarray, source: int
    ) -> None:
        self.flat.append(flat)
        self.contextual.append(contextual)
        self.pronoun.append(pronoun)
        self.source += [source] * len(flat)

    def vectors(self) -> tuple[np.ndarray, np.ndarray]:
        sources = np.equal.outer(self.source, range(max(self.source) + 1))
        copies = np.column_stack([np.ones(len(sources)), np.concatenate(self.pronoun), sources])
        flat = np.vstack(self.flat)[:, None] * copies[:, :, None]
        return flat.reshape(len(flat), -1), np.vstack(self.contextual, dtype=float)

    def by_kind(self, weights: np.ndarray) -> np.ndarray:
        """``[2, columns]`` the run's own corpus's weights, for noun phrases and for pronouns."""
        shared, pronoun, own, *_ = weights.reshape(-1, self.flat[0].shape[1])
        return np.stack([shared + own, shared + own + pronoun])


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
        usable = [
            (each, each.prepared, *each.prepared.flat(known, training=True))
            for each in documents
            if isinstance(each.prepared, Encoded) and each.prepared.has_pairs
        ]
        rankings, phrases, trees, twins, events = _Rows(), _Rows(), [], [], []
        for each, prepared, _, flat in usable:
            pronoun = prepared.mentions.pronoun
            wanted = (
                ~pronoun if self.design.semantic.without == "pronouns" else np.ones_like(pronoun)
            )
            rows = self._contests(each, prepared, wanted, len(rankings.source), twins)
            anaphor, verb = prepared.anaphor[rows], prepared.verb[rows]
            contextual = [prepared.attention[rows] * ATTENTION_STEP, prepared.predicates[verb]]
            rankings.add(flat[rows], np.hstack(contextual), pronoun[anaphor], each.source)
            if self.design.model.tree != "none":
                trees += prepared.trees(list(zip(anaphor.tolist(), verb.tolist(), strict=True)))
            summary = prepared.summary(flat)[wanted] * _SUMMARY_SCALE
            phrases.add(summary, prepared.heads[wanted], pronoun[wanted], each.source)
            events.append(np.isin(np.flatnonzero(wanted), list(each.antecedents)))
        if not twins or np.concatenate(events).all():
            raise NoLinksError.among(documents)

        examples = Examples((TreeColumn.of(trees),) if trees else (), rankings.vectors())
        coef = self._rank(examples, np.array(twins), name)
        flat, contextual = (coef @ vectors for vectors in examples.vectors)
        attention, verb = np.split(contextual, [usable[0][1].attention.shape[1]])
        weights = {"flat": rankings.by_kind(flat), "attention": attention, "verb": verb}
        weights |= self._detect(phrases, np.concatenate(events), f"{name}_detector")
        # Trees are all that is left of the examples.
        coef = coef if trees else coef[:0]
        support = Support.of(Examples(examples.trees), coef, 0, usable[0][2], known)
        return SemanticModel(self.design, support, compute=self.compute, weights=weights)

    @staticmethod
    def _contests(
        each: Labelled,
        prepared: Encoded,
        wanted: np.ndarray,
        first: int,
        twins: list[tuple[int, int]],
    ) -> list[int]:
        """The rows of each event's nearest antecedent and all its rivals. Adds to ``twins``."""
        rows: list[int] = []
        for anaphor, verbs in each.antecedents.items():
            own = np.flatnonzero(prepared.anaphor == anaphor)
            right = verbs[prepared.verb[own]]
            if wanted[anaphor] and right.any():
                distance = prepared.mentions.words_between[anaphor, prepared.verb[own[right]]]
                best = first + len(rows)
                twins += [(best, best + 1 + rival) for rival in range((~right).sum())]
                rows += [own[right][distance.argmin()], *own[~right]]
        return rows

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

    def _detect(self, phrases: _Rows, is_event: np.ndarray, name: str) -> Arrays:
        settings = self.design.semantic
        examples, kernel = Examples(vectors=phrases.vectors()), self._kernel()
        coef = np.zeros(len(examples))
        if settings.without != "detector":
            labels = np.where(is_event, 1.0, -1.0)
            costs = settings.detector_C * np.where(is_event, settings.event_weight, 1)
            coef = self.solve(kernel, kernel.encode(examples), labels, costs, True, name)[0]
        summary, head = (coef @ vectors for vectors in examples.vectors)
        return {"summary": phrases.by_kind(summary) * _SUMMARY_SCALE, "head": head}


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
