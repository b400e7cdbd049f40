"""Event noun phrase resolution, and the tree-kernel SVM underneath it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evtorch.errors import EvtorchError

if TYPE_CHECKING:
    from evtorch.kernels import (
        FlatKernel,
        PreferenceKernel,
        TreeKernel,
        read_svmlight_tk,
        write_svmlight_tk,
    )
    from evtorch.svm import KernelSVM

__version__ = "0.1.0"
__all__ = [
    "EvtorchError",
    "FlatKernel",
    "KernelSVM",
    "PreferenceKernel",
    "TreeKernel",
    "read_svmlight_tk",
    "write_svmlight_tk",
]


def __getattr__(name: str) -> Any:
    # Loading on first use keeps ``import evtorch`` from loading torch.
    if name not in __all__:
        raise AttributeError(f"module 'evtorch' has no attribute {name!r}")
    return getattr(import_module("evtorch.svm" if name == "KernelSVM" else "evtorch.kernels"), name)
