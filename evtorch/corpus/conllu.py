"""CoNLL-U with coreference in the ``Entity`` attribute, as CorefUD and GUM write it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from evtorch.corpus.coreference import Brackets
from evtorch.corpus.syntax import check_length
from evtorch.errors import EvtorchError, FormatError, read_text

_ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
_MARK = re.compile(r"\(([^-()]++)([^()]*+)(\)?)|([^-()]++)\)")
_MARKS = re.compile(f"(?:{_MARK.pattern})++")
_NUMBER = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_PIECE = re.compile(r"(.*)\[(\d+)/(\d+)\]")
_COMMENT = re.compile(r"#\s*(newdoc|newpar|global\.Entity)\b(?:[^=]*=\s*(.*))?")


class Word(NamedTuple):
    """``parent`` is a position in the document, or -1. ``gap`` is the white space before it."""

    form: str
    upos: str
    xpos: str
    parent: int
    relation: str
    gap: str


class Mention(NamedTuple):
    """``words`` may have holes. ``head`` is ``None`` unless the file names a word as the head."""

    chain: str
    words: list[int]
    head: int | None


@dataclass
class Annotated:
    """One document. Multiword tokens and empty nodes are not words.

    Attributes:
        ends: For each sentence, the position after its last word, and that word's line.
        has_layer: Whether the file marks coreference at all.
    """

    name: str
    has_layer: bool
    words: list[Word] = field(default_factory=list)
    ends: list[tuple[int, int]] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)


def read_conllu(path: Path, encoding: str = "utf-8") -> list[Annotated]:
    text = read_text(path, encoding)
    has_layer = "global.Entity" in text or "Entity=" in text
    documents, gap = [Annotated(path.stem, has_layer)], ""
    fields: list[str] = []
    rows: list[tuple[int, list[str]]] = []
    for line, row in enumerate([*text.split("\n"), ""], 1):
        if not (row := row.strip()):
            if rows:
                gap = _add_sentence(documents[-1], path, rows, fields, gap)
            rows = []
        elif not row.startswith("#"):
            rows.append((line, row.split("\t") if "\t" in row else row.split(maxsplit=9)))
        elif comment := _COMMENT.match(row):
            if comment[1] == "newdoc":
                documents.append(Annotated(comment[2] or f"{path.stem}-{line}", has_layer))
            elif comment[1] == "newpar":
                gap = "\n\n"
            else:
                fields = (comment[2] or "").split("-")
    return [document for document in documents if document.words]


def _add_sentence(
    document: Annotated, path: Path, rows: list[tuple[int, list[str]]], fields: list[str], gap: str
) -> str:
    """Gives the white space that follows the sentence."""
    words, brackets = document.words, Brackets(path)
    first, token_end, token_gap = len(words), 0, ""
    # A mention's head is counted among its nodes, which may be empty ones.
    nodes: list[int | None] = []
    for line, cells in rows:
        if len(cells) != 10:
            raise FormatError.at(path, line, f"{len(cells)} columns; CoNLL-U has 10")
        if not (number := _NUMBER.fullmatch(cells[0])):
            raise FormatError.at(path, line, f"expected a token number, not {cells[0][:40]!r}")
        after = "" if "SpaceAfter=No" in cells[9] else " "
        if number[2] == "-":
            token_end, token_gap = int(number[3]), after
            continue
        if entity := _ENTITY.search(cells[9]):
            _read_marks(entity[1], brackets, len(nodes), line)
        nodes.append(None if number[2] else len(words))
        if not number[2]:
            parent = int(cells[6][:9]) if cells[6].isdecimal() else 0
            parent = first + parent - 1 if parent else -1
            words.append(Word(cells[1], cells[3], cells[4], parent, cells[7], gap * bool(words)))
            own = int(number[1])
            gap = after if own > token_end else token_gap * (own == token_end)
    brackets.end_sentence()
    document.mentions += _mentions(brackets, nodes, fields)
    if len(words) > first:
        try:
            check_length([word.form for word in words[first:]])
        except EvtorchError as error:
            raise FormatError.at(path, rows[0][0], str(error)) from None
        document.ends.append((len(words), rows[-1][0]))
    return gap


def _read_marks(cell: str, brackets: Brackets, node: int, line: int) -> None:
    if not _MARKS.fullmatch(cell):
        cause = f"expected coreference such as (e3), (e3 or e3), not {cell[:40]!r}"
        raise FormatError.at(brackets.path, line, cause)
    for opened, note, alone, closed in _MARK.findall(cell):
        if opened:
            brackets.open(opened, node, line, note)
        if alone or closed:
            brackets.close(opened or closed, node, line)


def _mentions(brackets: Brackets, nodes: list[int | None], fields: list[str]) -> Iterator[Mention]:
    """Joins the pieces of discontinuous mentions, and drops those with no word."""
    pieces: dict[str, list[int | None]] = defaultdict(list)
    for chain, start, end, note in brackets.marked:
        own = nodes[start:end]
        if piece := _PIECE.fullmatch(chain):
            chain = piece[1]
            pieces[chain] += own
            if piece[2] != piece[3]:
                continue
            own = pieces.pop(chain)
        place = dict(zip(fields, note.split("-"), strict=False)).get("head", "")[:9]
        head = own[int(place) - 1] if place.isdecimal() and 0 < int(place) <= len(own) else None
        if words := sorted(word for word in own if word is not None):
            yield Mention(chain, words, head)
