"""Kernels over feature vectors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import pad

from evtorch.errors import EvtorchError
from evtorch.kernels.base import Kernel, Scorer
from evtorch.kernels.examples import Examples
from evtorch.kernels.ragged import pick

KINDS = ("linear", "polynomial", "rbf")
# Sparse vectors up to this length are faster dense. Longer ones stay in SciPy, on the host.
_DENSE_WIDTH = 256


@dataclass(frozen=True, eq=False)
class Vectors:
    """Encoded feature vectors.

    Attributes:
        values: ``[examples, features]``, a tensor or a SciPy CSR array.
        squares: ``[examples]`` squared lengths.
        open_ended: Whether later features count as zero, as they do in a sparse file.
    """

    values: Any
    squares: Tensor
    open_ended: bool = False

    @classmethod
    def of(cls, values: Tensor) -> "Vectors":
        return cls(values, torch.linalg.vecdot(values, values))

    def __len__(self) -> int:
        return len(self.squares)

    def __getitem__(self, index: Tensor) -> "Vectors":
        values = pick(self.values, index) if self.dense else self.values[index.numpy(force=True)]
        return Vectors(values, pick(self.squares, index), self.open_ended)

    @property
    def dense(self) -> bool:
        return isinstance(self.values, Tensor)

    def common_width(self, other: "Vectors") -> int:
        ours, theirs = self.values.shape[1], other.values.shape[1]
        if ours != theirs and not (self.open_ended or other.open_ended):
            raise EvtorchError(f"vectors of {ours} features cannot be compared with {theirs}")
        return min(ours, theirs)

    def inner(self, other: "Vectors") -> Tensor:
        """``[len(self), len(other)]`` dot products."""
        width = self.common_width(other)
        # Slicing would copy a sparse matrix.
        ours, theirs = (
            each if each.shape[1] == width else each[:, :width]
            for each in (self.values, other.values)
        )
        if self.dense and other.dense:
            return ours @ theirs.T
        product = _sparse_inner(_on_host(ours), _on_host(theirs))
        return torch.from_numpy(product).to(self.squares.device)

    def summed(self, weights: Tensor) -> "Vectors":
        """One vector, the weighted sum of these. Its length is not kept."""
        row = weights.unsqueeze(0)
        return replace(self, values=(row if self.dense else _on_host(row)) @ self.values)


def _on_host(values: Any) -> sparse.csr_array:
    return sparse.csr_array(values.numpy(force=True)) if isinstance(values, Tensor) else values


def _sparse_inner(ours: sparse.csr_array, theirs: sparse.csr_array) -> np.ndarray:
    if theirs.shape[0] == 1 and theirs.shape[1] <= ours.nnz:
        return (ours @ theirs.toarray()[0])[:, None]
    # Leaving out unused features keeps the cost from following the width.
    used, columns = np.unique(np.append(ours.indices, theirs.indices), return_inverse=True)
    ours, theirs = (
        sparse.csr_array((each.data, own, each.indptr), (each.shape[0], len(used))).tocsc()
        for each, own in zip((ours, theirs), np.split(columns, [ours.nnz]), strict=True)
    )
    # The few features that many examples share are far quicker as a dense product.
    shared = np.diff(ours.indptr).astype(float) * np.diff(theirs.indptr)
    common = shared > ours.shape[0] * theirs.shape[0] / 400
    product = (ours[:, ~common] @ theirs[:, ~common].T).tocsr().toarray()
    left, right = (torch.from_numpy(each[:, common].toarray()) for each in (ours, theirs))
    return torch.from_numpy(product).addmm_(left, right.T).numpy()


class FlatKernel(Kernel):
    """A kernel over one feature vector per example.

    Args:
        kind: ``"linear"``, x·y; ``"polynomial"``, (gamma x·y + coef0)^degree; or ``"rbf"``,
            exp(-gamma |x - y|²).
        normalize: Divide by ``√(K(x, x) · K(y, y))``. Where that is 0, so is the result.
        position: Which vector to read, if an example has several.
    """

    def __init__(
        self,
        kind: str = "linear",
        degree: int = 3,
        gamma: float = 1.0,
        coef0: float = 1.0,
        normalize: bool = True,
        position: int | None = None,
    ) -> None:
        self.kind, self.degree, self.gamma, self.coef0 = kind, degree, gamma, coef0
        self.normalize, self.position = normalize, position
        self._check()

    def _check(self) -> None:
        if self.kind not in KINDS:
            raise EvtorchError(f"a flat kernel's kind must be one of {KINDS}, not {self.kind!r}")
        if not (self.degree >= 1 and self.degree == int(self.degree)):
            raise EvtorchError(f"degree must be a whole number from 1, not {self.degree!r}")
        if not (self.gamma > 0 and self.coef0 >= 0):
            raise EvtorchError(
                f"gamma must be above 0 and coef0 0 or more, not {self.gamma!r} and {self.coef0!r}"
            )

    def encode(self, examples: Examples) -> Vectors:
        self._check()
        values: Any = self._choose(examples.vectors, self.position, "vector")
        open_ended, device = sparse.issparse(values), self.compute.device
        lengths = (values * values).sum(axis=1) if open_ended else np.vecdot(values, values)
        squares = torch.from_numpy(lengths).to(device)
        if not self._from_inner(squares.clone(), squares, squares).isfinite().all():
            raise EvtorchError(f"the features are too large for {self!r}; scale them down")
        if open_ended and values.shape[1] > _DENSE_WIDTH:
            return Vectors(values, squares, open_ended)
        dense = torch.from_numpy(values.toarray() if open_ended else values)
        return Vectors(dense.to(device), squares, open_ended)

    def matrix(self, a: Vectors, b: Vectors | None = None) -> Tensor:
        b = a if b is None else b
        return self._raw(a, b).mul_(self.scale(a.squares).unsqueeze(1)).mul_(self.scale(b.squares))

    def collapse(self, support: Vectors, weights: Tensor) -> Scorer:
        weights = weights * self.scale(support.squares)
        if self.kind == "linear":
            total = support.summed(weights)
            return lambda a: a.inner(total).squeeze(1) * self.scale(a.squares)
        moments = self._moments(support, weights)
        cost = len(support) if moments is None else moments.shape[1]

        def part(a: Vectors) -> Tensor:
            if moments is None or not a.dense:
                return self._raw(a, support) @ weights
            width = a.common_width(support)
            return _contract(moments, pad(a.values[:, :width], (0, len(moments) - 1 - width)))

        def score(a: Vectors) -> Tensor:
            rows = torch.arange(len(a), device=weights.device)
            parts = [part(a[some]) for some in rows.split(self.compute.chunk // (cost + 1) + 1)]
            return torch.cat(parts) * self.scale(a.squares)

        return score

    def scale(self, squares: Tensor) -> Tensor:
        """What normalising multiplies each vector's values by, from its squared length."""
        if not self.normalize:
            return torch.ones_like(squares)
        return self._from_inner(squares.clone(), squares, squares).rsqrt_().nan_to_num_(posinf=0.0)

    def _raw(self, a: Vectors, b: Vectors) -> Tensor:
        return self._from_inner(a.inner(b), a.squares.unsqueeze(1), b.squares)

    def _from_inner(self, inner: Tensor, left_squares: Tensor, right_squares: Tensor) -> Tensor:
        if self.kind == "polynomial":
            return inner.mul_(self.gamma).add_(self.coef0).pow_(self.degree)
        if self.kind == "rbf":
            minus_distance = inner.mul_(2).sub_(left_squares).sub_(right_squares).clamp_max_(0)
            return minus_distance.mul_(self.gamma).exp_()
        return inner

    def _moments(self, support: Vectors, weights: Tensor) -> Tensor | None:
        """A polynomial model as one coefficient tensor, if that is smaller than its support."""
        size = (support.values.shape[1] + 1) ** (int(self.degree) - 1)
        fits = size < len(support) and size * len(support) <= self.compute.cells(1 / 8)
        if self.kind != "polynomial" or not support.dense or not fits:
            return None
        lifted = pad(support.values * self.gamma, (0, 1), value=self.coef0)
        powers = weights.unsqueeze(1)
        for _ in range(int(self.degree) - 1):
            powers = (powers.unsqueeze(2) * lifted.unsqueeze(1)).flatten(1)
        return lifted.T @ powers


def _contract(moments: Tensor, values: Tensor) -> Tensor:
    """``[examples]`` a coefficient tensor applied to each vector along every axis."""
    lifted = pad(values, (0, 1), value=1)
    result = lifted @ moments
    while result.shape[1] > 1:
        result = torch.bmm(lifted.unsqueeze(1), result.unflatten(1, (len(moments), -1))).squeeze(1)
    return result.squeeze(1)
