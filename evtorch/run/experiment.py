"""One run: read, prepare, and train and score each fold."""

import gc
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from time import perf_counter
from typing import Any

from omegaconf import DictConfig
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from evtorch import storage
from evtorch.evaluation import make_folds, shuffled
from evtorch.evaluation.results import FoldResult, summarise
from evtorch.kernels import Compute
from evtorch.resolver.model import Model
from evtorch.resolver.saving import save_model
from evtorch.resolver.semantic.prepared import prepare
from evtorch.resolver.semantic.training import SemanticTrainer
from evtorch.resolver.training import Trainer
from evtorch.resolver.training_set import Labelled
from evtorch.run.corpora import read_corpus, read_extras
from evtorch.run.fitting import LightningDriver, claim_device
from evtorch.run.folder import RunFolder
from evtorch.run.launch import decisive
from evtorch.run.scoring import score_document, score_table
from evtorch.run.settings import RunSettings
from evtorch.run.statistics import corpus_statistics

log = logging.getLogger(__name__)


def run(config: DictConfig, name: str, path: Path) -> float | None:
    """Fill the folder at ``path``, and give the F measured inside the training folds."""
    folder = RunFolder(path)
    try:
        settings = RunSettings.of(config)
        compute = Compute(claim_device(settings.trainer), settings.backend, settings.memory_mb)
        with logging_redirect_tqdm(), _rare_collections():
            metrics = Experiment(settings, compute, folder).run(name, decisive(config))
    except Exception as error:
        storage.write_bytes(folder.error, f"{error}\n".encode())
        raise
    log.info("%s\nResults are in %s", score_table(metrics), path)
    if settings.data.name == "sample":
        log.info(
            "The sample is small, model-written and model-labelled, so this score is no "
            "benchmark. For a real one, add data=gum."
        )
    return metrics["inner_f1"]


@dataclass
class Experiment:
    settings: RunSettings
    compute: Compute
    folder: RunFolder
    seconds: dict[str, float] = field(default_factory=dict)

    def run(self, name: str, decided_by: dict[str, Any]) -> dict[str, Any]:
        settings, protocol, design = self.settings, self.settings.eval, self.settings.design
        cache = storage.Cache(settings.cache_dir)
        with _timed(self.seconds, "read"):
            corpus = read_corpus(settings.data, protocol.name == "test", cache)
            sources = [corpus.train + corpus.test, *read_extras(settings, cache)]
        if protocol.name == "test":
            folds = [{document.group for document in corpus.test}]
        else:
            folds = make_folds((doc.group for doc in corpus.train), protocol.folds, settings.seed)

        with _timed(self.seconds, "prepare"):
            queue = [(source, each) for source, own in enumerate(sources) for each in own]
            documents = [
                Labelled(prepare(document, design, self.compute, cache), settings.seed, source)
                for source, document in tqdm(queue, "Preparing", disable=None, leave=False)
            ]
        gc.freeze()
        self.folder.begin(
            {
                "experiment": name,
                "settings": decided_by,
                "corpus_digest": storage.digest(
                    [[d.prepared.document.digest, d.prepared.document.chains] for d in documents]
                ),
                "code_digest": storage.code_digest(),
                "folds": [sorted(groups) for groups in folds],
                "corpus": corpus_statistics(documents[: len(sources[0])]),
            }
        )
        log.info(
            "%s on %s: %d documents, entities=%s",
            name,
            settings.data.name,
            len(sources[0]),
            settings.entities,
        )

        chosen = range(len(folds)) if protocol.fold is None else [protocol.fold]
        results = [self._fold(number, documents, folds[number]) for number in chosen]
        if settings.save_model and protocol.fold is None and not self.folder.model.exists():
            with _timed(self.seconds, "model"):
                tested = {document.group for document in corpus.test}
                training = [each for each in documents if each.group not in tested]
                save_model(self._train(training, "model")[0], self.folder.model)
        stages = Counter(self.seconds)
        for result in results:
            stages.update(result.seconds)
        condition = {
            "experiment": name,
            "data": settings.data.name,
            "eval": protocol.name,
            "entities": settings.entities,
        }
        metrics = {
            **condition,
            **summarise(results),
            "seconds": {stage: round(value, 3) for stage, value in stages.items()},
        }
        self.folder.finish(results, metrics)
        return metrics

    def _train(self, documents: list[Labelled], name: str) -> tuple[Model, float | None]:
        settings = self.settings
        order = shuffled((d.group for d in documents if not d.source), f"{settings.seed}:share")
        unused = set(order[ceil(round(len(order) * settings.train_share, 6)) :])
        driver = LightningDriver(settings.trainer, settings.logger, name, self.folder.checkpoints)
        kind = SemanticTrainer if settings.model.semantic else Trainer
        trainer = kind(settings.design, self.compute, driver, settings.seed)
        return trainer.train([each for each in documents if each.group not in unused])

    def _fold(self, number: int, documents: list[Labelled], held: set[str]) -> FoldResult:
        if (result := self.folder.finished(number)) is not None:
            log.info("Fold %d was already finished", number)
            return result
        seconds: dict[str, float] = {}
        with _timed(seconds, "train"):
            model, inner_f1 = self._train(
                [d for d in documents if d.group not in held], f"fold_{number}"
            )
        result = FoldResult(number, model.threshold, inner_f1, {}, [], [], [], seconds)
        with _timed(seconds, "score"):
            for each in documents:
                if each.group in held and not each.source:
                    score_document(model, each, result)
        if self.settings.eval.name == "test" and self.settings.save_model:
            save_model(model, self.folder.model)
        self.folder.save_fold(result)
        log.info(
            "Fold %d: F %.1f in %.1f s", number, result.counts.scores["f1"], sum(seconds.values())
        )
        return result


@contextmanager
def _timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = perf_counter()
    yield
    seconds[stage] = perf_counter() - start


@contextmanager
def _rare_collections() -> Iterator[None]:
    """A corpus is millions of long-lived objects, which the collector would visit over and over.

    So it runs seldom while they are made, and the run then freezes them.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000, 10, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
        # Trees are cyclic, so only this frees a job's corpus before a sweep's next job.
        gc.collect()
