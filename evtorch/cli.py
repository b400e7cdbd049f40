"""The ``evtorch`` command. Each subcommand imports what it needs, so that help is instant."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from evtorch import __version__
from evtorch.errors import EvtorchError

STUDY = ("table6", "table7", "table8", "table9", "figure2")


def main() -> None:
    if sys.argv[1:2] == ["train"]:
        from evtorch.run import launch

        sys.argv[:2] = ["evtorch train"]
        return launch.main()
    arguments = _parser().parse_args()
    try:
        arguments.command(arguments)
    except (EvtorchError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("evtorch", description="Links event noun phrases to verbs.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("train", help="train and evaluate; the same program as train.py")

    study = commands.add_parser("study", help="run every sweep of the paper, then the report")
    study.add_argument("folder", type=Path, help="where the runs go; finished ones are kept")
    study.add_argument("overrides", nargs="*", help="as for train, such as data=gum")
    study.set_defaults(command=_study, out=None)

    report = commands.add_parser("report", help="turn finished runs into tables and a page")
    report.add_argument("folder", type=Path, help="searched for runs, at any depth")
    report.add_argument("--out", type=Path, help="default: FOLDER/report")
    report.set_defaults(command=_report)

    download = commands.add_parser("download", help="fetch a corpus ahead of an offline run")
    download.add_argument("corpus", nargs="?", choices=["gum"], default="gum")
    download.add_argument("--root", type=Path, help="default: where data=gum looks")
    download.add_argument("--url", help="a mirror to use")
    download.add_argument("--skip-test", action="store_true", help="leave out the test sets")
    download.set_defaults(command=_download)
    return parser


def _study(arguments: argparse.Namespace) -> None:
    if "=" in arguments.folder.name and not arguments.folder.is_dir():
        raise EvtorchError(
            f"name a folder before the settings: evtorch study DIR {arguments.folder}"
        )
    folder = json.dumps(arguments.folder.as_posix(), ensure_ascii=False).replace("${", r"\${")
    train = [sys.executable, "-m", "evtorch", "train", f"hydra.sweep.dir={folder}"]
    failed = []
    for sweep in STUDY:
        if subprocess.run([*train, f"sweep={sweep}", *arguments.overrides]).returncode:
            # If nothing has worked so far, the fault is in the settings or the corpus.
            if not any(arguments.folder.glob("*/metrics.json")):
                sys.exit(1)
            failed.append(sweep)
    _report(arguments)
    if failed:
        raise EvtorchError(f"some runs of {', '.join(failed)} failed; the report names them")


def _report(arguments: argparse.Namespace) -> None:
    from evtorch.report import write_report

    out = arguments.out or arguments.folder / "report"
    for problem in write_report(arguments.folder, out):
        print(problem)
    print(f"The report is {out / 'report.html'}")


def _download(arguments: argparse.Namespace) -> None:
    from omegaconf import OmegaConf

    from evtorch.corpus.download import data_home
    from evtorch.corpus.gum import fetch_gum
    from evtorch.run.launch import CONF

    root = arguments.root or data_home() / arguments.corpus
    url = arguments.url or OmegaConf.load(CONF / "data" / "gum.yaml").url
    documents, _ = fetch_gum(root, not arguments.skip_test, url, "ontogum")
    print(f"{len(documents)} documents are in {root}")
