"""The CoNLL-2012 form of OntoNotes, which the sample corpus also has."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from evtorch.corpus.coreference import Brackets, as_chains
from evtorch.corpus.document import Corpus, Document, Span, escape, log_skipped, unescape
from evtorch.corpus.splits import is_test_path
from evtorch.corpus.syntax import build_sentence
from evtorch.errors import EvtorchError, FormatError, read_text
from evtorch.trees import BracketError, parse_each

SAMPLE = Path(__file__).with_name("sample")
PARSES = ("auto", "gold")

_BEGIN = re.compile(r"#\s*begin document\s*\(?(.*?)\)?;?\s*(?:part\s+(\d+))?\s*")
_END = re.compile(r"#\s*end document")
_PARSE_BIT = re.compile(r"(?:\([^()*]*)*\*\)*")
_NAME = re.compile(r"\(([^()*]+)\*?(\))?|\*(\))?|-")
_MARK = re.compile(r"(\(?)(\d+)(\)?)")
_MARKS = re.compile(r"(?:(?:\(\d++\)?+|\d++\))\|?+)++")
_COLUMNS = 12
_WORD, _TAG, _PARSE, _ENTITY = 3, 4, 5, 10

Row = tuple[int, list[str]]


def read_conll2012(root: Path, with_test: bool, parses: str, sources: Sequence[str] = ()) -> Corpus:
    """Read the ``*auto_conll`` or ``*gold_conll`` files anywhere under ``root``.

    Args:
        with_test: Whether to open the files under a folder named ``test``.
        sources: Keep only files under these folders, such as ``nw/wsj``.
    """
    if parses not in PARSES:
        raise EvtorchError(f"data.parses must be one of {PARSES}, not {parses!r}")
    if not root.is_dir():
        raise EvtorchError(f"data.root is not a folder: {root}")
    paths = _find(root, parses, sources)
    if not paths:
        other = PARSES[parses == "auto"]
        hint = f"; data.parses={other} reads those there are" * bool(_find(root, other, sources))
        where = f" in {', '.join(sources)}" * bool(sources)
        raise EvtorchError(f"no *{parses}_conll files{where} under {root}{hint}")

    documents: dict[str, list[Document]] = {"train": [], "test": []}
    skipped: Counter[str] = Counter()
    for path in paths:
        split = "test" if is_test_path(path.relative_to(root)) else "train"
        if split == "train" or with_test:
            parts = read_file(path)
            if any(part.chains for part in parts):
                documents[split] += parts
            else:
                skipped["with no coreference"] += 1
    log_skipped(skipped)
    if with_test and not documents["test"]:
        raise EvtorchError(
            f"no *{parses}_conll file with coreference in a folder named 'test' under {root}; "
            "the official automatic test files have none (see docs/data.md)"
        )
    return Corpus(documents["train"], documents["test"])


def _find(root: Path, parses: str, sources: Sequence[str]) -> list[Path]:
    def wanted(path: Path) -> bool:
        foreign = {"arabic", "chinese"} & set(path.relative_to(root).parts)
        chosen = not sources or any(f"/{name}/" in path.absolute().as_posix() for name in sources)
        return chosen and not foreign and not path.name.startswith(".")

    return sorted(filter(wanted, root.rglob(f"*{parses}_conll")))


def read_file(path: Path, encoding: str = "utf-8") -> list[Document]:
    """Each part is a document, since no chain crosses parts."""
    return [_document(path, *part) for part in _named_parts(path, encoding)]


def read_chains(path: Path) -> list[tuple[str, tuple[int, list[list[Span]]]]]:
    """Each document's name, with its number of tokens and its chains. Other columns are ignored."""
    return [
        (name, (sum(map(len, sentences)), _chains(path, sentences)))
        for name, _, sentences in _named_parts(path, "utf-8")
    ]


def _named_parts(path: Path, encoding: str) -> list[tuple[str, str, list[list[Row]]]]:
    """Each part's name, its document's name, and its sentences."""
    parts = list(_parts(path, encoding))
    counts = Counter(name for name, _, _ in parts)
    return [
        (name if counts[name] == 1 and not part else f"{name}#{part}", name, sentences)
        for name, part, sentences in parts
    ]


def _parts(path: Path, encoding: str) -> Iterator[tuple[str, int, list[list[Row]]]]:
    begin, begin_line = None, 0
    sentences: list[list[Row]] = []
    for line, text in enumerate(read_text(path, encoding).split("\n"), 1):
        cells = text.split()
        if not cells:
            sentences.append([])
        elif not cells[0].startswith("#"):
            if begin is None:
                raise FormatError.at(path, line, "a token comes before '#begin document'")
            sentences[-1].append((line, cells))
        elif opening := _BEGIN.fullmatch(text.strip()):
            if begin is not None:
                break
            begin, begin_line, sentences = opening, line, [[]]
        elif _END.match(text.strip()) and begin is not None:
            yield begin[1], int(begin[2] or 0), [rows for rows in sentences if rows]
            begin = None
    if begin is not None:
        raise FormatError.at(path, begin_line, "this document has no '#end document'")


def _document(path: Path, name: str, group: str, sentences: list[list[Row]]) -> Document:
    texts = [_brackets(path, rows) for rows in sentences]
    try:
        trees = parse_each(texts)
    except BracketError as error:
        cause = f"in the parse bits of this sentence: {error.cause}"
        raise FormatError.at(path, sentences[error.place][0][0], cause) from None

    words: list[str] = []
    names: list[Span] = []
    roots = []
    for number, rows in enumerate(sentences):
        start = len(words)
        try:
            root, _ = build_sentence(trees.nodes(number), start)
        except EvtorchError as error:
            raise FormatError.at(path, rows[0][0], str(error)) from None
        if root.end - start != len(rows):
            raise FormatError.at(path, rows[0][0], "this sentence has a trace among its tokens")
        roots.append(root)
        names += _names(path, rows, start)
        words += [unescape(cells[_WORD]) for _, cells in rows]
    return Document(name, group, words, roots, _chains(path, sentences), names)


def _chains(path: Path, sentences: list[list[Row]]) -> list[list[Span]]:
    brackets, tokens = Brackets(path), count()
    for rows in sentences:
        for (line, cells), token in zip(rows, tokens, strict=False):
            if cells[-1] in ("-", "_"):
                continue
            if not _MARKS.fullmatch(cells[-1]):
                cause = f"expected coreference such as (3), (3 or 3), not {cells[-1][:40]!r}"
                raise FormatError.at(path, line, cause)
            for opens, chain, closes in _MARK.findall(cells[-1]):
                if opens:
                    brackets.open(chain, token, line)
                if closes:
                    brackets.close(chain, token, line)
        brackets.end_sentence()
    return as_chains((each.chain, (each.start, each.end)) for each in brackets.marked)


def _brackets(path: Path, rows: list[Row]) -> str:
    pieces = []
    for line, cells in rows:
        if len(cells) < _COLUMNS:
            raise FormatError.at(path, line, f"{len(cells)} columns; expected {_COLUMNS} or more")
        if not _PARSE_BIT.fullmatch(cells[_PARSE]):
            cause = f"expected a parse bit such as (NP* or *), not {cells[_PARSE][:40]!r}"
            raise FormatError.at(path, line, cause)
        if cells[_WORD] == "[WORD]":
            raise FormatError.at(path, line, "a skeleton file, with no words (see docs/data.md)")
        pieces.append(cells[_PARSE].replace("*", f"({escape(cells[_TAG])} x)"))
    return "".join(pieces)


def _names(path: Path, rows: list[Row], start: int) -> Iterator[Span]:
    kind, first, opened_on = None, 0, 0
    for token, (line, cells) in enumerate(rows, start):
        if cells[_ENTITY] == "*":
            continue
        mark = _NAME.fullmatch(cells[_ENTITY])
        if not mark or (mark[1] and kind) or (mark[3] and not kind):
            cause = f"the named entity mark {cells[_ENTITY][:40]!r} does not fit here"
            raise FormatError.at(path, line, cause)
        if mark[1]:
            kind, first, opened_on = mark[1], token, line
        if mark[2] or mark[3]:
            # The paper's recogniser finds objects only, to rule them out as events.
            if kind != "EVENT":
                yield first, token + 1
            kind = None
    if kind:
        raise FormatError.at(path, opened_on, f"the named entity '({kind}' is never closed")
