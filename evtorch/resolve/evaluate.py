"""Scores any system's coreference output on event links, by the protocol of a run."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from evtorch.corpus import Document, conll2012
from evtorch.corpus.conllu import read_conllu
from evtorch.corpus.corefud import as_document
from evtorch.errors import EvtorchError
from evtorch.evaluation import Counts
from evtorch.evaluation.results import describe
from evtorch.instances.gold import gold_links


def evaluate(key: Path, response: Path) -> dict[str, Any]:
    """Only the response's chains are used. Tags and heads come from the key, where it has them."""
    totals, missing = [Counts(), Counts()], 0
    for gold, system in _paired(_files(key), _files(response)):
        missing += system is None
        for pronouns in False, True:
            wanted = gold_links(gold, pronouns)
            found = gold_links(system, pronouns) if system else {}
            # A chain with several verbs is judged by the one nearest to the anaphor.
            nearest = {
                head: min(own, key=lambda v: (abs(v - head), v)) for head, own in found.items()
            }
            right = sum(verb in wanted.get(head, ()) for head, verb in nearest.items())
            totals[pronouns] += Counts(right, len(found), len(wanted))
    return {**describe(totals[0]), "pronouns": describe(totals[1]), "missing_documents": missing}


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := sorted(each for each in path.rglob("[!.]*conll*") if each.is_file()):
        return files
    raise EvtorchError(f"no CoNLL-2012 or CoNLL-U files under {path}")


def _paired(keys: list[Path], responses: list[Path]) -> Iterator[tuple[Document, Document | None]]:
    """Each document of the key, and the same with the response's chains."""
    if len(forms := {path.suffix == ".conllu" for path in keys + responses}) > 1:
        raise EvtorchError("the key and the response must both be *.conllu, or both CoNLL-2012")
    if forms.pop():
        key, response = (
            [(a.name, a) for p in own for a in read_conllu(p)] for own in (keys, responses)
        )
        answers = _by_name(response, key)
        for name, ours in key:
            if not all(word.upos + word.xpos != "__" for word in ours.words):
                raise EvtorchError(f"the key's {name} has no tags, so its verbs are unknown")
            if theirs := answers.get(name):
                _check_size(name, len(ours.words), len(theirs.words))
            yield as_document(ours), theirs and as_document(replace(ours, mentions=theirs.mentions))
    else:
        golds = [(each.name, each) for path in keys for each in conll2012.read_file(path)]
        chains = _by_name([item for p in responses for item in conll2012.read_chains(p)], golds)
        for name, gold in golds:
            if found := chains.get(name):
                _check_size(name, len(gold.words), found[0])
            yield gold, found and replace(gold, chains=found[1])


def _by_name(response: list[tuple[str, Any]], key: list[tuple[str, Any]]) -> dict[str, Any]:
    for side, named in ("key", key), ("response", response):
        if len(dict(named)) < len(named):
            raise EvtorchError(f"the {side} holds a document twice")
    if not key:
        raise EvtorchError("the key holds no document")
    for name in sorted(dict(response).keys() - dict(key).keys()):
        raise EvtorchError(f"the response's document {name} is not in the key")
    return dict(response)


def _check_size(name: str, ours: int, theirs: int) -> None:
    if ours != theirs:
        raise EvtorchError(f"{name} has {ours} tokens in the key and {theirs} in the response")
