"""From scores to links: the round robin of section 3.3, and the threshold."""

from dataclasses import dataclass

import numpy as np

from evtorch.evaluation import TIE
from evtorch.instances.mentions import Mentions
from evtorch.trees.packed import Ints


@dataclass(frozen=True)
class Winners:
    """The best verb of each anaphor that has a candidate. The first two arrays index mentions."""

    anaphor: Ints
    verb: Ints
    score: np.ndarray

    def above(self, threshold: float) -> "Winners":
        kept = self.score > threshold
        return Winners(self.anaphor[kept], self.verb[kept], self.score[kept])


def round_robin(scores: np.ndarray, allowed: np.ndarray, mentions: Mentions) -> Winners:
    """Pick from ``[anaphors, verbs]`` scores; ties go to the nearer verb, then the earlier one.

    The twin model scores a match as g(a) - g(b), so the verb that wins the most matches is the
    one with the highest g, and no match has to be played.
    """
    anaphor = np.flatnonzero(allowed.any(axis=1))
    if not len(anaphor):
        return Winners(anaphor, anaphor, np.zeros(0))
    best = scores.max(axis=1, where=allowed, initial=-np.inf)
    tied = allowed & (scores >= best[:, None] - TIE)
    verb = np.where(tied, mentions.words_between, np.iinfo(np.int32).max).argmin(axis=1)
    return Winners(anaphor, verb[anaphor], best[anaphor])
