"""What several flat features share: word relations, contexts and entity chains."""

from collections.abc import Collection, Hashable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evtorch.corpus.syntax import PRONOUNS
from evtorch.instances import wordnet
from evtorch.instances.mentions import Mentions, Side
from evtorch.trees.packed import Ints, intern, offsets_of, ranges

# The paper's ten nearby words: five on each side, within the sentence.
_CONTEXT = 5
_CONTENT_TAGS = ("NN", "VB", "JJ", "CD")
_STOP_WORDS = frozenset({"be", "have", "do"})

Sets = Sequence[Collection[Hashable]]


class Evidence:
    """One document's mentions with the links between its noun phrases."""

    def __init__(self, mentions: Mentions, entities: list[list[int]]) -> None:
        self.mentions, self.entities, self.document = mentions, entities, mentions.document
        self.anaphors, self.verbs = mentions.anaphors, mentions.verbs
        heads = sorted({*self.anaphors.head.tolist(), *chain.from_iterable(entities)})
        self._nouns, numbers = intern([mentions.lemmas[head] for head in heads])
        self._noun = np.zeros(len(mentions.lemmas), np.int64)
        self._noun[heads] = numbers
        self._verbs, self._verb = intern(self.verbs.lemmas)

    def _by_token(self, by_lemma: np.ndarray) -> np.ndarray:
        """From ``[noun lemmas, verb lemmas]`` to ``[tokens, verb lemmas]``."""
        return by_lemma[self._noun]

    @cached_property
    def same_root(self) -> np.ndarray:
        """``[tokens, verb lemmas]``, meaningful at the heads of noun phrases."""
        verbs = [[verb] for verb in self._verbs]
        return self._by_token(overlap(list(map(wordnet.roots, self._nouns)), verbs).toarray())

    @cached_property
    def synonymy(self) -> np.ndarray:
        """Likewise: 3 for BIL, 2 for OIL, 1 for LO and 0 for LME."""
        ours = list(map(wordnet.noun_synonyms, self._nouns))
        theirs = list(map(wordnet.verb_synonyms, self._verbs))
        tests = (
            overlap(ours, theirs),
            overlap(ours, [[verb] for verb in self._verbs]),
            overlap([[noun] for noun in self._nouns], theirs),
        )
        return self._by_token(np.stack([test.toarray() for test in tests]).sum(0, np.uint8))

    @cached_property
    def named(self) -> NDArray[np.bool_]:
        """``[tokens]`` whether each is part of a name."""
        if self.document.names is None:
            return np.array([tag.startswith("NNP") for tag in self.document.tags], bool)
        named = np.zeros(len(self.document.words), bool)
        for start, end in self.document.names:
            named[start:end] = True
        return named

    def of_antecedents(self, by_token: np.ndarray) -> np.ndarray:
        """At each head, the largest value among the earlier non-pronoun mentions of its chain."""
        best = np.zeros_like(by_token)
        for heads in self.entities:
            nouns = [head for head in heads if self.document.tags[head] not in PRONOUNS]
            earlier = np.maximum.accumulate(by_token[nouns[:-1]])
            best[nouns[1:]] = np.maximum(best[nouns[1:]], earlier)
        return best

    def by_pair(self, by_token: np.ndarray) -> np.ndarray:
        """From ``[tokens, verb lemmas]`` to ``[anaphors, verbs]``."""
        return by_token[self.anaphors.head][:, self._verb]

    @cached_property
    def content(self) -> Ints:
        """The tokens that are not stop words."""
        pairs = zip(self.document.tags, self.mentions.lemmas, strict=True)
        return np.flatnonzero(
            [tag.startswith(_CONTENT_TAGS) and w not in _STOP_WORDS for tag, w in pairs]
        )

    def shared_context(self, keys: Sets) -> np.ndarray:
        """``[anaphors, verbs]`` tokens by the anaphor that share a key with one by the verb.

        A token does not match itself, or any two mentions that are close would look alike.
        """
        matches = overlap(keys, keys).astype(np.int32)
        matches -= sparse.diags_array(matches.diagonal(), dtype=np.int32)
        matched = (matches @ self._contexts(self.verbs).T) > 0
        return (self._contexts(self.anaphors) @ matched).toarray()

    def _contexts(self, side: Side) -> sparse.csr_array:
        """``[mentions, tokens]`` the stretch around each head that holds its nearby words."""
        sentence_of, size = self.mentions.sentence_of, len(self.mentions.lemmas)
        content = np.concatenate([[-1] * _CONTEXT, self.content, [size] * _CONTEXT]).astype(int)
        start = content[np.searchsorted(content, side.head) - _CONTEXT]
        end = content[np.searchsorted(content, side.head, side="right") + _CONTEXT - 1] + 1
        start = np.maximum(start, np.searchsorted(sentence_of, side.sentence))
        end = np.minimum(end, np.searchsorted(sentence_of, side.sentence, side="right"))
        tokens = ranges(start, end - start)
        around = (tokens != np.repeat(side.head, end - start)).astype(np.int32)
        return sparse.csr_array((around, tokens, offsets_of(end - start)), (len(side), size))


def overlap(left: Sets, right: Sets) -> sparse.csr_array:
    """``[left, right]`` whether two sets have a member in common."""
    both = [*left, *right]
    items, columns = intern(list(chain.from_iterable(both)))
    offsets = offsets_of(np.fromiter(map(len, both), np.int64, len(both)))
    holds = sparse.csr_array(
        (np.ones(len(columns), bool), columns, offsets), (len(both), len(items))
    )
    return holds[: len(left)] @ holds[len(left) :].T
