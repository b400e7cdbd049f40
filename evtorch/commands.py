"""What each subcommand does. Each imports what it needs when it is called."""

import json
import subprocess
import sys
from collections.abc import Iterable
from io import TextIOWrapper
from pathlib import Path
from typing import cast

from evtorch.errors import EvtorchError

STUDY = ("table6", "table7", "table8", "table9", "figure2")


def resolve(
    paths: list[Path],
    form: str,
    model: str,
    threshold: float,
    explain: bool,
    parser: str,
    device: str,
    kind: str | None,
    encoding: str,
    out: Path | None,
) -> None:
    from evtorch.resolve.files import FileReader, find_files
    from evtorch.resolve.formats import FORMATS
    from evtorch.resolve.pipeline import load

    files, reader = find_files(paths), FileReader(kind, encoding)
    _spare(files, out)
    resolver = load(model, parser, device)
    if form != "text" or out:
        print(f"Model: {resolver.name}", file=sys.stderr)
    resolutions = resolver.stream(reader.sources(files), threshold, explain, reader.report)
    _write(FORMATS[form](resolutions), out)
    if reader.failures:
        raise EvtorchError(f"{reader.failures} input(s) could not be resolved")


def nominalize(file: Path, model: Path, encoding: str, out: Path | None) -> None:
    from evtorch.nominalization.detector import Detector

    _spare([file], out)
    _write((f"{line}\n" for line in Detector.load(model).mark(file, encoding)), out)


def _spare(inputs: list[Path], out: Path | None) -> None:
    if out and out.resolve() in map(Path.resolve, inputs):
        raise EvtorchError(f"--out would overwrite the input {out}")


def _write(pieces: Iterable[str], out: Path | None) -> None:
    """Stream UTF-8 to standard output, or to a file that appears when it is whole."""
    from evtorch.storage import replacing

    if out is None:
        cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="replace", newline="")
        for piece in pieces:
            print(piece, end="", flush=True)
    elif out.exists() and not out.is_file():
        raise EvtorchError(f"--out must name a file, and {out} is something else")
    else:
        with replacing(out) as scratch, scratch.open("wb") as file:
            file.writelines(piece.encode(errors="replace") for piece in pieces)


def evaluate(key: Path, response: Path) -> None:
    from evtorch.resolve.evaluate import evaluate

    print(json.dumps(evaluate(key, response), indent=2))


def study(folder: Path, overrides: list[str]) -> None:
    if "=" in folder.name and not folder.is_dir():
        raise EvtorchError(f"name a folder before the settings: evtorch study DIR {folder}")
    quoted = json.dumps(folder.as_posix(), ensure_ascii=False).replace("${", r"\${")
    train = [sys.executable, "-m", "evtorch", "train", f"hydra.sweep.dir={quoted}"]
    failed = []
    for sweep in STUDY:
        if subprocess.run([*train, f"sweep={sweep}", *overrides]).returncode:
            # If nothing has worked so far, the fault is in the settings or the corpus.
            if not any(folder.glob("*/metrics.json")):
                sys.exit(1)
            failed.append(sweep)
    report(folder, None)
    if failed:
        raise EvtorchError(f"some runs of {', '.join(failed)} failed; the report names them")


def report(folder: Path, out: Path | None) -> None:
    from evtorch.report import write_report

    out = out or folder / "report"
    for problem in write_report(folder, out):
        print(problem)
    print(f"The report is {out / 'report.html'}")


def download(corpus: str, root: Path | None, url: str | None, skip_test: bool) -> None:
    from evtorch.corpus.download import default_root
    from evtorch.corpus.ecbplus import fetch_ecbplus
    from evtorch.corpus.gum import fetch_gum
    from evtorch.run.launch import data_config

    root, url = root or default_root(corpus), url or data_config(corpus).url
    if corpus == "ecbplus":
        count = len(fetch_ecbplus(root, not skip_test, url))
    else:
        layer = "own" if corpus == "gum_own" else "ontogum"
        count = len(fetch_gum(root, not skip_test, url, layer)[0])
    print(f"{count} documents are in {root}")
