"""Pairs the brackets that mark coreference in CoNLL-2012 and CoNLL-U files."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from evtorch.corpus.document import Span

log = logging.getLogger(__name__)


class Marked(NamedTuple):
    """What a pair of brackets enclosed, ``[start, end)``, and what the first one said of it."""

    chain: str
    start: int
    end: int
    note: str


class Brackets:
    """One document's mentions. An unbalanced bracket costs only its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.marked: list[Marked] = []
        self._open: dict[str, list[tuple[int, int, str]]] = defaultdict(list)

    def open(self, chain: str, at: int, line: int, note: str = "") -> None:
        self._open[chain].append((at, line, note))

    def close(self, chain: str, at: int, line: int) -> None:
        if self._open[chain]:
            start, _, note = self._open[chain].pop()
            self.marked.append(Marked(chain, start, at + 1, note))
        else:
            self._drop(line, f"'{chain})' closes nothing")

    def end_sentence(self) -> None:
        """A bracket left open would otherwise pair with a stray one far away."""
        for chain, starts in self._open.items():
            for _, line, _ in starts:
                self._drop(line, f"'({chain}' is not closed in its sentence")
        self._open.clear()

    def _drop(self, line: int, cause: str) -> None:
        log.warning("%s:%d: the bracket %s; that mention is dropped", self.path, line, cause)


def as_chains(mentions: Iterable[tuple[str, Span]]) -> list[list[Span]]:
    """From each mention's chain name and span to chains, in an order that names do not affect."""
    spans = defaultdict(set)
    for chain, span in mentions:
        spans[chain].add(span)
    return sorted(map(sorted, spans.values()))
