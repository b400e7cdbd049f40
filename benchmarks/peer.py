"""Time evtorch beside SVM-light-TK 1.5 on the same files, and check that their answers agree.

    python benchmarks/peer.py FOLDER_WITH_svm_learn_AND_svm_classify

The peer's time is its process's. Ours runs from reading the file to the answer.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np
import workloads
from timing import header, row, timed

from evtorch import (
    FlatKernel,
    KernelSVM,
    PreferenceKernel,
    TreeKernel,
    read_svmlight_tk,
    write_svmlight_tk,
)
from evtorch.evaluation import make_folds
from evtorch.kernels import Compute, Examples, Kernel
from evtorch.resolver.model import Model
from evtorch.resolver.prepared import Prepared
from evtorch.resolver.training import Trainer
from evtorch.storage import Cache
from evtorch.svm import DualSolver
from evtorch.trees import to_brackets

TREES = ["-t", "5", "-C", "T"]
COMPOSITE = ["-t", "5", "-C", "+", "-S", "0"]
TWINS = ["-t", "12", "-S", "0", "-b", "0"]


@dataclass
class Bench:
    programs: Path
    folder: Path
    seed: int
    repeats: int

    def write(self, name: str, examples: object, labels: np.ndarray) -> Path:
        write_svmlight_tk(self.folder / name, examples, labels)
        return self.folder / name

    def peer(self, program: str, *arguments: str) -> float:
        start = perf_counter()
        line = [str(self.programs / program), "-v", "0", *arguments]
        subprocess.run(line, cwd=self.folder, check=True, capture_output=True)
        return perf_counter() - start

    def learn(self, options: list[str], data: Path) -> float:
        return self.peer("svm_learn", "-m", "1000", "-c", "1", *options, data.name, "model")

    def classify(self, data: Path) -> tuple[float, np.ndarray]:
        return self.peer("svm_classify", data.name, "model", "scores"), np.loadtxt(
            self.folder / "scores"
        )

    def set_model(self, options: list[str], support: Examples, weights: np.ndarray) -> None:
        """Give the peer support vectors of our choosing, under a header that it wrote itself."""
        self.learn(options, self.write("two", support[:2], np.array([1, -1])))
        lines = (self.folder / "model").read_text("utf-8").splitlines()
        (count,) = (at for at, line in enumerate(lines) if "number of support vectors" in line)
        head = [*lines[:count], f"{len(weights) + 1} # support vectors plus 1", "0 # threshold b\n"]
        body = self.write("support", support, weights).read_text("utf-8")
        (self.folder / "model").write_text("\n".join(head) + body, "utf-8")

    def compare(
        self,
        name: str,
        peer: float,
        work: Callable[[str], np.ndarray],
        theirs: np.ndarray,
        tolerance: float,
    ) -> None:
        seconds, ours = timed(lambda: work("auto"), self.repeats)
        torch_seconds, again = timed(lambda: work("torch"), self.repeats)
        error = max(abs(each - theirs).max() for each in (ours, again))
        row(
            name,
            f"{peer:.1f}",
            f"{seconds:.2f}",
            f"{peer / seconds:.0f}",
            f"{torch_seconds:.2f}",
            f"{torch_seconds / seconds:.1f}",
            f"{error:.0e}",
        )
        if not error <= tolerance:
            raise SystemExit(f"the answers differ by more than {tolerance}")


def gram(bench: Bench) -> None:
    """The peer has no Gram command. Scoring n trees against n support vectors is the same work.

    It fills all n² cells and we mirror half, so it is charged half its time.
    """
    trees, labels = workloads.sentences(5000, bench.seed)
    data, weights = bench.write("trees", trees, labels), np.linspace(-1, 1, len(trees)) / 100
    bench.set_model(TREES, Examples.of(trees), weights)
    seconds, theirs = bench.classify(data)

    def work(backend: str) -> np.ndarray:
        return TreeKernel().to(backend=backend)(read_svmlight_tk(data)[0]).numpy() @ weights

    bench.compare("Gram matrix, 5,000 sentences", seconds / 2, work, theirs, 1e-5)


def train(
    bench: Bench, name: str, options: list[str], kernel: Kernel, data: Path, test: Path
) -> dict[str, KernelSVM]:
    seconds, models = bench.learn(options, data), {}
    # A few scores stand for the model, so that checking it costs next to nothing.
    probe, labels = (each[:20] for each in read_svmlight_tk(test))
    theirs = bench.classify(bench.write("probe", probe, labels))[1]

    def work(backend: str) -> np.ndarray:
        model = KernelSVM(kernel.to(backend=backend), bias=options is not TWINS)
        models[backend] = model.fit(*read_svmlight_tk(data))
        return model.decision_function(probe)

    # Both stop at a tolerance of 1e-3, each at its own distance from the optimum.
    bench.compare(name, seconds, work, theirs, 2e-2)
    return models


def sentences(bench: Bench) -> None:
    trees, labels = workloads.sentences(7000, bench.seed)
    data, test = (
        bench.write("train", trees[:5000], labels[:5000]),
        bench.write("test", trees[5000:], labels[5000:]),
    )
    models = train(bench, "Train, 5,000 sentences", TREES, TreeKernel(), data, test)
    seconds, theirs = bench.classify(test)

    def work(backend: str) -> np.ndarray:
        return models[backend].decision_function(read_svmlight_tk(test)[0])

    bench.compare("Score 2,000 sentences", seconds, work, theirs, 2e-2)


def twins(bench: Bench) -> None:
    data = bench.write("twins", *workloads.twins(10_000, bench.seed))
    kernel = PreferenceKernel(TreeKernel() + FlatKernel())
    train(bench, "Train twin, 10,000 Min-Expansion pairs", TWINS, kernel, data, data)


def fold(bench: Bench) -> None:
    """The peer's time is scaled up from a sample of the pairs, and features cost it nothing."""

    def solve(solver: DualSolver, name: str) -> None:
        while not solver.converged:
            solver.step()

    corpus, design = workloads.labelled(), workloads.settings().design
    held = make_folds((each.group for each in corpus), 10, bench.seed)[0]
    model = Trainer(design, Compute(), solve, 0).fit([d for d in corpus if d.group not in held], "")
    tested, support = [each.prepared for each in corpus if each.group in held], model.support
    assert support is not None
    random = np.random.default_rng(bench.seed)
    cells = [random.permutation(np.argwhere(each.allowed))[:200] for each in tested]
    sample = workloads.as_examples(tested, cells, support.fixed_pairs)
    trees = np.array(to_brackets(support.trees), object)[support.tree_index]
    bench.set_model(
        COMPOSITE, Examples.of(list(zip(trees, support.vectors, strict=True))), support.coef
    )
    seconds, theirs = bench.classify(bench.write("sample", sample, np.ones(len(sample))))
    seconds -= bench.classify(bench.write("one", sample[:1], np.ones(1)))[0]
    pairs = sum(int(each.allowed.sum()) for each in tested)

    def work(backend: str) -> np.ndarray:
        compute = Compute(backend=backend)
        fresh = Model(design, support, compute=compute)
        scores = (
            fresh.scores(Prepared(each.document, design, compute, Cache(None))) for each in tested
        )
        return np.concatenate(
            [each[tuple(some.T)] for each, some in zip(scores, cells, strict=True)]
        )

    bench.compare(
        f"Score a GUM fold's {pairs:,} pairs", seconds * pairs / len(sample), work, theirs, 1e-4
    )


def floor(bench: Bench) -> None:
    """The Gram matrix's input and output alone."""
    data = bench.write("trees", *workloads.sentences(5000, bench.seed))
    reading = timed(lambda: read_svmlight_tk(data), bench.repeats)[0]
    writing = timed(lambda: Compute().empty(5000, 5000).fill_(1), bench.repeats)[0]
    print(f"\nParsing 5,000 sentences takes {reading:.2f} s, and writing 5,000² {writing:.2f} s.")


def main() -> None:
    works = {work.__name__: work for work in (gram, sentences, twins, fold, floor)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path)
    parser.add_argument("--only", nargs="+", choices=works, default=list(works))
    parser.add_argument("--seed", type=int, default=0, help="which sentences and pairs are drawn")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    header(
        "Work",
        "Peer, s",
        "evtorch, s",
        "Times faster",
        "`torch`, s",
        "`torch` / best",
        "Largest difference",
    )
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.programs.resolve(), Path(folder), arguments.seed, arguments.repeats)
        for name in arguments.only:
            works[name](bench)


if __name__ == "__main__":
    main()
