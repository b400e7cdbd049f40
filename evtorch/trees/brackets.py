"""Penn-style brackets, parsed with array operations and without recursion.

The word after an opening bracket is its label, and a bracket without one has the empty label.
``(A)`` and a bare ``A`` are the same leaf.
"""

import re
from collections.abc import Sequence

import numpy as np

from evtorch.errors import EvtorchError
from evtorch.trees.packed import Ints, Trees, intern, offsets_of

_SPACE, _WORD, _OPEN, _CLOSE = range(4)
_WHITESPACE = b" \t\n\r\v\f"
_KINDS = bytes(
    _SPACE if byte in _WHITESPACE else {40: _OPEN, 41: _CLOSE}.get(byte, _WORD)
    for byte in range(256)
)
_UNBRACKET = bytes.maketrans(b"()", b"  ")
_UNWRITABLE = re.compile(r"[()\s]", re.ASCII)
_NEVER_CLOSED = "unbalanced brackets: a '(' is never closed"
_NEVER_OPENED = "unbalanced brackets: a ')' closes nothing"


class BracketError(EvtorchError):
    """Text that is not a tree. ``place`` is a line from 1 or a list position from 0."""

    def __init__(self, message: str, cause: str = "", place: int = 0) -> None:
        super().__init__(message)
        self.cause = cause
        self.place = place

    @classmethod
    def in_list(cls, place: int, cause: str, text: str) -> "BracketError":
        return cls(f"tree {place}: {cause}: {text[:80]!r}", cause, place)


class _Tokens:
    """Brackets and words, with the nesting depth after each."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        kinds = np.frombuffer(data.translate(_KINDS), np.uint8)
        starts = kinds != _SPACE
        starts[1:] &= (kinds[1:] != _WORD) | (kinds[:-1] != _WORD)
        self.position = np.flatnonzero(starts)
        self.kind = kinds[self.position]
        self.opens = self.kind == _OPEN
        step = self.opens.view(np.int8) - (self.kind == _CLOSE).view(np.int8)
        self.depth = np.cumsum(step, dtype=np.int32)

    def trees(self) -> tuple[Trees, Ints]:
        """The trees, and the byte at which each starts."""
        words, numbers = intern([b"", *self.data.translate(_UNBRACKET).split()])
        is_word = self.kind == _WORD
        word = np.zeros(len(self.kind) + 1, np.int64)
        word[np.flatnonzero(is_word)] = numbers[1:]
        is_word[1:] &= ~self.opens[:-1]
        nodes = np.flatnonzero(is_word | self.opens)
        opens = self.opens[nodes]
        depth = (self.depth[nodes] - opens).astype(np.int64)
        vocabulary = b" ".join(words).decode().split(" ")
        return Trees(vocabulary, word[nodes + opens], depth), self.position[nodes[depth == 0]]


def parse_each(texts: Sequence[str]) -> Trees:
    """Parse strings that hold one tree each."""

    def refuse(place: int, cause: str) -> BracketError:
        return BracketError.in_list(place, cause, texts[place])

    encoded = [text.encode() for text in texts]
    bounds = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1)
    tokens = _Tokens(b"\n".join(encoded))
    ends = np.searchsorted(tokens.position, bounds[1:])
    unclosed = np.flatnonzero(np.append(0, tokens.depth)[ends] > 0)[:1]
    unopened = np.searchsorted(ends, np.flatnonzero(tokens.depth < 0)[:1], side="right")
    faults = [(int(place), _NEVER_CLOSED) for place in unclosed]
    faults += [(int(place), _NEVER_OPENED) for place in unopened]
    if faults:
        raise refuse(*min(faults))
    trees, starts = tokens.trees()
    found = np.diff(np.searchsorted(starts, bounds))
    for place in np.flatnonzero(found != 1)[:1]:
        raise refuse(int(place), f"expected one tree and found {found[place]}")
    return trees


def parse_text(text: str) -> tuple[Trees, Ints]:
    """Parse any number of trees in any layout. Also gives the line on which each starts."""
    tokens = _Tokens(text.encode())
    newlines = np.flatnonzero(np.frombuffer(tokens.data, np.uint8) == ord("\n"))

    def refuse(token: int, cause: str) -> BracketError:
        line = int(np.searchsorted(newlines, tokens.position[token])) + 1
        return BracketError(f"line {line}: {cause}", cause, line)

    for token in np.flatnonzero(tokens.depth < 0)[:1]:
        raise refuse(token, _NEVER_OPENED)
    if tokens.depth[-1:].any():
        raise refuse(np.flatnonzero(tokens.opens & (tokens.depth == 1))[-1], _NEVER_CLOSED)
    trees, starts = tokens.trees()
    return trees, np.searchsorted(newlines, starts) + 1


def to_brackets(trees: Trees) -> list[str]:
    """Each tree on one line."""
    for label in filter(_UNWRITABLE.search, trees.compact().vocabulary):
        raise EvtorchError(f"the label {label!r} holds a space or a bracket and cannot be written")
    lines = []
    for tree in range(len(trees)):
        nodes = trees.nodes(tree)
        pieces = []
        for (label, depth), (_, following) in zip(nodes, [*nodes[1:], ("", 0)], strict=True):
            if following > depth:
                pieces.append(f"({label}")
            else:
                leaf = label if label and depth else f"({label})"
                pieces.append(leaf + ")" * (depth - following))
        lines.append(" ".join(pieces))
    return lines
