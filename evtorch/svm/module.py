"""The Lightning module that drives the dual solver."""

from typing import Any

from pytorch_lightning import LightningModule

from evtorch.svm.solver import DualSolver


class SVMModule(LightningModule):
    """A training step solves one working set, and training stops when the solver converges."""

    def __init__(self, solver: DualSolver) -> None:
        super().__init__()
        self.solver = solver
        self.automatic_optimization = False

    def configure_optimizers(self) -> DualSolver:
        return self.solver

    def train_dataloader(self) -> range:
        """The solver picks its own examples, so a batch is only a step's number."""
        return range(self.trainer.max_steps)

    def training_step(self, batch: Any) -> None:
        optimizer: Any = self.optimizers()
        optimizer.step()
        if self.loggers:
            self.log_dict(self.solver.progress(), batch_size=1)
        self.trainer.should_stop = self.solver.converged

    def on_train_end(self) -> None:
        self.solver.warn_unless_converged()
