"""Tree, flat, sum and preference kernels. Nothing here knows about events."""

from evtorch.kernels.base import Gram, Kernel
from evtorch.kernels.compute import Compute
from evtorch.kernels.examples import Examples
from evtorch.kernels.flat import FlatKernel
from evtorch.kernels.preference import PreferenceKernel
from evtorch.kernels.svmlight import read_svmlight_tk, write_svmlight_tk
from evtorch.kernels.tree import TreeKernel

__all__ = [
    "Compute",
    "Examples",
    "FlatKernel",
    "Gram",
    "Kernel",
    "PreferenceKernel",
    "TreeKernel",
    "read_svmlight_tk",
    "write_svmlight_tk",
]
