"""A working set's subproblem in whole-vector operations, with no host synchronisation.

A torch call per coordinate would be far too slow. Douglas-Rachford splitting instead alternates
a linear solve, factored once, with clamping to the box, and moves every coefficient at once.
"""

import torch
from torch import Tensor

_ROUNDS = 50
_RELAXATION = 0.85
# Shares of the mean diagonal. No one value suits every problem, so steps take them in turn.
_DAMPING = (0.3, 0.03, 0.003)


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
    """Better values for ``coef``, ``[size]``. The work is fixed, so ``tol`` is not used."""
    low, high = lower - coef, upper - coef
    project = _project_balanced if bias else torch.clamp
    move = project(
        _split(block, residual, low, high, bias, _DAMPING[turn % len(_DAMPING)]), low, high
    )

    # The splitting need not ascend. A line search and a gradient step make sure that we do.
    pull = block @ move
    best = (residual @ move / (move @ pull).clamp(min=1e-300)).clamp(0, 1)
    length = torch.where(best > 0.6, 1, best)
    steepest = block.abs().sum(1).max().clamp(min=1e-12)
    move = project(length * move + (residual - length * pull) / steepest, low, high)
    # Landing exactly on a bound is what tells a bounded coefficient from a free one.
    return torch.where(move <= low, lower, torch.where(move >= high, upper, coef + move))


def _split(
    block: Tensor, residual: Tensor, low: Tensor, high: Tensor, bias: bool, share: float
) -> Tensor:
    """A point whose projection on the box nearly solves the subproblem."""
    damping = share * block.diagonal().mean().clamp(min=1e-12)
    system = block / damping
    system.diagonal().add_(1)
    inverse = torch.linalg.inv_ex(system).inverse
    if bias:
        sums = inverse.sum(1)
        inverse.addr_(sums, sums / sums.sum(), alpha=-1)
    point = residual / damping
    offset = inverse @ point
    for _ in range(_ROUNDS):
        inside = point.clamp(low, high)
        solved = torch.addmv(offset, inverse, point.lerp(inside, 2))
        point.add_(solved.sub_(inside), alpha=2 * _RELAXATION)
    return point


def _project_balanced(point: Tensor, low: Tensor, high: Tensor) -> Tensor:
    """The nearest point of the box whose entries sum to zero: ``clamp(point + shift)``."""
    # The sum is piecewise linear in the shift, with a knot where an entry leaves or meets a bound.
    knots, order = torch.cat([low - point, high - point]).sort(stable=True)
    slopes = torch.where(order < len(point), 1, -1).cumsum(0)[:-1]
    sums = low.sum() + (knots.diff() * slopes).cumsum(0)
    piece = (sums < 0).sum().clamp(max=len(sums) - 1).view(1)
    shift = knots[piece + 1] - sums[piece] / slopes[piece].clamp(min=1)
    return (point + shift).clamp(low, high)
