"""One document type, a reader per format, and downloads."""

from evtorch.corpus.document import Corpus, Document, Head, Span, Surface
from evtorch.corpus.syntax import Node

__all__ = ["Corpus", "Document", "Head", "Node", "Span", "Surface"]
