"""Time each public call on a tiny input, a usual one and one ten times larger.

python benchmarks/calls.py [--seed 7]
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import spacy
import workloads
from timing import header, row, timed

import evtorch
from evtorch import FlatKernel, KernelSVM, PreferenceKernel, TreeKernel

EXAMPLES, WORDS = (10, 1000, 10_000), (30, 1000, 10_000)
Calls = Iterator[tuple[str, Callable[[], object]]]


def library(count: int, seed: int, file: Path) -> Calls:
    trees, labels = workloads.sentences(count, seed)
    vectors = np.random.default_rng(seed).normal(size=(count, 50))
    examples, pairs = (
        list(zip(trees, vectors, strict=True)),
        list(zip(trees, trees[::-1], strict=True)),
    )
    svm = KernelSVM(TreeKernel() + FlatKernel("rbf", gamma=0.02))
    yield "`TreeKernel()(X)`", lambda: TreeKernel()(trees)
    yield '`TreeKernel(fragments="st")(X)`', lambda: TreeKernel(fragments="st")(trees)
    yield '`FlatKernel("rbf")(X)`', lambda: FlatKernel("rbf", gamma=0.02)(vectors)
    yield "`PreferenceKernel(TreeKernel())(X)`", lambda: PreferenceKernel(TreeKernel())(pairs)
    yield "`KernelSVM.fit`, tree + RBF", lambda: svm.fit(examples, labels)
    yield "`KernelSVM.predict`", lambda: svm.predict(examples)
    yield "`write_svmlight_tk`", lambda: evtorch.write_svmlight_tk(file, examples, labels)
    yield "`read_svmlight_tk`", lambda: evtorch.read_svmlight_tk(file)


def resolving(sizes: tuple[int, ...], seed: int) -> dict[int, Calls]:
    paper, semantic, nlp = evtorch.load("paper"), evtorch.load(), spacy.load("en_core_web_md")
    nlp.add_pipe("evtorch", config={"model": "paper"})

    def calls(size: int) -> Calls:
        text = workloads.texts(seed + 1, size)[seed]
        short, result = workloads.texts(size // 30, 30), paper.resolve(text, -0.5)
        yield "`resolve`, `paper`", lambda: paper.resolve(text)
        yield "The same with `explain`", lambda: paper.resolve(text, explain=True)
        yield "`pipe` of 30-word texts, `paper`", lambda: list(paper.pipe(short))
        yield "The spaCy component, `paper`", lambda: nlp(text)._.event_links
        yield "`resolve`, `semantic`", lambda: semantic.resolve(text)
        yield "`pipe` of 30-word texts, `semantic`", lambda: list(semantic.pipe(short))
        yield "`to_json` and the HTML view", lambda: (result.to_json(), result._repr_html_())

    return {size: calls(size) for size in sizes}


def table(unit: str, by_size: dict[int, Calls]) -> None:
    header("Seconds", *(f"{size:,} {unit}" for size in by_size))
    columns = [{name: timed(work, 1)[0] for name, work in own} for own in by_size.values()]
    for name in columns[0]:
        row(name, *(f"{column[name]:.3f}" for column in columns))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7, choices=range(10), help="picks the inputs")
    seed = parser.parse_args().seed
    with tempfile.TemporaryDirectory() as folder:
        table("examples", {size: library(size, seed, Path(folder, "x.dat")) for size in EXAMPLES})
    table("words", resolving(WORDS, seed))


if __name__ == "__main__":
    main()
