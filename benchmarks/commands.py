"""Time each command from start to exit, on a tiny input, a usual one and one ten times larger.

python benchmarks/commands.py
"""

import shutil
import tempfile
from pathlib import Path

from timing import command_seconds, header, row
from workloads import texts

from evtorch import storage
from evtorch.corpus.conll2012 import SAMPLE
from evtorch.nominalization.formats import SAMPLE as CHINESE

SCALES = (1, 30, 300)
# N is the scale. A run of the Chinese detector comes before the command that needs its model.
COMMANDS = {
    "resolve N.txt": "30 words",
    "resolve N.txt --model paper": "30 words",
    "evaluate N.conll N.conll": "A story",
    "train experiment=nominalization data=sinica_corpus data.root=N.zh hydra.run.dir=zhN": (
        "600 sentences"
    ),
    "nominalize N.zh --model zh1/model": "600 sentences",
    "report runsN": "A run",
}


def write_inputs(folder: Path) -> None:
    story = min(SAMPLE.rglob("*_conll")).read_text("utf-8")
    command_seconds(folder, "train save_model=false hydra.run.dir=run")
    run = storage.read_json(folder / "run/run.json")
    for scale in SCALES:
        (folder / f"{scale}.txt").write_text(texts(1, 30 * scale)[0], "utf-8")
        (folder / f"{scale}.zh").write_text(CHINESE.read_text("utf-8") * 10 * scale, "utf-8")
        copies = (story.replace("document (", f"document ({at}") for at in range(scale))
        (folder / f"{scale}.conll").write_text("".join(copies), "utf-8")
        for at in range(scale):
            copy = shutil.copytree(folder / "run", folder / f"runs{scale}" / str(at))
            run["settings"]["model"]["C"] = at + 1.0
            storage.write_json(copy / "run.json", run)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        header("`evtorch`", "Unit", *(f"{scale} ×" for scale in SCALES))
        row("`--help`", "", command_seconds(folder, "--help"), "", "")
        for line, unit in COMMANDS.items():
            times = (command_seconds(folder, line.replace("N", str(scale))) for scale in SCALES)
            row(f"`{line}`", unit, *times)


if __name__ == "__main__":
    main()
