"""A working set's subproblem by coordinate steps, compiled for the CPU."""

from typing import Any

import numpy as np
from numba import njit
from torch import Tensor

# Equal examples leave a direction with no curvature; the step then runs to a bound.
_FLAT = 1e-12
_SWEEPS = 500
_compiled: Any = njit(cache=True, nogil=True, fastmath={"contract"})


def solve(
    block: Tensor,
    residual: Tensor,
    coef: Tensor,
    lower: Tensor,
    upper: Tensor,
    bias: bool,
    tol: float,
    turn: int,
) -> Tensor:
    """Better values for ``coef``, ``[size]``, whose violation within the block is about ``tol``."""
    coef = coef.clone()
    arrays = (block.contiguous(), residual.clone(), coef, lower, upper)
    if bias:
        _by_pairs(*(array.numpy() for array in arrays), tol)
    else:
        _by_coordinates(*(array.numpy() for array in arrays), tol, turn)
    return coef


@_compiled
def _by_coordinates(
    block: Any, residual: Any, coef: Any, lower: Any, upper: Any, tol: float, seed: int
) -> None:
    # A fixed order is very slow when examples are alike. This generator is numba's, not NumPy's.
    np.random.seed(seed)
    order = np.arange(len(coef))
    for _ in range(_SWEEPS):
        settled = True
        np.random.shuffle(order)
        for at in order:
            if 4 * abs(residual[at]) <= tol:
                continue
            target = coef[at] + residual[at] / max(block[at, at], _FLAT)
            target = min(max(target, lower[at]), upper[at])
            step = target - coef[at]
            if step != 0:
                settled &= 2 * abs(residual[at]) <= tol
                coef[at] = target
                for other in range(len(coef)):
                    residual[other] -= step * block[at, other]
        if settled:
            return


@_compiled
def _by_pairs(block: Any, residual: Any, coef: Any, lower: Any, upper: Any, tol: float) -> None:
    """Sequential minimal optimisation, with the partner chosen by its second-order gain."""
    diagonal = np.diag(block).copy()
    for _ in range(_SWEEPS * len(coef) // 10):
        up, highest = -1, -np.inf
        for at in range(len(coef)):
            if residual[at] > highest and coef[at] < upper[at]:
                up, highest = at, residual[at]
        down, best, violation, step = -1, 0.0, 0.0, 0.0
        for at in range(len(coef)):
            slope = max(highest - residual[at], 0.0) * (coef[at] > lower[at])
            curvature = max(diagonal[up] + diagonal[at] - 2 * block[up, at], _FLAT)
            violation = max(violation, slope)
            if slope * slope > best * curvature:
                down, best, step = at, slope * slope / curvature, slope / curvature
        if violation <= tol:
            return
        headroom, legroom = upper[up] - coef[up], coef[down] - lower[down]
        step = min(step, headroom, legroom)
        # Landing exactly on a bound is what tells a bounded coefficient from a free one.
        coef[up] = upper[up] if step == headroom else coef[up] + step
        coef[down] = lower[down] if step == legroom else coef[down] - step
        for at in range(len(coef)):
            residual[at] -= step * (block[up, at] - block[down, at])
