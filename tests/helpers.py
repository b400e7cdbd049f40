"""Small documents, settings and runs for the tests."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from hydra import compose, initialize_config_dir

from evtorch.corpus import Document
from evtorch.corpus.syntax import build_sentence
from evtorch.corpus.writers import as_conll2012
from evtorch.kernels import Compute
from evtorch.resolver.semantic.prepared import prepare
from evtorch.resolver.training_set import Labelled
from evtorch.run.job import run
from evtorch.run.launch import CONF
from evtorch.run.settings import RunSettings
from evtorch.storage import Cache
from evtorch.trees import parse_text

ROOT = Path(__file__).parents[1]
# A closed port on this machine, so that no test can download from anywhere else.
NOWHERE = "http://127.0.0.1:9"
QUICK = ("eval.folds=3", "model.inner_folds=2")


def document(text, chains=(), names=None, name="doc"):
    trees, _ = parse_text(text)
    words, sentences = [], []
    for number in range(len(trees)):
        root, own = build_sentence(trees.nodes(number), len(words))
        words += own
        sentences.append(root)
    return Document(name, name, words, sentences, list(chains), names)


def config(*overrides):
    with initialize_config_dir(str(CONF), version_base="1.3"):
        return compose("config", ["~logger", "trainer.accelerator=cpu", *overrides])


def design(*overrides):
    return RunSettings.of(config(*overrides)).design


def labelled(documents, plan, compute=None):
    return [
        Labelled(prepare(each, plan, compute or Compute(), Cache(None)), 0) for each in documents
    ]


def solve(solver, name):
    while not solver.converged:
        solver.step()


def run_here(folder, *overrides, name="twin_minexp"):
    """A run in this process. Gives its metrics and links."""
    run(config(f"experiment={name}", *overrides), name, folder)
    return results(folder)


def results(folder):
    lines = (folder / "links.jsonl").read_text(encoding="utf-8").splitlines()
    return json.loads((folder / "metrics.json").read_text()), list(map(json.loads, lines))


def command(*arguments, cwd, before=""):
    """The arguments for ``train.py`` in a new process, after the statements ``before``."""
    start = (
        f"{before}\nimport runpy; runpy.run_path({str(ROOT / 'train.py')!r}, run_name='__main__')"
    )
    return {"args": [sys.executable, "-c", start, *arguments], "cwd": cwd, "text": True}


def train(*arguments, cwd, before=""):
    return subprocess.run(**command(*arguments, cwd=cwd, before=before), capture_output=True)


def evtorch(*arguments, cwd):
    line = [sys.executable, "-m", "evtorch", *map(str, arguments)]
    return subprocess.run(line, cwd=cwd, text=True, capture_output=True)


def as_conll(doc, name=None, part=0, arguments=0):
    """A document in the CoNLL-2012 form, with some empty argument columns."""
    name = name or doc.name
    text = as_conll2012(replace(doc, name=f"{name}#{part}", group=name))
    return re.sub(r"(?m)^([^#\n].*)( \S+)$", rf"\1{' *' * arguments}\2", text)


def outline(doc):
    """What two readings of a document must agree on."""
    nodes = [(n.label, n.start, n.end, n.head) for root in doc.sentences for n in root.walk()]
    return doc.words, nodes, sorted(filter(None, doc.chains))
