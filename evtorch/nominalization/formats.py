"""Segmented, tagged Chinese text in three forms, with a sentence to a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evtorch.errors import FormatError, read_text

SAMPLE = Path(__file__).with_name("sample.txt")


class Token(NamedTuple):
    """``tag`` is empty for a nominalised verb whose class the corpus has dropped."""

    word: str
    tag: str
    is_verb: bool
    nominal: bool


_LEAF = re.compile(r":([A-Za-z][\w+,\[\]]*):([^:|()]+)(?=[|)])")
_ENDING = re.compile(r"\)#\s*(\S+?)\((\w+)\)\s*$")
_SINICA = re.compile(r"(.+)\(([A-Za-z]\w*)\)((?:\[[^\]]*\])*)")
_SLASHED = re.compile(r"(\[?)(.+)/([A-Za-z]+)(\][A-Za-z]*)?")
_NOT_TEXT = re.compile(r"[-*]+|%%.*|<.*>")
_SENTENCE_MARKS = re.compile(r"</?sentence>|^\d+\.\s")
_LINE_NUMBER = re.compile(r"\d{8}-[-\d]+")
# The treebank's tags are finer than the corpus's. Both are cut to what they share.
_COARSE = re.compile(r"\w+CATEGORY|SHI|Ncd|Ne[usp]|Neq.|Df.|D[aikEM]|Ca.|N[a-hv]|V[A-L_]|.")


@cache
def _coarse(tag: str) -> str:
    return _COARSE.findall("SHI" if tag.startswith("V_1") else tag)[0]


def _sinica(word: str, tag: str, features: str = "") -> Token:
    if (tag := _coarse(tag)) == "Nv":
        return Token(word, "", True, True)
    return Token(word, tag, tag[0] == "V", tag[0] == "V" and "+nom" in features)


@dataclass(frozen=True)
class Line:
    """``written`` has each token as it would be written plain, and nominalised."""

    tokens: list[Token]
    written: list[tuple[str, str]]


def _treebank_line(text: str) -> Line | None:
    if not (leaves := [(word, tag) for tag, word in _LEAF.findall(text)]):
        return None
    leaves += _ENDING.findall(text)
    return _sinica_line(
        " ".join(f"{''.join(w.split())}({tag.partition('[')[0]})" for w, tag in leaves)
    )


def _sinica_line(text: str) -> Line | None:
    line = Line([], [])
    for piece in text.split():
        if not (match := _SINICA.fullmatch(piece)):
            return None
        word, tag, features = match.groups()
        line.tokens.append(token := _sinica(word, tag, features))
        rest = features.replace("[+nom]", "")
        plain = f"{word}({tag if token.tag else 'V'}){rest}"
        line.written.append((plain, f"{word}({tag}){rest}[+nom]") if token.is_verb else (piece, ""))
    return line


def _slashed_line(text: str) -> Line | None:
    line, number = Line([], []), ""
    for piece in text.split():
        if not (match := _SLASHED.fullmatch(piece)):
            return None
        opening, word, tag, closing = match.groups("")
        if not line.tokens and _LINE_NUMBER.fullmatch(word):
            number = f"{piece} "
            continue
        nominal = tag == "vn"
        line.tokens.append(Token(word, "" if nominal else tag, tag in ("v", "vd", "vn"), nominal))
        plain, marked = (
            f"{number}{opening}{word}/{t}{closing}" for t in ("v" if nominal else tag, "vn")
        )
        line.written.append((plain, marked))
        number = ""
    return line


_FORMS = {
    "sinica": "word(TAG), or a Sinica Treebank tree",
    "peoples_daily": "word/tag",
}


def read_lines(path: Path, tagset: str, encoding: str) -> Iterator[tuple[str, Line]]:
    """Each line with its tokens; a blank line or a header has none."""
    for number, text in enumerate(read_text(path, encoding).removesuffix("\n").split("\n"), 1):
        content = _SENTENCE_MARKS.sub("", text.strip()).strip()
        if _NOT_TEXT.fullmatch(content):
            content = ""
        if tagset == "peoples_daily":
            line = _slashed_line(content)
        else:
            line = (content.startswith("#") and _treebank_line(content)) or _sinica_line(content)
        if line is None:
            raise FormatError.at(path, number, f"expected {_FORMS[tagset]}, not {content[:40]!r}")
        yield text, line
