"""Tagged text as arrays of keys, and what a model may see of it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import blake2b
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from evtorch.nominalization.formats import Token
from evtorch.trees.packed import Ints, intern

# A string is a 64-bit hash, so that a model needs no vocabulary and is only arrays.
Keys = NDArray[np.uint64]


def keys_of(strings: Sequence[str]) -> Keys:
    distinct, index = intern(strings)
    hashes = b"".join(blake2b(each.encode(), digest_size=8).digest() for each in distinct)
    return np.frombuffer(hashes, "<u8")[index]


NONE, EDGE = keys_of(["", " "])


def joint(*parts: Keys | int) -> Keys:
    """One key for several."""
    key = np.zeros(1, np.uint64)
    for part in parts:
        key = (key + np.asarray(part).astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(29)
    return key


@dataclass(frozen=True, eq=False)
class Text:
    """Each array is ``[tokens]``.

    Attributes:
        tag: For a verb, the corpus's class or ``NONE``; a model sees the lexicon's instead.
        nominal: The answers. No model reads them, except to train.
        first, last, length: Of the word's characters.
        part: The run of sentences, which is the unit of a fold.
        vectors: ``[tokens, width]`` from an encoder; the width is 0 without one.
    """

    word: Keys
    tag: Keys
    first: Keys
    last: Keys
    length: Ints
    is_verb: NDArray[np.bool_]
    nominal: NDArray[np.bool_]
    sentence: Ints
    part: Ints
    vectors: np.ndarray

    @classmethod
    def of(cls, sentences: Sequence[list[Token]], run: int) -> "Text":
        tokens = list(chain.from_iterable(sentences))
        words, index = intern([token.word for token in tokens])
        sentence = np.repeat(np.arange(len(sentences)), np.fromiter(map(len, sentences), int))
        return cls(
            keys_of(words)[index],
            keys_of([token.tag for token in tokens]),
            keys_of([word[0] for word in words])[index],
            keys_of([word[-1] for word in words])[index],
            np.fromiter(map(len, words), np.int64)[index],
            np.array([token.is_verb for token in tokens], bool),
            np.array([token.nominal for token in tokens], bool),
            sentence,
            sentence // run,
            np.zeros((len(tokens), 0)),
        )

    def __getitem__(self, tokens: NDArray[np.bool_]) -> "Text":
        return Text(*(getattr(self, field.name)[tokens] for field in fields(self)))

    @cached_property
    def verbs(self) -> Ints:
        return np.flatnonzero(self.is_verb)

    def beside(self, values: np.ndarray, offset: int) -> Keys:
        """``[verbs]`` the value some tokens to the right, or ``EDGE`` past the sentence."""
        at = (self.verbs + offset).clip(0, len(values) - 1)
        inside = (at == self.verbs + offset) & (self.sentence[at] == self.sentence[self.verbs])
        return np.where(inside, values[at].astype(np.uint64), EDGE)


def tally(keys: Keys) -> np.ndarray:
    """``[2, distinct]`` the sorted keys, and how often each occurs."""
    distinct, counts = np.unique(keys, return_counts=True)
    return np.stack([distinct, counts.astype(np.uint64)])


def look_up(table: np.ndarray, keys: Keys, default: int | np.uint64 = 0) -> np.ndarray:
    """The values of some keys in a ``[2, distinct]`` table."""
    if not table.shape[1]:
        return np.full(len(keys), default, np.uint64)
    at = np.searchsorted(table[0], keys).clip(max=table.shape[1] - 1)
    return np.where(table[0, at] == keys, table[1, at], np.uint64(default))
