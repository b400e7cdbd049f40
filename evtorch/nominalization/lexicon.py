"""Verb classes from a lexicon, the same way for both labels.

A corpus drops a nominalised verb's class, so a verb's own tag would give the answer away, to
itself and to its neighbours. Every verb's tag is therefore replaced by its commonest class.
"""

from dataclasses import replace

import numpy as np

from evtorch.nominalization.text import NONE, Text, look_up


def learn_lexicon(text: Text) -> tuple[np.ndarray, Text]:
    """The lexicon, and the training text with each class looked up in the *other* parts.

    With its own part, every plain verb would have a class, and "none" would mean "nominalised".
    """
    verbs = text[text.is_verb]
    words, word = np.unique(verbs.word, return_inverse=True)
    classes, own = np.unique(np.append(verbs.tag, NONE), return_inverse=True)
    places, place = np.unique(verbs.part * len(words) + word, return_inverse=True)
    within = np.zeros((len(places), len(classes)), np.int32)
    np.add.at(within, (place, own[:-1]), verbs.tag != NONE)
    total = np.zeros((len(words), len(classes)), np.int32)
    np.add.at(total, places % len(words), within)

    def commonest(counts: np.ndarray) -> np.ndarray:
        return np.where(counts.any(axis=1), classes[counts.argmax(axis=1)], NONE)

    tag = text.tag.copy()
    tag[text.verbs] = commonest(total[places % len(words)] - within)[place]
    return np.stack([words, commonest(total)]), replace(text, tag=tag)


def as_seen(text: Text, lexicon: np.ndarray) -> Text:
    """New text with the lexicon's classes and no answers."""
    tag = np.where(text.is_verb, look_up(lexicon, text.word, NONE), text.tag)
    return replace(text, tag=tag, nominal=np.zeros_like(text.nominal))
