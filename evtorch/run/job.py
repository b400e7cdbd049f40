"""One job: from Hydra's settings to the experiment that they name, and its table."""

import gc
import logging
from pathlib import Path
from typing import Any

from omegaconf import DictConfig
from tqdm.contrib.logging import logging_redirect_tqdm

from evtorch import storage
from evtorch.corpus.syntax import rare_collections
from evtorch.kernels import Compute
from evtorch.nominalization.detector import KINDS
from evtorch.run.devices import claim_device
from evtorch.run.events import EventExperiment
from evtorch.run.folder import RunFolder
from evtorch.run.launch import decisive
from evtorch.run.nominalization import NominalizationExperiment
from evtorch.run.settings import NominalizationSettings, RunSettings

log = logging.getLogger(__name__)


def run(config: DictConfig, name: str, path: Path) -> float | None:
    """Fill the folder at ``path``, and give the F measured inside the training folds."""
    folder, chinese = RunFolder(path), config.model.kind in KINDS
    try:
        settings: Any = (NominalizationSettings if chinese else RunSettings).of(config)
        compute = Compute(claim_device(settings.trainer), settings.backend, settings.memory_mb)
        kind = NominalizationExperiment if chinese else EventExperiment
        with logging_redirect_tqdm(), rare_collections():
            metrics = kind(settings, compute, folder).run(name, decisive(config))
    except Exception as error:
        storage.write_bytes(folder.error, f"{error}\n".encode())
        raise
    finally:
        gc.unfreeze()
        # Trees are cyclic, so only this frees a job's corpus before a sweep's next job.
        gc.collect()
    log.info("%s\nResults are in %s", _table(metrics), path)
    if settings.data.name == "sample":
        log.info(
            "The sample is small, model-written and model-labelled, so this score is no "
            "benchmark. For a real one, add data=%s.",
            "sinica" if chinese else "gum",
        )
    return metrics["inner_f1"]


def _table(metrics: dict[str, Any]) -> str:
    rows = [(str(fold["fold"]), fold) for fold in metrics["folds"]] + [("pooled", metrics)]
    rows += [("pronouns", metrics["pronouns"])] if "pronouns" in metrics else []
    lines = [f"\n{'fold':>8} {'gold':>6} {'found':>6} {'P':>6} {'R':>6} {'F':>6}"]
    for name, row in rows:
        scores = " ".join(f"{row[key]:6.1f}" for key in ("precision", "recall", "f1"))
        lines.append(f"{name:>8} {row['gold_links']:6} {row['predicted_links']:6} {scores}")
    return "\n".join([*lines, f"Mean F over folds: {metrics['f1_mean']:.1f}"])
