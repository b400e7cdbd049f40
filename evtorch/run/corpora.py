"""Which reader each ``data=`` setting uses."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from evtorch.corpus import Corpus, Document
from evtorch.corpus.conll2012 import SAMPLE, read_conll2012
from evtorch.corpus.corefud import read_corefud
from evtorch.corpus.download import default_root
from evtorch.corpus.ecbplus import read_ecbplus
from evtorch.corpus.gum import read_gum
from evtorch.errors import EvtorchError, check_choice
from evtorch.run.launch import data_config
from evtorch.run.settings import DataSettings, RunSettings
from evtorch.storage import Cache
from evtorch.text.parser import Parser

# From a corpus's settings, and whether its test sets are wanted, to its documents.
READERS: dict[str, Callable[[DataSettings, bool], Corpus]] = {
    "sample": lambda data, test: read_conll2012(SAMPLE, test, "gold"),
    "gum": lambda data, test: read_gum(root_of(data), test, data.url),
    "gum_own": lambda data, test: read_gum(root_of(data), test, data.url, "own"),
    "ecbplus": lambda data, test: read_ecbplus(root_of(data), test, data.url),
    "corefud": lambda data, test: read_corefud(root_of(data), test),
    "conll2012": lambda data, test: read_conll2012(root_of(data), test, data.parses, data.sources),
}
READERS["ontonotes_paper"] = READERS["conll2012"]


def root_of(data: DataSettings) -> Path:
    return default_root(data.name) if data.root is None else Path(data.root).expanduser()


def read_corpus(data: DataSettings, with_test: bool, cache: Cache) -> Corpus:
    check_choice("data.name", data.name, READERS)
    corpus = READERS[data.name](data, with_test)
    if not corpus.train:
        raise EvtorchError(f"{root_of(data)} has no training document with coreference")
    if data.parser is None:
        return corpus
    parsed = Parser(data.parser).reparse(corpus.train + corpus.test, data.raw, cache)
    parsed = list(map(corpus.once_parsed, parsed))
    return Corpus(parsed[: len(corpus.train)], parsed[len(corpus.train) :])


def read_extras(settings: RunSettings, cache: Cache) -> Iterator[list[Document]]:
    """The training documents of each further corpus."""
    main = settings.data
    for name in settings.extra:
        values: Any = OmegaConf.to_container(data_config(name), throw_on_missing=True)
        data = DataSettings(**values)
        if default_root(name) == default_root(main.name):
            data.root, data.url, data.parser, data.raw = main.root, main.url, main.parser, main.raw
        yield read_corpus(data, False, cache).train
