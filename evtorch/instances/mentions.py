"""A document's possible anaphors and antecedents (section 2.1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evtorch.corpus import Document, Node
from evtorch.corpus.syntax import PRONOUNS
from evtorch.errors import EvtorchError
from evtorch.instances import wordnet
from evtorch.trees.packed import Ints

MOST_PAIRS = 25_000_000
EVENT_PRONOUNS = frozenset({"it", "this", "that"})


@dataclass(frozen=True, eq=False)
class Side:
    """The noun phrases or the verbs, in order of their heads. Each array is ``[mentions]``."""

    nodes: list[Node]
    lemmas: list[str]
    start: Ints
    end: Ints
    head: Ints
    sentence: Ints

    def __len__(self) -> int:
        return len(self.nodes)


class Mentions:
    """Every noun phrase, one per head word, and every ``VB*`` token.

    Pronouns are left out, except "it", "this" and "that" on request.

    A pair is a cell of an ``[anaphors, verbs]`` array, never an object.
    """

    def __init__(self, document: Document, pronouns: bool = False) -> None:
        self.document = document
        self.lemmas = list(map(wordnet.lemma, document.words, document.tags))
        lengths = [root.end - root.start for root in document.sentences]
        self.sentence_of = np.repeat(np.arange(len(lengths)), lengths)
        self.phrases = _noun_phrases(document)
        self.anaphors = self._side(
            [node for node in self.phrases if self._may_refer(node, pronouns)]
        )
        self.verbs = self._side([node for node in document.tokens if node.label.startswith("VB")])
        self.shape = (len(self.anaphors), len(self.verbs))
        if self.shape[0] * self.shape[1] > MOST_PAIRS:
            raise EvtorchError(
                f"{document.name} has {self.shape[0]:,} noun phrases and {self.shape[1]:,} verbs, "
                f"over the limit of {MOST_PAIRS:,} pairs; split it into parts"
            )

    def is_pronoun(self, node: Node) -> bool:
        return node.end - node.start == 1 and self.document.tags[node.start] in PRONOUNS

    def _may_refer(self, node: Node, pronouns: bool) -> bool:
        return not self.is_pronoun(node) or (pronouns and self.lemmas[node.head] in EVENT_PRONOUNS)

    def _side(self, nodes: list[Node]) -> Side:
        if (scope := self.document.scope) is not None:
            annotated = {token for span in scope for token in range(*span)}
            nodes = [node for node in nodes if node.head in annotated]
        spans = np.array([(node.start, node.end, node.head) for node in nodes], np.int64)
        start, end, head = spans.reshape(-1, 3).T
        lemmas = [self.lemmas[node.head] for node in nodes]
        return Side(nodes, lemmas, start, end, head, self.sentence_of[head])

    @cached_property
    def pronoun(self) -> NDArray[np.bool_]:
        """``[anaphors]``."""
        return np.fromiter(map(self.is_pronoun, self.anaphors.nodes), bool)

    @property
    def sentence_gap(self) -> Ints:
        """``[anaphors, verbs]`` the anaphor's sentence number less the verb's."""
        return self.anaphors.sentence[:, None] - self.verbs.sentence

    @cached_property
    def inside(self) -> NDArray[np.bool_]:
        """``[anaphors, verbs]`` whether the verb is one of the anaphor's own words."""
        anaphors, verbs = self.anaphors, self.verbs.head
        return (anaphors.start[:, None] <= verbs) & (verbs < anaphors.end[:, None])

    @cached_property
    def words_between(self) -> NDArray[np.int32]:
        """``[anaphors, verbs]``; 0 for a verb inside the anaphor."""
        anaphors, verbs = self.anaphors, self.verbs.head
        before, after = anaphors.start[:, None] - verbs - 1, verbs - anaphors.end[:, None]
        return np.maximum(before, after).clip(0).astype(np.int32)


def _noun_phrases(document: Document) -> list[Node]:
    """The largest NP of each head, except that a conjunct does not grow into its coordination."""
    largest: dict[int, Node] = {}
    for sentence in document.sentences:
        for node in sentence.walk():
            if node.label != "NP":
                continue
            labels = [child.label for child in node.children]
            if "CC" in labels and labels.count("NP") > 1:
                largest.pop(node.head, None)
            else:
                largest.setdefault(node.head, node)
    return [largest[head] for head in sorted(largest)]
