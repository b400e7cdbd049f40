"""What every run does: read a corpus, then train and score each fold that is not yet finished."""

import gc
import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import ceil
from time import perf_counter
from typing import Any

from evtorch import storage
from evtorch.evaluation import shuffled
from evtorch.evaluation.results import FoldResult, summarise
from evtorch.kernels import Compute
from evtorch.resolver.training import Driver
from evtorch.run.folder import RunFolder
from evtorch.run.settings import CommonSettings
from evtorch.svm import DualSolver

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded:
    """A corpus as its run sees it. Folds and ``tested``, the test sets, are sets of groups."""

    folds: list[set[str]]
    tested: set[str]
    digest: str
    statistics: dict[str, Any]
    condition: dict[str, str]


@dataclass
class Experiment(ABC):
    settings: CommonSettings
    compute: Compute
    folder: RunFolder
    seconds: dict[str, float] = field(default_factory=dict)

    @abstractmethod
    def load(self) -> Loaded: ...

    @abstractmethod
    def train(self, held: set[str], driver: Driver) -> tuple[Any, float, float | None]:
        """A model that has not seen ``held``, its threshold, and its F inside its training set."""

    @abstractmethod
    def score(self, model: Any, held: set[str], result: FoldResult) -> None: ...

    @abstractmethod
    def save(self, model: Any) -> None: ...

    def run(self, name: str, decided_by: dict[str, Any]) -> dict[str, Any]:
        settings, protocol, loaded = self.settings, self.settings.eval, self.load()
        # The corpus lasts as long as the run, so the collector need not look at it again.
        gc.freeze()
        self.folder.begin(
            {
                "experiment": name,
                "settings": decided_by,
                "corpus_digest": loaded.digest,
                "code_digest": storage.code_digest(),
                "folds": [sorted(groups) for groups in loaded.folds],
                "corpus": loaded.statistics,
            }
        )
        condition = {"data": settings.data.name, "eval": protocol.name, **loaded.condition}
        log.info("%s: %s", name, ", ".join(map("=".join, condition.items())))

        chosen = range(len(loaded.folds)) if protocol.fold is None else [protocol.fold]
        results = [self._fold(number, loaded.folds[number]) for number in chosen]
        if settings.save_model and protocol.fold is None and not self.folder.model.exists():
            with timed(self.seconds, "model"):
                self.save(self.train(loaded.tested, self._driver("model"))[0])
        stages = Counter(self.seconds)
        for result in results:
            stages.update(result.seconds)
        seconds = {stage: round(value, 3) for stage, value in stages.items()}
        metrics = {"experiment": name, **condition, **summarise(results), "seconds": seconds}
        self.folder.finish(results, metrics)
        return metrics

    def left_out(self, groups: Iterable[str], held: set[str]) -> set[str]:
        """The held groups, and those beyond ``train_share`` of the rest."""
        order = shuffled(set(groups) - held, f"{self.settings.seed}:share")
        return held | set(order[ceil(round(len(order) * self.settings.train_share, 6)) :])

    def _driver(self, name: str) -> Driver:
        def drive(solver: DualSolver, fit: str) -> None:
            # Lightning takes seconds to load, and the rules and the counting models never fit.
            from evtorch.run.fitting import LightningDriver

            settings, checkpoints = self.settings, self.folder.checkpoints
            LightningDriver(settings.trainer, settings.logger, name, checkpoints)(solver, fit)

        return drive

    def _fold(self, number: int, held: set[str]) -> FoldResult:
        if (result := self.folder.finished(number)) is not None:
            log.info("Fold %d was already finished", number)
            return result
        seconds: dict[str, float] = {}
        with timed(seconds, "train"):
            model, threshold, inner_f1 = self.train(held, self._driver(f"fold_{number}"))
        result = FoldResult(number, threshold, inner_f1, {}, [], [], [], seconds)
        with timed(seconds, "score"):
            self.score(model, held, result)
        if self.settings.eval.name == "test" and self.settings.save_model:
            self.save(model)
        self.folder.save_fold(result)
        f1 = result.counts.scores["f1"]
        log.info("Fold %d: F %.1f in %.1f s", number, f1, sum(seconds.values()))
        return result


@contextmanager
def timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = perf_counter()
    yield
    seconds[stage] = perf_counter() - start
