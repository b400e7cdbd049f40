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
    from evtorch.resolve.pipeline import load
    from evtorch.svm import KernelSVM

__version__ = "0.1.0"
__all__ = [
    "EvtorchError",
    "FlatKernel",
    "KernelSVM",
    "PreferenceKernel",
    "TreeKernel",
    "load",
    "read_svmlight_tk",
    "write_svmlight_tk",
]
_HOMES = {"KernelSVM": "svm", "load": "resolve.pipeline"}


def __getattr__(name: str) -> Any:
    # Loading on first use keeps ``import evtorch`` from loading torch.
    if name not in __all__:
        raise AttributeError(f"module 'evtorch' has no attribute {name!r}")
    return getattr(import_module(f"evtorch.{_HOMES.get(name, 'kernels')}"), name)
