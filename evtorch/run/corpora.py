"""Which reader each ``data=`` setting uses."""

from collections.abc import Callable
from pathlib import Path

from evtorch.corpus import Corpus
from evtorch.corpus.conll2012 import SAMPLE, read_conll2012
from evtorch.corpus.download import data_home
from evtorch.corpus.gum import read_gum
from evtorch.errors import EvtorchError
from evtorch.resolver.settings import check_choice
from evtorch.run.settings import DataSettings


def _sample(data: DataSettings, with_test: bool) -> Corpus:
    return read_conll2012(SAMPLE, with_test, "gold")


def _gum(data: DataSettings, with_test: bool) -> Corpus:
    return read_gum(root_of(data), with_test, data.url)


def _conll2012(data: DataSettings, with_test: bool) -> Corpus:
    return read_conll2012(root_of(data), with_test, data.parses, data.sources)


READERS: dict[str, Callable[[DataSettings, bool], Corpus]] = {
    "sample": _sample,
    "gum": _gum,
    "conll2012": _conll2012,
    "ontonotes_paper": _conll2012,
}


def root_of(data: DataSettings) -> Path:
    return data_home() / data.name if data.root is None else Path(data.root).expanduser()


def read_corpus(data: DataSettings, with_test: bool) -> Corpus:
    check_choice("data.name", data.name, READERS)
    corpus = READERS[data.name](data, with_test)
    if not corpus.train:
        raise EvtorchError(f"{root_of(data)} has no training document with coreference")
    return corpus
