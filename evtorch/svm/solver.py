"""The SVM dual, solved by working-set decomposition.

With labels y = ±1 and coefficients β = y·α, the dual is

    maximise yᵀβ - ½ βᵀKβ,  with 0 ≤ y·β ≤ cost, and Σβ = 0 if there is a bias.

Its gradient, y - Kβ, is called the residual.
"""

import warnings
from importlib import import_module
from math import inf, isqrt
from typing import Any

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from evtorch.errors import EvtorchError
from evtorch.kernels import Compute, Gram
from evtorch.kernels.ragged import pick

MAX_STEPS = 100_000


class DualSolver(torch.optim.Optimizer):
    """One step optimises the coefficients that most violate the optimality conditions.

    Args:
        gram: The training set's kernel.
        labels: ``[examples]`` ±1, as float64 on the kernel's device.
        costs: ``[examples]`` each example's C.
        bias: Whether the decision function has an intercept.
        tol: The largest violation that counts as converged, measured as LIBSVM does.
    """

    def __init__(
        self, gram: Gram, labels: Tensor, costs: Tensor, bias: bool, tol: float, compute: Compute
    ) -> None:
        if not ((costs > 0) & costs.isfinite()).all():
            raise EvtorchError("C and the class weights must be finite and above 0")
        if not tol > 0:
            raise EvtorchError(f"tol must be above 0, not {tol!r}")
        self.coef = torch.zeros_like(labels)
        super().__init__([self.coef], {})
        self.gram, self.labels, self.costs, self.bias, self.tol = gram, labels, costs, bias, tol
        self.lower, self.upper = (labels * costs).clamp(max=0), (labels * costs).clamp(min=0)
        self.inner = import_module(f"evtorch.svm.inner_{'numba' if compute.compiled else 'torch'}")
        # A working set has up to four times this many, and its block must fit in the budget.
        # Its block costs size² and its update size · examples, so it grows with the examples.
        wanted = 256 if gram.stored else min(512, 2 * isqrt(len(labels)))
        wanted = wanted if compute.on_cpu else 512
        self.size = max(8, min(wanted, int(compute.cells(1 / 32) ** 0.5) // 4))
        self.residual = labels.clone()
        self.recent = labels.new_zeros(0, dtype=torch.long)
        self.steps = 0
        self._measure()

    @property
    def converged(self) -> bool:
        return self.violation <= self.tol

    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        if closure is not None:
            closure()
        index = self._working_set()
        old, lower, upper = (pick(each, index) for each in (self.coef, self.lower, self.upper))
        residual = pick(self.residual, index) - self.middle
        # Solving a block much further than the whole has come is wasted.
        tol = max(self.violation / 10, self.tol / 4)
        new = self.inner.solve(
            self.gram.block(index), residual, old, lower, upper, self.bias, tol, self.steps
        )
        moved = (new != old).nonzero().squeeze(1)
        if len(moved):
            self.residual -= self.gram.times(pick(index, moved), pick(new - old, moved))
        self.coef.index_copy_(0, index, new)
        self.steps += 1
        self._measure()

    def _measure(self) -> None:
        """How much raising or lowering each coefficient would gain."""
        self.rise = self.residual.masked_fill(self.coef >= self.upper, -inf)
        self.fall = self.residual.neg().masked_fill_(self.coef <= self.lower, -inf)
        rise, fall = torch.stack([self.rise.max(), self.fall.max()]).tolist()
        self.violation = max(0.0, rise + fall) if self.bias else 2 * max(0.0, rise, fall)
        self.middle = (rise - fall) / 2 if self.bias else 0.0

    def _working_set(self) -> Tensor:
        """The worst violators, with free coefficients beside them to stop zigzagging."""
        free = self._free()
        kept, room = free.nonzero().squeeze(1), self.size
        if len(kept) > 3 * self.size:
            kept = self.recent[pick(free, self.recent)][: self.size]
            room = 2 * self.size - len(kept)
        if self.bias:
            gains = torch.stack([self.rise - self.middle, self.fall + self.middle])
        else:
            gains = torch.maximum(self.rise, self.fall).unsqueeze(0)
        count = min(len(self.coef), room // len(gains))
        best, fresh = gains.index_fill_(1, kept, -inf).topk(count)
        # A coefficient that is pressed hard against its bound would only make the block larger.
        self.recent = fresh.T[-2 * self.violation < best.T]
        return torch.cat([kept, self.recent]).unique()

    def _free(self) -> Tensor:
        return (self.coef > self.lower) & (self.coef < self.upper)

    @property
    def intercept(self) -> float:
        """The mean residual of the free coefficients, or the middle of its feasible range."""
        free = self._free()
        return float(self.residual[free].mean()) if self.bias and free.any() else self.middle

    def progress(self) -> dict[str, float]:
        dual = self.coef @ (self.labels + self.residual) / 2
        hinge = (self.labels * (self.residual - self.middle)).clamp_(min=0) @ self.costs
        primal = self.coef @ (self.labels - self.residual) / 2 + hinge
        values = torch.stack([dual, primal - dual, self.coef.count_nonzero()]).tolist()
        names = ("dual_objective", "duality_gap", "support_vectors", "violation")
        return dict(zip(names, [*values, self.violation], strict=True))

    def snapshot(self) -> dict[str, np.ndarray]:
        """All that is needed to carry on exactly as if there had been no break."""
        state = {"coef": self.coef, "residual": self.residual, "recent": self.recent}
        return {"steps": np.array([self.steps])} | {
            name: tensor.numpy(force=True).copy() for name, tensor in state.items()
        }

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self.coef.copy_(torch.tensor(state["coef"]))
        self.residual.copy_(torch.tensor(state["residual"]))
        self.recent = torch.tensor(state["recent"], device=self.coef.device)
        self.steps = int(state["steps"][0])
        self._measure()

    def warn_unless_converged(self) -> None:
        if not self.converged:
            warnings.warn(
                f"the solver stopped after {self.steps} steps with a violation of "
                f"{self.violation:.3g}, above tol={self.tol}; raise max_steps or tol, lower C, "
                "or normalise the kernel",
                ConvergenceWarning,
                stacklevel=3,
            )
