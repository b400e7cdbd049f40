"""Rebuild the models in ``evtorch/models``: python scripts/build_models.py

Each is cross-validated and then trained on GUM from its raw text, with ECB+ beside it.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from evtorch import storage

ROOT = Path(__file__).parents[1]
MODELS = {"semantic": "twin_semantic", "paper": "twin_minexp"}
AS_USED = ["data.parser=en_core_web_md", "data.raw=true", "entities=predicted"]


def main() -> None:
    for name, experiment in MODELS.items():
        run = Path("outputs", f"shipped-{name}")
        settings = [f"experiment={experiment}", "data=gum", "extra=[ecbplus]", *AS_USED]
        line = [sys.executable, "train.py", *settings, f"hydra.run.dir={run.as_posix()}"]
        subprocess.run(line, cwd=ROOT, check=True)
        metrics = storage.read_json(ROOT / run / "metrics.json")
        with storage.replacing(ROOT / "evtorch" / "models" / name) as folder:
            shutil.copytree(ROOT / run / "model", folder)
            scores = {key: metrics[key] for key in metrics if key not in ("folds", "seconds")}
            storage.write_json(folder / "metrics.json", scores)


if __name__ == "__main__":
    main()
