"""ECB+: news with no trees, annotated in a few listed sentences of each document."""

import csv
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

from evtorch.corpus.coreference import as_chains
from evtorch.corpus.document import Corpus, Document, Head, Span
from evtorch.corpus.download import Source
from evtorch.corpus.syntax import PRONOUNS, unparsed
from evtorch.errors import FormatError, read_text

_LISTING = "ECBplus_coreference_sentences.csv"
_FIRST_TEST_TOPIC = 36


def read_ecbplus(root: Path, with_test: bool, url: str) -> Corpus:
    """The corpus has no tags, so its parser decides which event mentions are verbs."""
    documents: dict[str, list[Document]] = {"train": [], "test": []}
    actions = {}
    for (topic, name), annotated in fetch_ecbplus(root, with_test, url).items():
        document, own = _document(root / _file(topic, name), topic, annotated)
        documents["test" if topic >= _FIRST_TEST_TOPIC else "train"].append(document)
        actions[document.name] = own
    return Corpus(**documents, once_parsed=lambda each: _with_heads(each, actions[each.name]))


def fetch_ecbplus(root: Path, with_test: bool, url: str) -> dict[tuple[int, str], set[str]]:
    """Complete the folder. Gives the annotated sentences of each topic and file."""
    source = Source.of("ecbplus", url)
    source.complete(root, [_LISTING])
    listed = defaultdict(set)
    for line, row in enumerate(csv.reader(read_text(root / _LISTING).split("\n")), 1):
        match [cell.strip() for cell in row]:
            case [topic, name, sentence] if topic.isdecimal() and sentence.isdecimal():
                if with_test or int(topic) < _FIRST_TEST_TOPIC:
                    listed[int(topic), name].add(sentence)
            case cells if any(cells) and cells[0] != "Topic":
                raise FormatError.at(root / _LISTING, line, "expected topic,file,sentence")
    source.complete(root, [_file(*key) for key in listed])
    return dict(sorted(listed.items()))


def _file(topic: int, name: str) -> str:
    return f"ECB+/{topic}/{topic}_{name}.xml"


def _document(path: Path, topic: int, annotated: set[str]) -> tuple[Document, set[Span]]:
    """A document, and which of its mentions are events."""
    try:
        xml = ElementTree.fromstring(read_text(path))
    except ElementTree.ParseError as error:
        raise FormatError.at(path, error.position[0], f"not well-formed XML: {error}") from None
    tokens = [token for token in xml.findall("token") if (token.text or "").strip()]
    ends, scope = [0], []
    for number, own in groupby(token.get("sentence") for token in tokens):
        ends.append(ends[-1] + len(list(own)))
        if number in annotated:
            scope.append((ends[-2], ends[-1]))

    place = {t.get("t_id"): at for at, t in enumerate(tokens) if t.get("sentence") in annotated}
    spans, actions = {}, set()
    for markable in xml.iterfind("Markables/*"):
        if places := [place[key] for each in markable if (key := each.get("t_id")) in place]:
            spans[markable.get("m_id")] = span = (min(places), max(places) + 1)
            if "ACTION" in markable.tag:
                actions.add(span)
    chains = as_chains(
        (str(number), spans[source.get("m_id")])
        for number, relation in enumerate(xml.iterfind("Relations/*"))
        for source in relation.iterfind("source")
        if source.get("m_id") in spans
    )
    words = ["".join((token.text or "").split()) for token in tokens]
    sentences = unparsed(ends[1:])
    return Document(path.stem, f"topic {topic}", words, sentences, chains, scope=scope), actions


def _with_heads(document: Document, actions: set[Span]) -> Document:
    """An event mention stands for its head, and counts if that is a noun, pronoun or verb."""

    def height(token: int) -> tuple[int, int]:
        return -sum(node.head != token for node in document.tokens[token].path()), token

    chains, heads = [], {}
    for chain in document.chains:
        kept = set()
        for span in chain:
            head = max(range(*span), key=height)
            tag = document.tags[head]
            if span not in actions:
                heads[span] = Head(head, "NN" if tag.startswith("VB") else tag)
                kept.add(span)
            elif tag.startswith(("NN", "VB")) or tag in PRONOUNS:
                kept.add((head, head + 1))
        chains.append(sorted(kept))
    return replace(document, chains=[chain for chain in chains if chain], heads=heads)
