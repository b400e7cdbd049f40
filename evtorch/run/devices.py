"""A job's share of the machine."""

from multiprocessing import current_process

import joblib
import torch

from evtorch.errors import EvtorchError
from evtorch.run.settings import TrainerSettings


def claim_device(settings: TrainerSettings) -> torch.device:
    """Take some of the cores, and one of the GPUs in turn."""
    if settings.jobs > 1:
        torch.set_num_threads(max(1, joblib.cpu_count() // settings.jobs))
    if settings.accelerator != "cpu" and torch.cuda.is_available():
        # A pool numbers its workers in their names.
        worker = int("".join(filter(str.isdigit, current_process().name)) or 0)
        return torch.device("cuda", worker % torch.cuda.device_count())
    if settings.accelerator in ("gpu", "cuda"):
        raise EvtorchError(f"trainer.accelerator={settings.accelerator}, but torch sees no GPU")
    return torch.device("cpu")
