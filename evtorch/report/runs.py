"""Finds the runs under a folder, and joins the folds that ran as separate jobs."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from evtorch import storage
from evtorch.errors import EvtorchError, read_text
from evtorch.evaluation.results import FORMAT_VERSION, FoldResult, summarise


class Role(NamedTuple):
    """What the paper varies."""

    kind: str
    flat: bool
    tree: str
    without: tuple[str, ...] = ()
    share: float = 1.0


_ROLE_KEYS = ("model.kind", "model.flat", "model.tree", "model.bias", "without", "train_share")


@dataclass(eq=False)
class System:
    """The folds that share their settings, corpus and code."""

    experiment: str
    settings: dict[str, Any]
    corpus: dict[str, Any]
    fold_count: int
    by_number: dict[int, FoldResult] = field(default_factory=dict)
    label: str = ""

    @property
    def folds(self) -> list[FoldResult]:
        return [self.by_number[number] for number in sorted(self.by_number)]

    @cached_property
    def metrics(self) -> dict[str, Any]:
        return summarise(self.folds)

    @property
    def is_in_paper(self) -> bool:
        """Whether it is one of Chen, Su and Tan's models, or a rule."""
        return "model.tree" in self.settings and "model.semantic.encoder" not in self.settings

    @property
    def role(self) -> Role:
        get = self.settings.__getitem__
        off = {key[9:] for key in self.settings if key.startswith("features.") and not get(key)}
        without = tuple(sorted(off | {get("without")} - {None}))
        flat = get("model.flat") != "none"
        return Role(get("model.kind"), flat, get("model.tree"), without, get("train_share"))

    @cached_property
    def condition(self) -> str:
        """Everything else, which the rows of one of the paper's tables must share."""
        items = self.settings.items()
        return repr([item for item in items if not item[0].startswith(("features.", *_ROLE_KEYS))])


def find_systems(folder: Path) -> tuple[list[System], list[str]]:
    """The systems that have all their folds, and a line about each run that falls short."""
    if not folder.is_dir():
        raise EvtorchError(f"{folder} is not a folder")
    marks = [*folder.rglob("run.json"), *folder.rglob("error.txt"), *folder.rglob(".hydra")]
    paths = {mark.parent for mark in marks if "superseded" not in mark.relative_to(folder).parts}
    if not paths:
        raise EvtorchError(f"there is no run under {folder}")
    systems: dict[str, System] = {}
    problems = []
    for path in sorted(paths):
        name = path.relative_to(folder).as_posix()
        if (path / "error.txt").exists():
            problems.append(f"Failed: {name}: {read_text(path / 'error.txt').strip()}")
        elif not (path / "metrics.json").exists():
            problems.append(f"Unfinished: {name} is still running, or was stopped")
        try:
            if (path / "run.json").exists():
                _add_run(path, systems)
        except (EvtorchError, KeyError, TypeError) as error:
            problems.append(f"Unreadable: {name}: {error}")

    _label(list(systems.values()))
    complete = []
    for system in sorted(systems.values(), key=lambda system: system.label):
        if missing := sorted(set(range(system.fold_count)) - set(system.by_number)):
            problems.append(f"Left out: {system.label} lacks fold {', '.join(map(str, missing))}")
        else:
            complete.append(system)
    return complete, problems


def _add_run(path: Path, systems: dict[str, System]) -> None:
    run = storage.read_json(path / "run.json")
    if run["format_version"] > FORMAT_VERSION:
        raise EvtorchError("it was written by a newer evtorch")
    settings = {"corpus": run["corpus_digest"][:8], "code": run["code_digest"][:8]}
    settings |= _dotted(run["settings"])
    # Where the corpus lay does not matter, since its digest says what it held.
    for key in "eval.fold", "data.root", "data.url":
        settings.pop(key, None)
    new = System(run["experiment"], settings, run["corpus"], len(run["folds"]))
    system = systems.setdefault(storage.digest(settings), new)
    for file in path.glob("folds/[0-9]*.json"):
        fold = FoldResult(**storage.read_json(file))
        system.by_number[fold.fold] = fold


def _dotted(nested: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in sorted(nested.items()):
        flat |= (
            _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


def _label(systems: list[System]) -> None:
    """Name each by its experiment and the settings in which it is unusual."""
    for system in systems:
        alike = [other for other in systems if other.experiment == system.experiment]
        words = [system.experiment]
        for key, value in system.settings.items():
            if key.endswith(("without", "train_share")) or key.startswith("features."):
                unusual = value not in (None, True)
            else:
                peers = systems
                if key.startswith(("model.", "extra")):
                    varied = system.is_in_paper and key not in _ROLE_KEYS
                    peers = [each for each in systems if each.is_in_paper] if varied else alike
                counts = Counter(repr(other.settings.get(key, value)) for other in peers)
                unusual = 2 * counts[repr(value)] <= len(peers)
            words += [f"{key}={value}"] * unusual
        system.label = " ".join(words)


def main_condition(systems: list[System]) -> dict[Role, System]:
    """The largest set of systems that differ only in what the paper varies."""
    systems = [system for system in systems if system.is_in_paper]
    sets = [
        {
            other.role: other
            for other in systems
            if other.condition == system.condition
            and other.settings["model.flat"] in ("none", system.settings["model.flat"])
        }
        for system in systems
    ]
    return max(sets, key=len, default={})
