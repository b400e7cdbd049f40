"""Runs the solver under Lightning's trainer, with a logger and safetensors checkpoints."""

import logging
import signal
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

import pytorch_lightning as pl
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from lightning_fabric.plugins.environments import LightningEnvironment

from evtorch import storage
from evtorch.errors import EvtorchError
from evtorch.resolver.training import FINAL
from evtorch.run.settings import TrainerSettings
from evtorch.svm import DualSolver
from evtorch.svm.module import SVMModule

log = logging.getLogger(__name__)
# A run makes dozens of trainers, and each would describe the hardware.
logging.getLogger("pytorch_lightning.utilities.rank_zero").setLevel(logging.WARNING)
logging.getLogger("pytorch_lightning.accelerators.cuda").setLevel(logging.WARNING)


class Checkpoint(pl.Callback):
    """Saves the solver now and then, when it ends, and when the job is told to stop."""

    def __init__(self, solver: DualSolver, path: Path, seconds: float) -> None:
        self.solver, self.path, self.seconds, self.saved_at = solver, path, seconds, monotonic()

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        due = monotonic() - self.saved_at >= self.seconds
        if due or trainer.should_stop or trainer.received_sigterm:
            storage.write_checked(self.path, self.solver.snapshot())
            self.saved_at = monotonic()

    def resume(self) -> None:
        if (state := storage.read_checked(self.path)) is not None:
            self.solver.restore(state)
            log.info("Resuming %s from step %d", self.path.stem, self.solver.steps)


@dataclass(frozen=True)
class LightningDriver:
    """Drives the fits of one fold. Only the fit on its whole training set is logged."""

    settings: TrainerSettings
    logger: dict[str, Any] | None
    name: str
    checkpoints: Path

    def __call__(self, solver: DualSolver, fit: str) -> None:
        path = self.checkpoints / f"{self.name}_{fit}.safetensors"
        checkpoint = Checkpoint(solver, path, self.settings.checkpoint_seconds)
        checkpoint.resume()
        if solver.converged or solver.steps >= self.settings.max_steps:
            return
        self._fit(solver, checkpoint, logged=fit == FINAL)
        # A trainer is cyclic, and would keep the kernel matrix alive until the next collection.
        del solver.gram

    def _fit(self, solver: DualSolver, checkpoint: Checkpoint, logged: bool) -> None:
        device = solver.coef.device
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            trainer = pl.Trainer(
                accelerator=device.type,
                devices=1 if device.index is None else [device.index],
                max_epochs=1,
                max_steps=self.settings.max_steps - solver.steps,
                logger=self._logger() if self.logger and logged else False,
                log_every_n_steps=1,
                callbacks=[checkpoint],
                enable_checkpointing=False,
                enable_progress_bar=False,
                enable_model_summary=False,
                # A job is one process, even inside a SLURM allocation.
                plugins=[LightningEnvironment()],
            )
            with suppress(SystemExit):
                trainer.fit(SVMModule(solver))
        # Lightning would exit with 0, which a scheduler takes for success, or with 1 for Ctrl-C.
        if trainer.received_sigterm:
            raise SystemExit(128 + signal.SIGTERM)
        if trainer.interrupted:
            raise KeyboardInterrupt

    def _logger(self) -> Any:
        try:
            return instantiate(self.logger, name=self.name)
        except InstantiationException as error:
            raise EvtorchError(f"cannot start the logger: {error.__cause__ or error}") from None
