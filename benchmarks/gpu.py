"""Check and time everything on a GPU: the CUDA tests, the engine, and the main job.

    python benchmarks/gpu.py

With ``--device cpu`` it does the same work through the torch back end on the CPU.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
import workloads
from timing import header, row, timed

from evtorch import FlatKernel, KernelSVM, PreferenceKernel, TreeKernel
from evtorch.kernels import Examples

ROOT = Path(__file__).parents[1]


def gram(device: str) -> None:
    trees = Examples.of(workloads.sentences(11_799, 0)[0])
    kernel = TreeKernel().to(device, backend="torch", memory_mb=16_384)
    encoded = kernel.encode(trees)
    seconds, matrix = timed(lambda: kernel.matrix(encoded), 5)
    error = (matrix[:500].cpu() - TreeKernel()(trees[:500], trees)).abs().max()
    row("Gram matrix of 11,799 sentences, after encoding", f"{seconds:.3f}", f"{error:.0e}")


def twins(device: str) -> None:
    X, y = workloads.twins(30_000, 0)
    on_cpu, on_device = (
        KernelSVM(PreferenceKernel(TreeKernel() + FlatKernel()), bias=False) for _ in range(2)
    )
    on_device.kernel.to(device, backend="torch", memory_mb=16_384)
    seconds, _ = timed(lambda: on_device.fit(X, y), 3)
    error = np.abs(on_device.decision_function(X) - on_cpu.fit(X, y).decision_function(X)).max()
    row("Train twin, 30,000 pairs", f"{seconds:.2f}", f"{error:.0e}")


def main_job(device: str) -> None:
    seconds, links = [], []
    for overrides in (
        [f"trainer.accelerator={device}", "backend=torch"],
        ["trainer.accelerator=cpu"],
    ):
        with tempfile.TemporaryDirectory() as folder:
            line = [
                sys.executable,
                str(ROOT / "train.py"),
                "data=gum",
                "eval.fold=0",
                "cache_dir=null",
            ]
            subprocess.run(
                [*line, "hydra.run.dir=.", *overrides],
                cwd=folder,
                check=True,
                stdout=subprocess.DEVNULL,
            )
            seconds.append(
                sum(json.loads(Path(folder, "metrics.json").read_text())["seconds"].values())
            )
            found = map(json.loads, Path(folder, "links.jsonl").read_text("utf-8").splitlines())
            links.append({(link["doc"], link["head"], link["verb"]) for link in found})
    row("One fold of twin_minexp on GUM", f"{seconds[0]:.1f}", f"{len(links[0] ^ links[1])} links")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    device = parser.parse_args().device
    if device == "cuda":
        if not torch.cuda.is_available():
            raise SystemExit("torch sees no GPU")
        print(torch.cuda.get_device_name(), "with torch", torch.__version__, flush=True)
        subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "-k", "cuda or gpu"], cwd=ROOT, check=True
        )
    header("Work", "Seconds", "Difference from the CPU")
    for work in gram, twins, main_job:
        work(device)


if __name__ == "__main__":
    main()
