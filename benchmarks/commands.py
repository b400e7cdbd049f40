"""Time each command from start to exit, on a tiny input, a usual one and one ten times larger.

python benchmarks/commands.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from resolve import texts
from timing import header, row

from evtorch.corpus.conll2012 import SAMPLE
from evtorch.nominalization.formats import SAMPLE as CHINESE

SCALES = (1, 30, 300)


def seconds(folder: Path, *arguments: str) -> str:
    start = perf_counter()
    line = [sys.executable, "-m", "evtorch", *arguments]
    subprocess.run(line, cwd=folder, check=True, capture_output=True)
    return f"{perf_counter() - start:.1f}"


def write_inputs(folder: Path) -> None:
    story = min(SAMPLE.rglob("*_conll")).read_text("utf-8")
    for scale in SCALES:
        (folder / f"{scale}.txt").write_text(texts(1, 30 * scale)[0], "utf-8")
        (folder / f"{scale}.zh").write_text(CHINESE.read_text("utf-8") * scale, "utf-8")
        copies = (story.replace("document (", f"document ({at}") for at in range(scale))
        (folder / f"{scale}.conll").write_text("".join(copies), "utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        header("Command", "Seconds")
        for line in "--help", "train experiment=nominalization hydra.run.dir=zh", "report zh":
            row(f"`{line.partition(' hydra')[0]}`", seconds(folder, *line.split()))
        print()
        header("Command", "Unit", *(f"{scale} ×" for scale in SCALES))
        for line, unit in {
            "resolve N.txt": "30 words",
            "resolve N.txt --model paper": "30 words",
            "evaluate N.conll N.conll": "a story",
            "nominalize N.zh --model zh/model": "60 sentences",
        }.items():
            times = (seconds(folder, *line.replace("N", str(scale)).split()) for scale in SCALES)
            row(f"`{line}`", unit, *times)


if __name__ == "__main__":
    main()
