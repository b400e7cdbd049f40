"""The one document type that every reader gives."""

import logging
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from evtorch.corpus.syntax import PRONOUNS, Node, span_head
from evtorch.errors import EvtorchError
from evtorch.storage import digest

log = logging.getLogger(__name__)

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Document:
    """Parsed text. Positions count tokens from 0, and a span is ``[start, end)``.

    Attributes:
        name: Unique in its corpus.
        group: Documents of one group, such as the parts of a file, share a fold.
        chains: Gold coreference.
        names: Named people, places and things; ``None`` if the corpus has no such layer.
    """

    name: str
    group: str
    words: list[str]
    sentences: list[Node]
    chains: list[list[Span]]
    names: list[Span] | None = None

    @cached_property
    def tokens(self) -> list[Node]:
        return [
            node for sentence in self.sentences for node in sentence.walk() if not node.children
        ]

    @cached_property
    def tags(self) -> list[str]:
        return [token.label for token in self.tokens]

    @cached_property
    def digest(self) -> str:
        """Names the text, trees and named entities, but not the chains."""
        nodes = [node for sentence in self.sentences for node in sentence.walk()]
        shape = [node.label for node in nodes], [len(node.children) for node in nodes]
        return digest([self.words, shape, self.names])

    def head(self, span: Span) -> int:
        sentence = bisect_right(self.sentences, span[0], key=lambda node: node.start) - 1
        return span_head(self.sentences[sentence], *span)

    def is_verb(self, span: Span) -> bool:
        return span[1] - span[0] == 1 and self.tags[span[0]].startswith("VB")

    def is_pronoun(self, span: Span) -> bool:
        return span[1] - span[0] == 1 and self.tags[span[0]] in PRONOUNS

    def text(self, span: Span) -> str:
        return " ".join(self.words[span[0] : span[1]])


@dataclass(frozen=True)
class Corpus:
    """``train`` holds the official train and development sets; ``test`` is read only on request."""

    train: list[Document]
    test: list[Document]

    def __post_init__(self) -> None:
        for name, count in Counter(doc.name for doc in self.train + self.test).most_common(1):
            if count > 1:
                raise EvtorchError(f"the document {name} occurs {count} times in the corpus")
        for group in sorted({doc.group for doc in self.train} & {doc.group for doc in self.test}):
            raise EvtorchError(f"{group} has parts in both the training set and the test set")


def log_skipped(skipped: Counter[str]) -> None:
    for reason, count in skipped.items():
        log.info("Skipped %d document(s) %s", count, reason)


def unescape(word: str) -> str:
    return word.replace("-LRB-", "(").replace("-RRB-", ")")


def escape(word: str) -> str:
    return word.replace("(", "-LRB-").replace(")", "-RRB-")
