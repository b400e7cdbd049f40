"""A dependency parse as plain lists, taken from spaCy."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evtorch.corpus import Span

# One character for another, so that positions hold. The models learnt from plain quotes.
PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\ufeff", "''\"\" ")


@dataclass
class Dependencies:
    """A document's tokens, without those that are only white space.

    Attributes:
        parents: Positions; a root is its own parent.
        ends: Where each sentence ends.
        names: Named objects. The paper's recogniser finds no events, so those are left out.
    """

    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    names: list[Span] = field(default_factory=list)

    def extend(self, doc: Any) -> np.ndarray:
        """Append a spaCy ``Doc``. Gives the positions in it of the tokens that were kept."""
        table = doc.to_array(["ORTH", "TAG", "DEP", "HEAD", "IS_SPACE", "SENT_START"])
        kept, first = np.flatnonzero(table[:, 4] == 0), len(self.words)
        if not len(kept):
            return kept
        distinct, numbers = np.unique(table[kept, :3], return_inverse=True)
        strings = np.array([doc.vocab.strings[key] for key in distinct.tolist()], object)
        words, tags, relations = strings[numbers.reshape(-1, 3)].T.tolist()
        self.words += words
        self.tags += tags
        self.relations += relations

        # Where a token is, or where the next one that was kept is.
        place = np.searchsorted(kept, np.arange(len(doc) + 1)) + first
        parents = kept + table[kept, 3].astype(np.int64)
        self.parents += place[np.where(table[parents, 4] == 0, parents, kept)].tolist()
        ends = np.unique([*place[:-1][table[:, 5] == 1], place[-1]])
        self.ends += ends[ends > first].tolist()
        self.names += [
            (int(place[name.start]), int(place[name.end]))
            for name in doc.ents
            if name.label_ != "EVENT"
        ]
        return kept
