"""Training instances: single candidates (section 2.1) or twins (section 3.3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evtorch.errors import EvtorchError
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.instances.gold import Antecedents, Links, antecedents, gold_links
from evtorch.instances.sampling import Contest, Supervision, event_contests, sample
from evtorch.kernels import Examples
from evtorch.kernels.examples import TreeColumn
from evtorch.resolver.decision import Winners
from evtorch.resolver.prepared import Prepared
from evtorch.trees.packed import Ints

NULL = -1


@dataclass(eq=False)
class Labelled:
    """A prepared document with its answers.

    Attributes:
        source: 0 for the run's own corpus. Others are only trained on, and never scored.
    """

    prepared: Prepared
    seed: int
    source: int = 0

    @property
    def group(self) -> str:
        return self.prepared.document.group

    @cached_property
    def gold(self) -> Links:
        return gold_links(self.prepared.document)

    @cached_property
    def pronoun_gold(self) -> Links:
        return gold_links(self.prepared.document, pronouns=True)

    @cached_property
    def antecedents(self) -> Antecedents:
        return antecedents(self.prepared.mentions)

    @cached_property
    def is_event(self) -> np.ndarray:
        """``[anaphors]``."""
        return np.isin(np.arange(len(self.prepared.mentions.anaphors)), list(self.antecedents))

    @cached_property
    def contests(self) -> list[Contest]:
        """Each event anaphor with all the candidates that it will have when it is scored."""
        return event_contests(self.prepared.mentions, self.antecedents, self.prepared.allowed)

    def judge(self, winners: Winners) -> np.ndarray:
        """``[winners]`` whether each verb is in its anaphor's gold chain."""
        right = np.zeros(self.prepared.mentions.shape, bool)
        for anaphor, verbs in self.antecedents.items():
            right[anaphor] = verbs
        return right[winners.anaphor, winners.verb]

    @cached_property
    def supervision(self) -> Supervision:
        prepared, window = self.prepared, self.prepared.design.model.window
        return Supervision(prepared.mentions, self.antecedents, prepared.allowed, window, self.seed)

    @cached_property
    def sightings(self) -> list[tuple[str, str, str]]:
        lemmas = self.prepared.mentions.lemmas
        links = ((head, verb) for head, verbs in self.gold.items() for verb in verbs)
        return [(lemmas[head], lemmas[verb], self.group) for head, verb in links]


class NoLinksError(EvtorchError):
    """The documents hold nothing to learn from."""

    @classmethod
    def among(cls, documents: Sequence[Labelled]) -> "NoLinksError":
        return cls(
            f"the {len(documents)} training document(s) have no link from a noun phrase to a "
            "verb within model.window, so there is nothing to learn"
        )


class TrainingSet:
    """The candidates of some documents' contests, one example each.

    Attributes:
        labels: ``[candidates]`` 1 for an antecedent and -1 for the rest.
        twins: ``[pairs, 2]`` a better and a worse candidate. ``NULL`` is "no antecedent".
    """

    def __init__(self, documents: Sequence[Labelled]) -> None:
        if not any(each.supervision.events for each in documents):
            raise NoLinksError.among(documents)
        settings = documents[0].prepared.design.model
        others = settings.others_per_event * settings.null_candidate
        self.fixed_pairs = FixedPairs(item for each in documents for item in each.sightings)
        contests: list[Contest] = []
        trees, vectors = [], []
        for each, own in zip(
            documents, sample([d.supervision for d in documents], others), strict=True
        ):
            if pairs := [pair for contest in own for pair in contest.pairs]:
                contests += own
                vectors.append(each.prepared.vectors(pairs, self.fixed_pairs, training=True))
                trees += each.prepared.trees(pairs) if settings.tree != "none" else []
        example = next(each.prepared for each in documents if each.supervision.events)
        self.columns = list(example.columns(self.fixed_pairs, training=True))
        self.examples = Examples((TreeColumn.of(trees),) if trees else (), (np.vstack(vectors),))

        self.labels = np.full(len(self.examples), -1.0)
        twins, first = [], 0
        for contest in contests:
            if contest.is_event:
                self.labels[first] = 1
                twins += contest.twins(first)
            if settings.null_candidate:
                twins.append((first, NULL) if contest.is_event else (NULL, first))
            first += len(contest.verbs)
        self.twins: Ints = np.array(twins, np.int64).reshape(-1, 2)
        if self.labels.min() > 0:
            raise NoLinksError("no training anaphor has a wrong candidate; raise model.window")
