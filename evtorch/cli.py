"""The ``evtorch`` command's arguments. The work is in ``commands``, so that help is instant."""

import argparse
import os
import sys
from pathlib import Path

from evtorch import __version__, commands
from evtorch.errors import EvtorchError, check_encoding


def main() -> None:
    if sys.argv[1:2] == ["train"]:
        from evtorch.run import launch

        sys.argv[:2] = ["evtorch train"]
        return launch.main()
    arguments = vars(_parser().parse_args())
    try:
        check_encoding(arguments.get("encoding", "utf-8"))
        arguments.pop("command")(**arguments)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (EvtorchError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("evtorch", description="Links event noun phrases to verbs.")
    parser.add_argument("--version", action="version", version=__version__)
    add = parser.add_subparsers(required=True, metavar="COMMAND").add_parser

    resolve = add("resolve", help="find the event links in text or parsed files")
    resolve.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    resolve.add_argument(
        "--format",
        dest="form",
        choices=["text", "jsonl", "html", "conll2012", "conllu"],
        default="text",
    )
    resolve.add_argument("--model", default="semantic", help="semantic, paper, or a model/ folder")
    resolve.add_argument("--threshold", type=float, default=0.0, help="above 0 for more precision")
    resolve.add_argument("--explain", action="store_true", help="add runners-up and reasons")
    resolve.add_argument("--parser", default="en_core_web_md", help="a spaCy model")
    resolve.add_argument("--device", default="auto", help="cpu, cuda or auto")
    resolve.add_argument(
        "--input",
        dest="kind",
        choices=["text", "trees", "conll2012", "conllu"],
        help="default: by each file's name",
    )
    resolve.set_defaults(command=commands.resolve)

    evaluate = add("evaluate", help="score a system's CoNLL-2012 or CorefUD output on event links")
    evaluate.add_argument("key", type=Path, help="the gold file or folder")
    evaluate.add_argument("response", type=Path, help="the system's")
    evaluate.set_defaults(command=commands.evaluate)

    nominalize = add("nominalize", help="mark the nominalised verbs in tagged Chinese text")
    nominalize.add_argument("file", type=Path, help="word(TAG) or word/tag, as the model's corpus")
    nominalize.add_argument("--model", type=Path, required=True, help="a run's model/ folder")
    nominalize.set_defaults(command=commands.nominalize)

    add("train", help="train and evaluate; the same program as train.py")

    study = add("study", help="run every sweep of the paper, then the report")
    study.add_argument("folder", type=Path, help="where the runs go; finished ones are kept")
    study.add_argument("overrides", nargs="*", help="as for train, such as data=gum")
    study.set_defaults(command=commands.study)

    report = add("report", help="turn finished runs into tables and a page")
    report.add_argument("folder", type=Path, help="searched for runs, at any depth")
    report.add_argument("--out", type=Path, help="default: FOLDER/report")
    report.set_defaults(command=commands.report)

    download = add("download", help="fetch a corpus ahead of an offline run")
    download.add_argument("corpus", nargs="?", choices=["gum", "gum_own", "ecbplus"], default="gum")
    download.add_argument("--root", type=Path, help="default: where data=CORPUS looks")
    download.add_argument("--url", help="a mirror to use")
    download.add_argument("--skip-test", action="store_true", help="leave out the test sets")
    download.set_defaults(command=commands.download)

    for reader in resolve, nominalize:
        reader.add_argument("--encoding", default="utf-8", help="of the input")
        reader.add_argument("--out", type=Path, help="a file to write; default: standard output")
    return parser
