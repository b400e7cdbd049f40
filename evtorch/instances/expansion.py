"""Min-, Simple- and Full-Expansion trees (section 3.1), as bracket strings.

The tree is the path from the anaphor to the verb. An expansion says what else is kept of the
children that lie between the two: nothing, their labels, or all of them.
"""

from collections.abc import Callable, Sequence

from evtorch.corpus import Document, Node
from evtorch.corpus.document import escape
from evtorch.corpus.syntax import PUNCTUATION

TOP = "TOP"

# From a sentence and the document's words to what each node adds if it lies between the two.
Expansion = Callable[[Node, list[str]], dict[Node, str]]


def minimum(sentence: Node, words: list[str]) -> dict[Node, str]:
    return {}


def simple(sentence: Node, words: list[str]) -> dict[Node, str]:
    return {node: node.label for node in sentence.walk() if node.label not in PUNCTUATION}


def full(sentence: Node, words: list[str]) -> dict[Node, str]:
    texts: dict[Node, str] = {}
    for node in reversed(list(sentence.walk())):
        if parts := [texts[child] for child in node.children if child in texts]:
            texts[node] = f"({node.label} {' '.join(parts)})"
        elif not node.children and node.label not in PUNCTUATION:
            texts[node] = f"({node.label} {'_'.join(escape(words[node.start]).split())})"
    return texts


EXPANSIONS: dict[str, Expansion] = {"min": minimum, "simple": simple, "full": full}


def keeps_stubs(expansion: str) -> bool:
    """Whether TOP has a leaf for each sentence between the two mentions."""
    return expansion != "min"


class Expander:
    """Builds one document's trees.

    Across sentences a tree is TOP over a left half, the labels of the sentences between, and a
    right half. A half depends only on its own mention and on the direction of the other.
    """

    def __init__(self, document: Document, expansion: str) -> None:
        self._expand, self._words = EXPANSIONS[expansion], document.words
        self._texts: dict[Node, str] = {}
        self._expanded: set[Node] = set()
        self._labels = tuple(sentence.label for sentence in document.sentences)
        self._keeps_stubs = keeps_stubs(expansion)
        self._numbers = {sentence: number for number, sentence in enumerate(document.sentences)}
        self._climbs: dict[tuple[Node, bool], dict[Node, str]] = {}

    def tree(self, anaphor: Node, verb: Node) -> str:
        """The expansion tree of any pair."""
        if anaphor.start <= verb.start < anaphor.end:
            return f"(NP-ANA {self._below(verb, anaphor, verb.start < anaphor.head)[1]})"
        left, right = (verb, anaphor) if verb.start < anaphor.start else (anaphor, verb)
        top = left
        while top.end <= right.start and top.parent is not None:
            top = top.parent
        if top.end > right.start:
            first, left_half = self._below(left, top, True)
            last, right_half = self._below(right, top, False)
            between = top.children[top.children.index(first) + 1 : top.children.index(last)]
            return self._node(top.label, left_half, between, right_half)
        skipped = slice(self._numbers[top] + 1, self._numbers[right.path()[-1]])
        stubs = self._labels[skipped] if self._keeps_stubs else ()
        return f"({' '.join([TOP, self.half(left, True), *stubs, self.half(right, False)])})"

    def half(self, mention: Node, is_left: bool) -> str:
        return next(reversed(self._climb(mention, is_left).values()))

    def _below(self, mention: Node, top: Node, is_left: bool) -> tuple[Node, str]:
        """The child of ``top`` that holds the mention, and its part of the tree."""
        child = mention
        while child.parent is not top and child.parent is not None:
            child = child.parent
        return child, self._climb(mention, is_left)[child]

    def _climb(self, mention: Node, is_left: bool) -> dict[Node, str]:
        """The part of the tree under each of a mention's ancestors, upwards."""
        if (key := (mention, is_left)) not in self._climbs:
            if (sentence := mention.path()[-1]) not in self._expanded:
                self._expanded.add(sentence)
                self._texts |= self._expand(sentence, self._words)
            text = "(NP-ANA x)" if mention.children else f"({mention.label}-CAND x)"
            parts = self._climbs[key] = {mention: text}
            while (parent := mention.parent) is not None:
                at = parent.children.index(mention)
                if is_left:
                    text = self._node(parent.label, text, parent.children[at + 1 :], "")
                else:
                    text = self._node(parent.label, "", parent.children[:at], text)
                parts[mention := parent] = text
        return self._climbs[key]

    def _node(self, label: str, first: str, between: Sequence[Node], last: str) -> str:
        return f"({' '.join(filter(None, [label, first, *map(self._texts.get, between), last]))})"
