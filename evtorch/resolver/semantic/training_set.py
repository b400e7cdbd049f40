"""The ranker's twins and the detector's phrases."""

from dataclasses import dataclass, field
from zlib import crc32

import numpy as np

from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.resolver.semantic.prepared import ATTENTION_STEP, Encoded
from evtorch.resolver.training_set import Labelled

# The detector leans on the head's vector, whose length is 1, more than on the many flat features.
SUMMARY_SCALE = 0.5


@dataclass
class Rows:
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


class SemanticSet:
    """``share`` is the part of the phrases that are no events which the detector sees."""

    def __init__(self, known: FixedPairs, share: float, seed: int) -> None:
        self.known, self.share, self.seed = known, share, seed
        self.pairs, self.phrases = Rows(), Rows()
        self.trees: list[str] = []
        self.twins: list[tuple[int, int]] = []
        self.is_event: list[bool] = []

    def add(self, labelled: Labelled) -> None:
        prepared = labelled.prepared
        assert isinstance(prepared, Encoded)
        self.columns, flat = prepared.flat(self.known, training=True)
        self.attention_width = prepared.attention.shape[1]
        pronoun = prepared.mentions.pronoun
        wanted = ~(pronoun & (prepared.design.semantic.without == "pronouns"))

        rows = self._contests(labelled, prepared, wanted)
        anaphor, verb = prepared.anaphor[rows], prepared.verb[rows]
        contextual = [prepared.attention[rows] * ATTENTION_STEP, prepared.predicates[verb]]
        self.pairs.add(flat[rows], np.hstack(contextual), pronoun[anaphor], labelled.source)
        if prepared.design.model.tree != "none":
            self.trees += prepared.trees(list(zip(anaphor.tolist(), verb.tolist(), strict=True)))

        is_event = np.isin(np.arange(len(pronoun)), list(labelled.antecedents))
        random = np.random.default_rng([self.seed, crc32(prepared.document.name.encode())])
        wanted &= is_event | (random.random(len(pronoun)) < self.share)
        summary = prepared.summary(flat)[wanted] * SUMMARY_SCALE
        self.phrases.add(summary, prepared.heads[wanted], pronoun[wanted], labelled.source)
        self.is_event += is_event[wanted].tolist()

    def _contests(self, labelled: Labelled, prepared: Encoded, wanted: np.ndarray) -> list[int]:
        """The rows of each event's nearest antecedent and of all its rivals, which make twins."""
        rows: list[int] = []
        for anaphor, verbs in labelled.antecedents.items():
            own = np.flatnonzero(prepared.anaphor == anaphor)
            right = verbs[prepared.verb[own]]
            if wanted[anaphor] and right.any():
                distance = prepared.mentions.words_between[anaphor, prepared.verb[own[right]]]
                best = len(self.pairs.source) + len(rows)
                self.twins += [(best, best + 1 + rival) for rival in range((~right).sum())]
                rows += [own[right][distance.argmin()], *own[~right]]
        return rows
