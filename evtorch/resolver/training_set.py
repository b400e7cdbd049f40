"""Training instances: single candidates (section 2.1) or twins (section 3.3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evtorch.errors import EvtorchError
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.instances.gold import Links, gold_links
from evtorch.instances.sampling import Contest, Supervision, sample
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
    def antecedents(self) -> dict[int, np.ndarray]:
        """For each anaphor that is a gold one, which of the ``[verbs]`` are right."""
        mentions = self.prepared.mentions
        heads = zip(mentions.anaphors.head.tolist(), mentions.pronoun, strict=True)
        verbs = ((self.pronoun_gold if pronoun else self.gold).get(at) for at, pronoun in heads)
        return {at: np.isin(mentions.verbs.head, [*own]) for at, own in enumerate(verbs) if own}

    def judge(self, winners: Winners) -> np.ndarray:
        """``[winners]`` whether each verb is in its anaphor's gold chain."""
        right = np.zeros(self.prepared.mentions.shape, bool)
        for anaphor, verbs in self.antecedents.items():
            right[anaphor] = verbs
        return right[winners.anaphor, winners.verb]

    @cached_property
    def supervision(self) -> Supervision:
        prepared, window = self.prepared, self.prepared.design.model.window
        return Supervision(prepared.mentions, prepared.allowed, window, self.seed)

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
            if pairs := [(contest.anaphor, verb) for contest in own for verb in contest.verbs]:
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
                twins += [(first, first + rival) for rival in range(1, len(contest.verbs))]
            if settings.null_candidate:
                twins.append((first, NULL) if contest.is_event else (NULL, first))
            first += len(contest.verbs)
        self.twins: Ints = np.array(twins, np.int64).reshape(-1, 2)
        if self.labels.min() > 0:
            raise NoLinksError("no training anaphor has a wrong candidate; raise model.window")
