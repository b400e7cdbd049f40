"""Coreference brackets, as CoNLL-2012 and OntoGUM write them: ``(3``, ``3)``, ``(3)``."""

import logging
import re
from collections import defaultdict
from pathlib import Path

from evtorch.corpus.document import Span
from evtorch.errors import FormatError

log = logging.getLogger(__name__)

_MARK = re.compile(r"\((\d+)(\)?)|(\d+)\)")
_CELL = re.compile(r"(?:(?:\(\d++\)?+|\d++\))\|?+)++")


class ChainReader:
    """Collects one document's chains. An unbalanced bracket costs only its own mention."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._spans: dict[str, set[Span]] = defaultdict(set)
        self._open: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def read(self, cell: str, token: int, line: int) -> None:
        if not _CELL.fullmatch(cell):
            cause = f"expected coreference such as (3), (3 or 3), not {cell[:40]!r}"
            raise FormatError.at(self.path, line, cause)
        for opened, alone, closed in _MARK.findall(cell):
            if alone:
                self._spans[opened].add((token, token + 1))
            elif opened:
                self._open[opened].append((token, line))
            elif self._open[closed]:
                self._spans[closed].add((self._open[closed].pop()[0], token + 1))
            else:
                self._drop(line, f"'{closed})' closes nothing")

    def end_sentence(self) -> None:
        """A bracket left open would otherwise pair with a stray one far away."""
        for chain, starts in self._open.items():
            for _, line in starts:
                self._drop(line, f"'({chain}' is not closed in its sentence")
        self._open.clear()

    def chains(self) -> list[list[Span]]:
        return sorted(sorted(spans) for spans in self._spans.values())

    def _drop(self, line: int, cause: str) -> None:
        log.warning("%s:%d: the bracket %s; that mention is dropped", self.path, line, cause)
