"""Sentences, tags, trees and named entities from a spaCy pipeline."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from tqdm import tqdm

from evtorch.corpus import Document
from evtorch.corpus.syntax import check_length
from evtorch.errors import EvtorchError, require
from evtorch.storage import Cache, as_array, from_array
from evtorch.text import dependencies
from evtorch.text.dependencies import PLAIN, Dependencies
from evtorch.text.documents import with_parse

MOST_CHARACTERS = 5_000_000
TOO_LONG = f"the text is over the limit of {MOST_CHARACTERS:,} characters; split it"

_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]|\u2029")
# spaCy's memory follows the length of a piece, so a long paragraph is cut, after a stop if it can.
_PIECE = re.compile(r"(.{1,5000}$|.{1,5000}[a-z\d][.?!]\"?(?= [A-Z\"])|.{1,5000}(?= )|.{5000}) ?")
_ATTACHED = re.compile(r"[,.;:?!)%]|n't|'[a-z]{1,2}")
_CLITICS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "n't": "not"}
_BATCH = 64


class Parser:
    """``model`` is an English pipeline's name or folder. It is loaded when it is first needed."""

    def __init__(self, model: str) -> None:
        self.model = model

    @cached_property
    def nlp(self) -> Any:
        spacy = require("spacy", extra="text")
        try:
            nlp = spacy.load(self.model, exclude=["lemmatizer", "attribute_ruler"])
        except OSError:
            raise EvtorchError(
                f"spaCy has no model {self.model!r}; run: python -m spacy download {self.model}"
            ) from None
        if nlp.lang != "en" or not {"tagger", "parser"} <= set(nlp.pipe_names):
            raise EvtorchError(f"{self.model} is not an English pipeline with a tagger and parser")
        return nlp

    def analyse(self, sources: Sequence[str | Document]) -> list[Dependencies]:
        """Parse raw texts, or documents with their own tokens and sentences, in one batch."""
        pieces = (
            (piece, number)
            for number, source in enumerate(sources)
            for piece in (_pieces(source) if isinstance(source, str) else self._given(source))
        )
        results = [Dependencies() for _ in sources]
        for doc, number in self.nlp.pipe(pieces, as_tuples=True, batch_size=_BATCH):
            results[number].extend(doc)
        return results

    def _given(self, document: Document) -> Iterator[Any]:
        from spacy.tokens import Doc

        for sentence in document.sentences:
            words = document.words[sentence.start : sentence.end]
            check_length(words)
            # A word that is only white space would lose its place.
            plain = [word.translate(PLAIN).strip() or "-" for word in words]
            # The models read spacing, and the full forms that their tokeniser gives to clitics.
            spaces = [not _ATTACHED.fullmatch(word) for word in plain[1:]] + [False]
            doc = Doc(
                self.nlp.vocab, plain, spaces, sent_starts=[not at for at in range(len(words))]
            )
            for at, word in enumerate(plain):
                if word in _CLITICS:
                    doc[at].norm_ = _CLITICS[word]
            yield doc

    def reparse(self, documents: Sequence[Document], raw: bool, cache: Cache) -> list[Document]:
        """Replace a corpus's trees and names. ``raw`` starts from the text, where there is one."""
        cache = cache.of_code(Path(__file__), Path(dependencies.__file__))
        model = [self.model, self.nlp.meta["version"], self.nlp.meta["performance"]]

        def parsed(document: Document) -> Document:
            source = document.surface.text if raw and document.surface else document
            key = source if isinstance(source, str) else (source.words, _ends(source))
            stored = cache.get(
                [model, key], lambda: {"parse": as_array(vars(self.analyse([source])[0]))}
            )
            return with_parse(document, source, Dependencies(**from_array(stored["parse"])))

        return list(map(parsed, tqdm(documents, "Parsing", unit="doc", disable=None, leave=False)))


def _ends(document: Document) -> list[int]:
    return [sentence.end for sentence in document.sentences]


def _pieces(text: str) -> Iterator[str]:
    """Paragraphs with single spaces, so that line ends and wrapping change nothing."""
    for paragraph in _BLANK_LINE.split(text.translate(PLAIN)):
        yield from _PIECE.findall(" ".join(paragraph.split()))


def check_size(text: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise EvtorchError(TOO_LONG)
