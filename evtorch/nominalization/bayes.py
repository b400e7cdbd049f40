"""Classifier-1, -2 and -3: a Bayes decision from the word and the tag on each side."""

from collections.abc import Iterator, Sequence

import numpy as np

from evtorch.nominalization.text import Keys, Text, joint, look_up, tally
from evtorch.storage import Arrays


def _levels(text: Text, label: np.ndarray | int) -> list[Keys]:
    """The conditions of a context probability: this verb, its class, any verb."""
    givens = text.word[text.verbs], text.tag[text.verbs], np.zeros(len(text.verbs), np.uint64)
    return [joint(level, given, label) for level, given in enumerate(givens)]


def _contexts(text: Text) -> Iterator[Keys]:
    for slot, (values, side) in enumerate((v, s) for v in (text.word, text.tag) for s in (-1, 1)):
        yield joint(slot, text.beside(values, side))


def fit(text: Text) -> Arrays:
    levels, contexts = _levels(text, text.nominal[text.verbs]), list(_contexts(text))
    pairs = [joint(level, context) for level in levels for context in contexts]
    return {
        "counts": tally(np.concatenate([*levels, *pairs, *contexts])),
        "kinds": np.array([len(np.unique(context)) + 1 for context in contexts]),
    }


def score(arrays: Arrays, text: Text, weights: Sequence[float]) -> np.ndarray:
    """``[verbs]`` the log-odds of being nominalised. ``weights`` are α, β and γ."""

    def count(keys: Keys) -> np.ndarray:
        return look_up(arrays["counts"], keys).astype(float)

    levels = [_levels(text, label) for label in (0, 1)]
    totals = np.array([[count(level) for level in own] for own in levels])
    # The paper gives no smoothing. A verb's prior leans on its class's, and that on any verb's.
    prior = np.full((2, 1), 0.5)
    for level in 2, 1, 0:
        prior = (totals[:, level] + prior) / (totals[:, level].sum(axis=0) + 1)
    logs, everything = np.log(prior), totals[:, 2].sum(axis=0)
    for context, kinds in zip(_contexts(text), arrays["kinds"], strict=True):
        # Extra counts, shared out by frequency, keep an unseen context finite.
        floor = (count(context) + 1) / (everything + kinds)
        for label in 0, 1:
            seen = np.array([count(joint(level, context)) for level in levels[label]])
            seen[2] += floor * kinds / 2
            shares = seen / (totals[label] + [[0], [0], [kinds / 2]]).clip(1)
            logs[label] += np.log(np.dot(weights, shares) + 1e-300)
    return logs[1] - logs[0]
