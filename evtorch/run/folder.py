"""A run's folder. Each file appears whole, and ``metrics.json`` appears last."""

import json
import logging
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evtorch import storage
from evtorch.errors import EvtorchError
from evtorch.evaluation.results import FORMAT_VERSION, FoldResult

log = logging.getLogger(__name__)

_RESULTS = ("metrics.json", "links.jsonl", "model", "folds", "checkpoints", "logs", "run.json")
# Work is resumed only if all of these are as they were.
_IDENTITY = ("settings", "corpus_digest", "code_digest")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.model = path / "model"
        self.checkpoints = path / "checkpoints"
        self.error = path / "error.txt"

    def begin(self, description: dict[str, Any]) -> None:
        """Keep what this same run left here, and move any other run's results aside."""
        try:
            earlier = storage.read_json(self.path / "run.json")
        except (FileNotFoundError, EvtorchError):
            earlier = {}
        found = [name for name in _RESULTS if (self.path / name).exists()]
        changed = [key for key in _IDENTITY if earlier.get(key) != description[key]]
        if found and changed:
            aside = self.path / "superseded" / str(len(list(self.path.glob("superseded/*"))))
            aside.mkdir(parents=True, exist_ok=True)
            for name in found:
                (self.path / name).rename(aside / name)
            what = " and ".join(key.removesuffix("_digest") for key in changed)
            log.info("The %s changed, so the earlier results were moved to %s", what, aside)
        self.error.unlink(missing_ok=True)
        storage.remove_partial(self.path)
        storage.write_json(
            self.path / "run.json", {"format_version": FORMAT_VERSION, **description}
        )

    def finished(self, fold: int) -> FoldResult | None:
        try:
            return FoldResult(**storage.read_json(self._fold_path(fold)))
        except (FileNotFoundError, EvtorchError):
            return None

    def save_fold(self, result: FoldResult) -> None:
        storage.write_bytes(self._fold_path(result.fold), json.dumps(asdict(result)).encode())
        self.drop_checkpoints()

    def drop_checkpoints(self) -> None:
        shutil.rmtree(self.checkpoints, ignore_errors=True)

    def finish(self, folds: list[FoldResult], metrics: dict[str, Any]) -> None:
        links = sorted(
            (link for fold in folds for link in fold.links), key=lambda link: link["doc"]
        )
        lines = "".join(json.dumps(link, ensure_ascii=False) + "\n" for link in links)
        storage.write_bytes(self.path / "links.jsonl", lines.encode())
        storage.write_json(self.path / "metrics.json", metrics)
        self.drop_checkpoints()

    def _fold_path(self, fold: int) -> Path:
        return self.path / "folds" / f"{fold}.json"
