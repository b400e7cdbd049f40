"""Timing and printing, shared by the benchmarks."""

from collections.abc import Callable
from statistics import median
from time import perf_counter
from typing import TypeVar

import torch

Result = TypeVar("Result")


def timed(work: Callable[[], Result], repeats: int) -> tuple[float, Result]:
    """The median seconds of some runs, after one that pays for imports and compilation."""
    result, seconds = work(), []
    for _ in range(repeats):
        _wait()
        start = perf_counter()
        result = work()
        _wait()
        seconds.append(perf_counter() - start)
    return median(seconds), result


def _wait() -> None:
    if torch.cuda.is_available():
        torch.cuda.synchronize()


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    row("---", *["--:"] * (len(cells) - 1))
