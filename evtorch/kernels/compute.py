"""Where and how the arithmetic runs."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

import numpy as np
import torch

from evtorch.errors import EvtorchError, check_choice

BACKENDS = ("auto", "torch", "numba")


@dataclass(frozen=True)
class Compute:
    """A device, a back end and a memory budget. Results depend on them only by rounding.

    Attributes:
        device: ``"cpu"`` or a CUDA device.
        backend: ``"torch"`` runs anywhere. ``"numba"`` swaps in compiled inner loops on the CPU,
            and ``"auto"`` takes them when it can.
        memory_mb: The most that work arrays and stored kernel values may take. The inputs and a
            matrix that the caller asks for are not counted.
    """

    device: torch.device | str = "cpu"
    backend: str = "auto"
    memory_mb: float = 1024

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise EvtorchError(f"backend must be one of {BACKENDS}, not {self.backend!r}")
        if not self.memory_mb > 0:
            raise EvtorchError(f"memory_mb must be positive, not {self.memory_mb!r}")
        if str(self.device).startswith("mps"):
            raise EvtorchError("the kernels need float64, which 'mps' lacks; use 'cpu'")
        gpus = [f"cuda:{at}" for at in range(torch.cuda.device_count())]
        check_choice("the device", str(self.device), ["cpu", *["cuda"] * bool(gpus), *gpus])
        if self.backend == "numba" and not (self.on_cpu and _has_numba()):
            raise EvtorchError("backend 'numba' needs numba and the CPU; use 'auto' or 'torch'")

    @property
    def on_cpu(self) -> bool:
        return torch.device(self.device).type == "cpu"

    @property
    def compiled(self) -> bool:
        """Whether numba runs the inner loops."""
        return self.backend != "torch" and self.on_cpu and _has_numba()

    def cells(self, share: float) -> int:
        """How many float64 values fit in a share of the budget."""
        return max(1, int(self.memory_mb * share * 2**20) // 8)

    @property
    def chunk(self) -> int:
        """Values per temporary array: few enough for a CPU's cache, or enough to fill a GPU."""
        return min(self.cells(1 / 32), 2**18 if self.on_cpu else 2**26)

    def empty(self, *shape: int) -> torch.Tensor:
        if self.on_cpu:
            # NumPy asks for huge pages, which makes first writes several times faster.
            return torch.from_numpy(np.empty(shape))
        return torch.empty(shape, dtype=torch.float64, device=self.device)


@cache
def _has_numba() -> bool:
    try:
        import_module("numba")
    except ImportError:
        return False
    return True
