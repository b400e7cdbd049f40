"""Timing and printing, shared by the benchmarks."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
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


def command_seconds(folder: Path, arguments: str) -> str:
    """``evtorch`` with some arguments, from start to exit."""
    start, line = perf_counter(), [sys.executable, "-m", "evtorch", *arguments.split()]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"evtorch {arguments} failed:\n{done.stderr}")
    return f"{perf_counter() - start:.1f}"


def _wait() -> None:
    if torch.cuda.is_available():
        torch.cuda.synchronize()


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    row("---", *["--:"] * (len(cells) - 1))
