"""The solver behind scikit-learn's estimator interface."""

from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import compute_sample_weight
from sklearn.utils.validation import check_is_fitted

from evtorch.errors import EvtorchError
from evtorch.kernels import Examples, Kernel
from evtorch.kernels.base import Scorer
from evtorch.svm.solver import MAX_STEPS, DualSolver


class KernelSVM(ClassifierMixin, BaseEstimator):
    """A two-class soft-margin SVM. It runs on its kernel's device and within its budget.

    Args:
        kernel: Any evtorch kernel.
        C: The cost of a margin violation.
        bias: Whether to learn an intercept. Use ``False`` with a ``PreferenceKernel``.
        tol: The largest violation of the optimality conditions, as in LIBSVM.
        class_weight: Multiplies C by class: a dict, or ``"balanced"``.
        max_steps: Working-set steps before giving up with a warning.

    Attributes:
        classes_: The two labels, sorted. A positive score means the second.
        support_: ``[support]`` positions in the training set.
        support_vectors_: Those examples.
        dual_coef_: ``[support]`` y·α.
        intercept_: The bias.
        n_iter_: Steps taken.
    """

    def __init__(
        self,
        kernel: Kernel,
        C: float = 1.0,
        bias: bool = True,
        tol: float = 1e-3,
        class_weight: dict[Any, float] | str | None = None,
        max_steps: int = MAX_STEPS,
    ) -> None:
        self.kernel, self.C, self.bias, self.tol = kernel, C, bias, tol
        self.class_weight, self.max_steps = class_weight, max_steps

    def fit(self, X: Any, y: Any) -> Self:
        examples = Examples.of(X)
        y = y.numpy(force=True) if isinstance(y, torch.Tensor) else np.asarray(y)
        if not len(examples):
            raise EvtorchError("the training set is empty")
        if y.shape != examples.shape:
            raise EvtorchError(f"{len(examples)} examples, but labels of shape {y.shape}")
        if y.dtype.kind == "f" and np.isnan(y).any():
            raise EvtorchError(f"the label of example {np.isnan(y).argmax()} is NaN")
        classes = np.unique(y)
        if len(classes) == 1:
            raise EvtorchError(f"training needs two classes, and got one class only: {classes[0]}")
        if len(classes) > 2:
            raise EvtorchError(
                f"training needs two classes, and got {len(classes)}; "
                "wrap the SVM in sklearn.multiclass.OneVsRestClassifier"
            )

        kernel = clone(self.kernel)
        labels = np.where(y == classes[1], 1.0, -1.0)
        costs = self.C * compute_sample_weight(self.class_weight, y)
        labels, costs = torch.tensor(np.stack([labels, costs]), device=kernel.compute.device)
        encoded = kernel.encode(examples)
        solver = DualSolver(
            kernel.gram(encoded), labels, costs, self.bias, self.tol, kernel.compute
        )
        while not solver.converged and solver.steps < self.max_steps:
            solver.step()
        solver.warn_unless_converged()

        support = solver.coef.nonzero().squeeze(1)
        self.classes_, self.kernel_, self.n_iter_ = classes, kernel, solver.steps
        self.support_ = support.numpy(force=True)
        self.support_vectors_ = examples[self.support_]
        self.dual_coef_ = solver.coef[support].numpy(force=True)
        self.intercept_ = solver.intercept
        self._score: Scorer | None = kernel.collapse(encoded[support], solver.coef[support])
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """``[examples]`` signed scores."""
        check_is_fitted(self)
        examples, kernel = Examples.of(X), self.kernel_
        if not len(examples):
            return np.zeros(0)
        if self._score is None:
            weights = torch.tensor(self.dual_coef_, device=kernel.compute.device)
            self._score = kernel.collapse(kernel.encode(self.support_vectors_), weights)
        return self._score(kernel.encode(examples)).numpy(force=True) + self.intercept_

    def predict(self, X: Any) -> np.ndarray:
        """``[examples]`` labels."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __getstate__(self) -> dict[str, Any]:
        # The collapsed model is a closure over device tensors; it is rebuilt on first use.
        return {**super().__getstate__(), "_score": None}
