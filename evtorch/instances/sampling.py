"""Which pairs a model trains on (section 2.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from evtorch.instances.gold import Antecedents
from evtorch.instances.mentions import Mentions
from evtorch.trees.packed import Ints


@dataclass(frozen=True)
class Contest:
    """An anaphor with its candidates. If it is an event, the first is its antecedent."""

    anaphor: int
    verbs: list[int]
    is_event: bool

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return [(self.anaphor, verb) for verb in self.verbs]

    def twins(self, first: int) -> list[tuple[int, int]]:
        """The antecedent against each rival, where the candidates are numbered from ``first``."""
        return [(first, first + rival) for rival in range(1, len(self.verbs))]


def event_contests(mentions: Mentions, gold: Antecedents, candidates: np.ndarray) -> list[Contest]:
    """Each event's nearest gold verb against the rest of its ``[anaphors, verbs]`` candidates.

    Further gold verbs are left out, and so is an anaphor with none among its candidates: its far
    antecedent against near rivals would teach that far is better.
    """
    contests = []
    for anaphor, right in gold.items():
        if len(found := np.flatnonzero(candidates[anaphor] & right)):
            nearest = found[mentions.words_between[anaphor, found].argmin()]
            rivals = np.flatnonzero(candidates[anaphor] & ~right)
            contests.append(Contest(anaphor, [int(nearest), *rivals.tolist()], True))
    return contests


class Supervision:
    """What one document offers for training. The draws depend only on its name and the seed.

    Attributes:
        events: The contests within the window.
        others: ``[phrases, 2]`` each phrase that is no event, and a random verb of its window.
        priority: ``[phrases]`` random numbers; the lowest across the corpus are used.
    """

    def __init__(
        self, mentions: Mentions, gold: Antecedents, allowed: np.ndarray, window: int, seed: int
    ) -> None:
        near = allowed & (abs(mentions.sentence_gap) <= window)
        self.events = event_contests(mentions, gold, near)

        random = np.random.default_rng([seed, crc32(mentions.document.name.encode())])
        priority, draw = random.random((2, len(near)))
        counts = near.sum(axis=1)
        verb = (near.cumsum(axis=1) <= (draw * counts)[:, None]).sum(axis=1)
        usable = np.setdiff1d(np.flatnonzero(counts), list(gold))
        self.others: Ints = np.column_stack([usable, verb[usable]])
        self.priority = priority[usable]


def sample(documents: Sequence[Supervision], others_per_event: float) -> list[list[Contest]]:
    """Each document's contests: all its events, and its share of the other phrases."""
    priorities = np.sort(np.concatenate([[np.inf], *(each.priority for each in documents)]))
    wanted = round(others_per_event * sum(len(each.events) for each in documents))
    cut = priorities[min(wanted, len(priorities) - 1)]
    return [
        each.events
        + [
            Contest(anaphor, [verb], False)
            for anaphor, verb in each.others[each.priority < cut].tolist()
        ]
        for each in documents
    ]
