"""Files of bracketed parse trees, from a treebank or from any parser."""

from collections.abc import Iterator
from pathlib import Path

from evtorch.corpus.document import Document, unescape
from evtorch.corpus.syntax import Node, build_sentence
from evtorch.errors import EvtorchError, FormatError, read_text
from evtorch.trees import BracketError, parse_text


def read_sentences(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, Node, list[str]]]:
    """Each tree's line, the tree, and its words."""
    try:
        trees, lines = parse_text(read_text(path, encoding))
    except BracketError as error:
        raise FormatError.at(path, error.place, error.cause) from None
    start = 0
    for number, line in enumerate(lines):
        try:
            root, words = build_sentence(trees.nodes(number), start)
        except EvtorchError as error:
            raise FormatError.at(path, line, str(error)) from None
        start = root.end
        yield line, root, words


def read_trees(path: Path, encoding: str) -> Document:
    sentences = list(read_sentences(path, encoding))
    words = [unescape(word) for _, _, own in sentences for word in own]
    return Document(str(path), str(path), words, [root for _, root, _ in sentences], [])
