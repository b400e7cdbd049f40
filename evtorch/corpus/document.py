"""The one document type that every reader gives."""

import logging
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from evtorch.corpus.syntax import PRONOUNS, Node, span_head
from evtorch.errors import EvtorchError
from evtorch.storage import digest

log = logging.getLogger(__name__)

Span = tuple[int, int]


class Head(NamedTuple):
    """A gold mention's head word. An empty tag leaves the tag to the parser."""

    token: int
    tag: str


@dataclass(frozen=True)
class Surface:
    """The text as it was written, and each token's characters in it."""

    text: str
    offsets: list[Span]

    @classmethod
    def of(cls, words: Sequence[str], gaps: Sequence[str]) -> "Surface":
        """From the words, and the white space before each."""
        pieces = [gap + word for gap, word in zip(gaps, words, strict=True)]
        ends = zip(words, accumulate(map(len, pieces)), strict=True)
        return cls("".join(pieces), [(end - len(word), end) for word, end in ends])


@dataclass(frozen=True, eq=False)
class Document:
    """Text, parsed or not yet. Positions count tokens from 0, and a span is ``[start, end)``.

    Attributes:
        name: Unique in its corpus.
        group: Documents of one group, such as the parts of a file, share a fold.
        chains: Gold coreference.
        names: Named people, places and things; ``None`` if the corpus has no such layer.
        heads: What the corpus says of its mentions, so that no parser can change the answers.
        scope: The annotated stretches, if the rest is only context.
        surface: ``None`` if the corpus has only tokens.
    """

    name: str
    group: str
    words: list[str]
    sentences: list[Node]
    chains: list[list[Span]]
    names: list[Span] | None = None
    heads: dict[Span, Head] = field(default_factory=dict)
    scope: list[Span] | None = None
    surface: Surface | None = None

    @property
    def parsed(self) -> bool:
        return all(sentence.label for sentence in self.sentences)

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
        return digest([self.words, shape, self.names, self.scope])

    def head(self, mention: Span) -> int:
        if mention in self.heads:
            return self.heads[mention].token
        sentence = bisect_right(self.sentences, mention[0], key=lambda node: node.start) - 1
        return span_head(self.sentences[sentence], *mention)

    def tag(self, mention: Span) -> str:
        """The tag of a gold mention's head."""
        given = self.heads.get(mention)
        return given.tag if given and given.tag else self.tags[self.head(mention)]

    def is_verb(self, mention: Span) -> bool:
        return mention[1] - mention[0] == 1 and self.tag(mention).startswith("VB")

    def is_pronoun(self, mention: Span) -> bool:
        return mention[1] - mention[0] == 1 and self.tag(mention) in PRONOUNS

    def text(self, span: Span) -> str:
        return " ".join(self.words[span[0] : span[1]])


@dataclass(frozen=True)
class Corpus:
    """``train`` holds the official train and development sets; ``test`` is read only on request.

    ``once_parsed`` finishes a document whose mentions cannot be understood without a parse.
    """

    train: list[Document]
    test: list[Document]
    once_parsed: Callable[[Document], Document] = lambda document: document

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
