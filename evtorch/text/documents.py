"""Makes documents of parses, and carries a corpus's answers over to a new parse."""

from dataclasses import replace
from typing import Any

import numpy as np

from evtorch.corpus import Document, Head, Span, Surface
from evtorch.text.constituents import to_trees
from evtorch.text.dependencies import PLAIN, Dependencies


def from_text(name: str, text: str, parse: Dependencies) -> Document:
    """Parsing keeps every character but white space, so counting those finds each token."""
    codes = np.frombuffer(text.translate(PLAIN).encode("utf-32-le", "surrogatepass"), "U1")
    visible = np.flatnonzero(~np.strings.isspace(codes))
    ends = np.cumsum(list(map(len, parse.words)), dtype=np.int64)
    starts = np.append(0, ends)[:-1]
    offsets = list(zip(visible[starts].tolist(), (visible[ends - 1] + 1).tolist(), strict=True))
    return from_parse(name, parse, Surface(text, offsets))


def from_spacy(doc: Any, clusters: list[Any]) -> tuple[Document, list[int]]:
    """A parsed ``Doc`` with groups of coreferent spans. Also gives where each token is in it."""
    parse = Dependencies()
    kept = parse.extend(doc)
    offsets = [
        (start, start + size) for start, size in doc.to_array(["IDX", "LENGTH"])[kept].tolist()
    ]
    spans = (
        np.searchsorted(kept, [(s.start, s.end) for s in group]).tolist() for group in clusters
    )
    chains = [sorted((start, end) for start, end in chain if start < end) for chain in spans]
    document = from_parse("doc", parse, Surface(doc.text, offsets))
    return replace(document, chains=chains), kept.tolist()


def from_parse(name: str, parse: Dependencies, surface: Surface | None) -> Document:
    names = [(start, end) for start, end in parse.names]
    return Document(name, name, parse.words, to_trees(parse), [], names, surface=surface)


def with_parse(document: Document, source: str | Document, parse: Dependencies) -> Document:
    """The document under new trees, and new tokens if ``source`` was its text.

    Its mentions keep their heads and tags, so what the parser gets wrong counts against it.
    """
    heads = document.heads
    if document.parsed:
        spans = (span for chain in document.chains for span in chain)
        heads = {span: Head(document.head(span), document.tag(span)) for span in spans}
    if not isinstance(source, str):
        new = from_parse(document.name, parse, None)
        return replace(document, sentences=new.sentences, names=new.names, heads=heads)

    new = from_text(document.name, source, parse)
    assert document.surface is not None and new.surface is not None
    starts = [start for start, _ in new.surface.offsets]
    last_characters = [end - 1 for _, end in document.surface.offsets]
    token = (np.searchsorted(starts, last_characters, side="right") - 1).tolist()

    def moved(span: Span) -> Span:
        return token[span[0]], token[span[1] - 1] + 1

    return replace(
        new,
        group=document.group,
        chains=[sorted(set(map(moved, chain))) for chain in document.chains],
        heads={moved(span): Head(token[head.token], head.tag) for span, head in heads.items()},
    )
