"""GUM's constituent trees with OntoGUM's coreference."""

import json
import re
from collections import Counter
from pathlib import Path

from evtorch.corpus.coreference import ChainReader
from evtorch.corpus.document import Corpus, Document, log_skipped
from evtorch.corpus.download import Source
from evtorch.corpus.syntax import Node, build_sentence
from evtorch.errors import EvtorchError, FormatError, read_text
from evtorch.trees import BracketError, parse_text

# OntoGUM's conversion puts each of these verbs in the chain of a person or a place.
ERRATA = {
    "GUM_bio_theodorus": 497,
    "GUM_voyage_phoenix": 369,
    "GUM_conversation_lambada": 495,
    "GENTLE_esports_fortnite": 800,
}

_SPLITS = {"train": "train", "dev": "train", "test": "test", "test2": "test"}
_ENTITY = re.compile(r"(?:^|\|)Entity=([^|]*)")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
_NO_TEXT = "from Reddit, whose text GUM does not distribute"


def read_gum(root: Path, with_test: bool, url: str) -> Corpus:
    """Read the documents that ``splits.md`` lists, downloading from ``url`` what is missing."""
    documents: dict[str, list[Document]] = {"train": [], "test": []}
    present, absent = fetch_gum(root, with_test, url)
    skipped = Counter({_NO_TEXT: absent} if absent else {})
    for name, split in present:
        document = read_document(name, *(root / file for file in _files(name)))
        if document is None:
            skipped["with no coreference"] += 1
        elif not "".join(document.words).strip("_"):
            skipped[_NO_TEXT] += 1
        else:
            documents[split].append(document)
    log_skipped(skipped)
    if with_test and not documents["test"]:
        raise EvtorchError(f"{root / 'splits.md'} lists no usable document under '## test'")
    return Corpus(**documents)


def fetch_gum(root: Path, with_test: bool, url: str) -> tuple[list[tuple[str, str]], int]:
    """Complete the folder. Gives each document's name and split, and a count of those not had."""
    checksums = json.loads(read_text(Path(__file__).with_name("gum_checksums.json")))
    source = Source(url, checksums)
    source.complete(root, ["splits.md"])
    listed = [item for item in _splits(root / "splits.md") if with_test or item[1] == "train"]
    present = [
        (name, split)
        for name, split in listed
        if "_reddit_" not in name or all((root / file).exists() for file in _files(name))
    ]
    source.complete(root, [file for name, _ in present for file in _files(name)])
    return present, len(listed) - len(present)


def _files(name: str) -> tuple[str, str]:
    return f"const/{name}.ptb", f"coref/ontogum/conllu/{name}.conllu"


def _splits(path: Path) -> list[tuple[str, str]]:
    listed, split = [], None
    for line in read_text(path).split("\n"):
        match line.split():
            case ["##", heading, *_]:
                split = _SPLITS.get(heading.lower())
            case ["*" | "-", name] if split:
                listed.append((name, split))
    if not listed:
        raise FormatError.at(path, 1, "no '* name' line under '## train', '## dev' or '## test'")
    return sorted(listed)


def read_document(name: str, trees: Path, conllu: Path) -> Document | None:
    """One document, or ``None`` if it has no coreference layer."""
    text = read_text(conllu)
    if "global.Entity" not in text and "Entity=" not in text:
        return None
    words: list[str] = []
    ends: list[tuple[int, int]] = []
    chains, last_line = ChainReader(conllu), 0
    for line, row in enumerate([*text.split("\n"), ""], 1):
        row = row.strip()
        if not row and len(words) > (ends[-1][0] if ends else 0):
            ends.append((len(words), last_line))
            chains.end_sentence()
        if not row or row.startswith("#"):
            continue
        cells = row.split("\t") if "\t" in row else row.split(maxsplit=9)
        if len(cells) != 10:
            raise FormatError.at(conllu, line, f"{len(cells)} columns; CoNLL-U has 10")
        if cells[0].isdigit():
            if entity := _ENTITY.search(cells[9]):
                chains.read(entity[1], len(words), line)
            words.append(cells[1])
            last_line = line
        elif not _NOT_A_WORD.fullmatch(cells[0]):
            raise FormatError.at(conllu, line, f"expected a token number, not {cells[0][:40]!r}")

    wrong = ERRATA.get(name, -1)
    kept = [[span for span in chain if span != (wrong, wrong + 1)] for chain in chains.chains()]
    return Document(name, name, words, _sentences(trees, conllu, ends), kept)


def _sentences(path: Path, conllu: Path, ends: list[tuple[int, int]]) -> list[Node]:
    """The trees, checked against where each sentence of ``conllu`` ends: a token and a line."""
    try:
        trees, lines = parse_text(read_text(path))
    except BracketError as error:
        raise FormatError.at(path, error.place, error.cause) from None
    roots: list[Node] = []
    for number, line in enumerate(lines):
        start = roots[-1].end if roots else 0
        try:
            root, words = build_sentence(trees.nodes(number), start)
        except EvtorchError as error:
            raise FormatError.at(path, line, str(error)) from None
        if number == len(ends):
            raise FormatError.at(path, line, f"this tree has no sentence in {conllu}")
        if root.end != ends[number][0]:
            raise FormatError.at(
                path,
                line,
                f"this tree has {len(words)} words, but the sentence that ends at "
                f"{conllu}:{ends[number][1]} has {ends[number][0] - start}",
            )
        roots.append(root)
    if len(roots) < len(ends):
        raise FormatError.at(conllu, ends[len(roots)][1], f"this sentence has no tree in {path}")
    return roots
