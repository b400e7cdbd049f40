"""The benchmarks' inputs, all made from GUM's train and development documents."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from hydra import compose, initialize_config_dir

from evtorch.corpus import Document
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.kernels import Compute, Examples
from evtorch.resolver.prepared import Prepared
from evtorch.resolver.training_set import Labelled, TrainingSet
from evtorch.run.corpora import read_corpus, root_of
from evtorch.run.launch import CONF
from evtorch.run.settings import RunSettings
from evtorch.storage import Cache
from evtorch.trees import parse_text, to_brackets

_WORD = re.compile(r"\(([^ ()]+) ([^ ()]+)\)")


def settings(*overrides: str) -> RunSettings:
    with initialize_config_dir(str(CONF), version_base="1.3"):
        return RunSettings.of(compose("config", ["data=gum", "~logger", *overrides]))


@cache
def documents() -> list[Document]:
    return read_corpus(settings().data, False, Cache(None)).train


def texts(count: int, size: int) -> list[str]:
    """Successive stretches of GUM's raw text, of ``size`` words each."""
    whole = "\n\n".join(each.surface.text for each in documents() if each.surface)
    words = whole.split(" ")
    return [" ".join(words[at * size : (at + 1) * size]) for at in range(count)]


@cache
def labelled(*overrides: str) -> list[Labelled]:
    design = settings(*overrides).design
    return [Labelled(Prepared(each, design, Compute(), Cache(None)), 0) for each in documents()]


@cache
def _treebank() -> list[tuple[str, bool]]:
    root, spoken = (
        root_of(settings().data),
        ("conversation", "court", "interview", "podcast", "speech", "vlog"),
    )
    return [
        (tree, document.name.split("_")[1] in spoken)
        for document in documents()
        for tree in to_brackets(
            parse_text(Path(root, f"const/{document.name}.ptb").read_text("utf-8"))[0]
        )
    ]


def sentences(count: int, seed: int) -> tuple[list[str], np.ndarray]:
    """Parse trees, labelled by whether their genre is spoken.

    Past GUM's 11,799, trees recur with 30% of their words swapped for others of the same tag, so
    that they share far less than copies would.
    """
    random, treebank = np.random.default_rng(seed), _treebank()
    chosen = np.resize(random.permutation(len(treebank)), count)
    trees = [treebank[number][0] for number in chosen]
    words = defaultdict(list)
    for tree, _ in treebank if count > len(treebank) else ():
        for tag, word in _WORD.findall(tree):
            words[tag].append(word)

    def swap(match: re.Match[str]) -> str:
        others = words[match[1]]
        other = others[random.integers(len(others))]
        return f"({match[1]} {other})" if random.random() < 0.3 else match[0]

    trees[len(treebank) :] = [_WORD.sub(swap, tree) for tree in trees[len(treebank) :]]
    return trees, np.array([1 if treebank[number][1] else -1 for number in chosen])


def twins(count: int, seed: int) -> tuple[Examples, np.ndarray]:
    """Pairs of an antecedent and a rival, in random order, with Min-Expansion trees."""
    # The window is widened until GUM's few links give enough pairs.
    data = TrainingSet(
        labelled(f"model.window={max(5, count // 600)}", "model.null_candidate=false")
    )
    random = np.random.default_rng(seed)
    pairs = data.twins[random.choice(len(data.twins), count, replace=False)]
    labels = random.choice([1, -1], count)
    first, second = (data.examples[side] for side in np.where(labels > 0, pairs.T, pairs.T[::-1]))
    return Examples(first.trees + second.trees, first.vectors + second.vectors), labels


def singles(count: int, seed: int) -> tuple[Examples, np.ndarray]:
    """Random pairs within five sentences, with Min-Expansion trees.

    GUM has too few links to make a large problem hard, so the label is instead whether the verb
    is in the past tense and comes first, with a tenth of the labels flipped.
    """
    random, corpus = np.random.default_rng(seed), labelled()
    near = [
        np.argwhere(d.prepared.allowed & (abs(d.prepared.mentions.sentence_gap) <= 5))
        for d in corpus
    ]
    counts = random.multivariate_hypergeometric(list(map(len, near)), count)
    chosen = [random.permutation(cells)[:some] for cells, some in zip(near, counts, strict=True)]
    examples = as_examples([each.prepared for each in corpus], chosen, FixedPairs([]))
    past = [
        0 <= tree.find("VBD-CAND") < tree.find("NP-ANA") for tree in examples.trees[0].brackets()
    ]
    return examples, np.where(past ^ (random.random(count) < 0.1), 1, -1)


def as_examples(corpus: list[Prepared], cells: list[np.ndarray], known: FixedPairs) -> Examples:
    """Some (anaphor, verb) pairs of each document, each with a whole tree of its own."""
    trees, vectors = [], []
    for prepared, pairs in zip(corpus, cells, strict=True):
        if len(pairs):
            trees += prepared.trees(list(map(tuple, pairs.tolist())))
            vectors.append(prepared.vectors(pairs.tolist(), known, training=False))
    return Examples.of(list(zip(trees, np.vstack(vectors), strict=True)))
