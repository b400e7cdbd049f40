"""Parse trees as the resolver reads them: plain labels, token spans and head words."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise

from evtorch.errors import EvtorchError

PUNCTUATION = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"})
PRONOUNS = frozenset({"PRP", "PRP$", "DT", "WDT", "WP"})
# A sentence's cost is its noun phrases times its verbs times its depth.
MOST_TOKENS, MOST_DEPTH = 1000, 500

_WRAPPERS = frozenset({"ROOT", "TOP", ""})
_FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=].*")
_NOUNS = frozenset({"NN", "NNS", "NNP", "NNPS", "NX", "NML", "PRP"})
_NOUN_PHRASES = frozenset({"NP", "WHNP", "NX", "NML", "NAC"})
_AFTER_HEAD = frozenset({"PP", "SBAR", "S", "VP", "RRC", "PRN"})
_VERBAL = frozenset({"VP", "S", "SQ", "SINV", "SBAR", "SBARQ"})


@dataclass(slots=True, eq=False)
class Node:
    """A phrase over the tokens ``[start, end)`` of its document, or one token's tag."""

    label: str
    start: int
    end: int
    head: int
    children: Sequence["Node"] = ()
    parent: "Node | None" = field(default=None, repr=False)

    def walk(self) -> Iterator["Node"]:
        """This node and those below it, in preorder."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)

    def path(self) -> list["Node"]:
        """This node and its ancestors, upwards."""
        nodes = [self]
        while (parent := nodes[-1].parent) is not None:
            nodes.append(parent)
        return nodes


@contextmanager
def rare_collections() -> Iterator[None]:
    """For work that makes thousands of nodes, which would keep setting the collector off."""
    thresholds = gc.get_threshold()
    gc.set_threshold(max(thresholds[0], 200_000) if thresholds[0] else 0)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def build_sentence(nodes: list[tuple[str, int]], start: int) -> tuple[Node, list[str]]:
    """A sentence and its words from preorder labels and depths, its tokens counted from ``start``.

    Function tags, indices, traces and the ROOT, TOP or unlabelled wrapper are dropped.
    """
    words: list[str] = []
    open_nodes: list[tuple[str, list[Node]]] = [("", [])]
    depths = [depth for _, depth in nodes] + [0, 0]
    if (deepest := max(depths)) > MOST_DEPTH:
        raise EvtorchError(f"a tree is {deepest:,} levels deep, over the limit of {MOST_DEPTH}")
    at = 0
    while at < len(nodes):
        label, depth = nodes[at]
        if depths[at + 1] <= depth:
            raise EvtorchError(f"the word {label!r} has no tag of its own")
        if depths[at + 2] > depth + 1 or (at + 2 < len(nodes) and depths[at + 2] > depth):
            open_nodes.append((label, []))
            at += 1
            continue
        if label != "-NONE-":
            token = start + len(words)
            open_nodes[-1][1].append(Node(label, token, token + 1, token))
            words.append(nodes[at + 1][0])
        at += 2
        while len(open_nodes) > depths[at] + 1:
            label, children = open_nodes.pop()
            if children:
                open_nodes[-1][1].append(_plain_phrase(label, children))
    check_length(words)
    return open_nodes[0][1][0], words


def check_length(words: Sequence[str]) -> None:
    if not 0 < len(words) <= MOST_TOKENS:
        which = f'the sentence "{" ".join(words[:6]):.60} ..."' if words else "a sentence"
        raise EvtorchError(f"{which} has {len(words):,} tokens; it may have 1 to {MOST_TOKENS:,}")


def unparsed(ends: Sequence[int]) -> list[Node]:
    """Sentences that end at these tokens, and have no label or tree yet."""
    return [Node("", start, end, start) for start, end in pairwise([0, *ends])]


def _plain_phrase(label: str, children: list[Node]) -> Node:
    if label in _WRAPPERS and len(children) == 1:
        return children[0]
    return phrase("S" if label in _WRAPPERS else _FUNCTION_TAGS.sub("", label), children)


def phrase(label: str, children: list[Node]) -> Node:
    node = Node(label, children[0].start, children[-1].end, head_of(label, children), children)
    for child in children:
        child.parent = node
    return node


def noun_head(children: Sequence[Node]) -> int:
    """The last noun before any postmodifier, else the first noun phrase's head.

    A possessive is headed by its noun, so that its head can be looked up in a dictionary.
    """
    if len(children) == 1 or children[-1].label in _NOUNS:
        return children[-1].head
    core = [child for child in children if child.label not in PUNCTUATION and child.label != "POS"]
    core = core or list(children)
    for position, child in enumerate(core[1:], 1):
        if child.label in _AFTER_HEAD and not any(n.label in _NOUNS for n in core[position:]):
            core = core[:position]
            break
    nouns = [child for child in core if child.label in _NOUNS]
    phrases = [child for child in core if child.label in _NOUN_PHRASES]
    return (nouns[-1] if nouns else phrases[0] if phrases else core[-1]).head


def head_of(label: str, children: Sequence[Node]) -> int:
    """Past noun phrases an approximation will do: a clause's main verb, or the last content."""
    if label in _VERBAL:
        for wanted in ("VP", "VB", "S"):
            for child in children:
                if child.label.startswith(wanted):
                    return child.head
    return noun_head(children)


def span_head(sentence: Node, start: int, end: int) -> int:
    """The head of a span, whether or not the parser made it a phrase."""
    inside, stack = [], [sentence]
    while stack:
        node = stack.pop()
        if start <= node.start and node.end <= end:
            inside.append(node)
        elif node.start < end and start < node.end:
            stack += reversed(node.children)
    return noun_head(inside)
