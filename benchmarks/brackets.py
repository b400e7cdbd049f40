"""Labelled bracket F of the front end against GUM's development trees, given GUM's tokens.

python benchmarks/brackets.py en_core_web_md en_core_web_trf
"""

import sys
from collections import Counter
from itertools import accumulate

import workloads
from timing import header, row

from evtorch.corpus import Document
from evtorch.corpus.syntax import PUNCTUATION
from evtorch.errors import read_text
from evtorch.run.corpora import root_of
from evtorch.storage import Cache
from evtorch.text.parser import Parser


def brackets(document: Document, skipped: list[bool]) -> Counter[tuple[str, int, int]]:
    place = [0, *accumulate(not skip for skip in skipped)]
    nodes = (node for root in document.sentences for node in root.walk() if node.children)
    return Counter((node.label, place[node.start], place[node.end]) for node in nodes)


def score(gold: list[Document], parsed: list[Document], ignored: frozenset[str]) -> float:
    right = total = 0
    for theirs, ours in zip(gold, parsed, strict=True):
        skipped = [tag in ignored for tag in theirs.tags]
        wanted, found = brackets(theirs, skipped), brackets(ours, skipped)
        right += (wanted & found).total()
        total += wanted.total() + found.total()
    return 200 * right / total


def main() -> None:
    listing = read_text(root_of(workloads.settings().data) / "splits.md")
    names = listing.split("## dev")[1].split("##")[0].split()
    gold = [document for document in workloads.documents() if document.name in names]
    header("Model", "F, ignoring punctuation", "F, exact spans")
    for model in sys.argv[1:]:
        parsed = Parser(model).reparse(gold, False, Cache(None))
        row(model, *(f"{score(gold, parsed, tags):.1f}" for tags in (PUNCTUATION, frozenset())))


if __name__ == "__main__":
    main()
