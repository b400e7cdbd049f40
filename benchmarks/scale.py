"""Training time and peak memory as the training set grows, each in a new process.

python benchmarks/scale.py
"""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

from timing import header, row

from evtorch import FlatKernel, KernelSVM, TreeKernel, read_svmlight_tk, write_svmlight_tk

SIZES = {"singles": (10_000, 30_000, 100_000), "sentences": (5_000, 15_000, 50_000)}


def write(name: str, count: int, path: Path) -> None:
    import workloads

    write_svmlight_tk(path, *getattr(workloads, name)(count, 0))


def measure(name: str, path: Path) -> tuple[str, ...]:
    model = KernelSVM(TreeKernel() + FlatKernel() if name == "singles" else TreeKernel())
    # Leaves imports and compilation out of the time.
    model.fit([("(A b)", [1.0]), ("(A c)", [2.0])], [0, 1])
    start = perf_counter()
    model.fit(*read_svmlight_tk(path))
    seconds = perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"{len(model.support_):,}", f"{seconds:.1f}", f"{peak:.2f}"


def main() -> None:
    header("Examples", "Count", "Support vectors", "Seconds", "Peak memory, GB")
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with pool, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.dat")
        for name, counts in SIZES.items():
            for count in counts:
                pool.submit(write, name, count, path).result()
                row(name, f"{count:,}", *pool.submit(measure, name, path).result())


if __name__ == "__main__":
    main()
