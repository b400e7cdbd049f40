"""A kernel SVM trained in the dual. ``svm.module`` has the Lightning module that drives it."""

from evtorch.svm.estimator import KernelSVM
from evtorch.svm.solver import DualSolver

__all__ = ["DualSolver", "KernelSVM"]
