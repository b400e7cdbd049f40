"""The contract that every kernel keeps, and the two ways to combine kernels."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from math import isfinite
from numbers import Real
from typing import Any, Self, TypeVar

import torch
from sklearn.base import BaseEstimator
from torch import Tensor

from evtorch.errors import EvtorchError
from evtorch.kernels.compute import Compute
from evtorch.kernels.examples import Examples

# What a kernel's ``encode`` returns. It has a length, and a tensor of positions indexes it.
Encoded = Any
Scorer = Callable[[Encoded], Tensor]
Column = TypeVar("Column")


@dataclass(frozen=True)
class Gram:
    """A training set's kernel matrix K, as the two questions that a solver asks of it.

    Attributes:
        block: From ``index`` to ``K[index][:, index]``.
        times: From ``index`` and ``weights`` to ``K[:, index] @ weights``.
        stored: Whether the answers are cheap, because no tree is compared again to give them.
    """

    block: Callable[[Tensor], Tensor]
    times: Callable[[Tensor, Tensor], Tensor]
    stored: bool = True


class Kernel(BaseEstimator, ABC):
    """A similarity between examples. Kernels add with ``+`` and scale with ``*``."""

    compute = Compute()

    def __call__(self, a: Any, b: Any = None) -> Tensor:
        """``[len(a), len(b)]`` float64 values; ``b`` defaults to ``a``."""
        sides = [Examples.of(a)] if b is None else [Examples.of(a), Examples.of(b)]
        if not all(map(len, sides)):
            return self.compute.empty(len(sides[0]), len(sides[-1]))
        return self.matrix(*map(self.encode, sides))

    def to(
        self,
        device: torch.device | str | None = None,
        *,
        backend: str | None = None,
        memory_mb: float | None = None,
    ) -> Self:
        """Move the kernel and its parts, or change the back end or the memory budget."""
        given: dict[str, Any] = {"device": device, "backend": backend, "memory_mb": memory_mb}
        changes = {name: value for name, value in given.items() if value is not None}
        self.compute = replace(self.compute, **changes)
        for part in vars(self).values():
            if isinstance(part, Kernel):
                part.to(**changes)
        return self

    def __add__(self, other: "Kernel") -> "Kernel":
        return SumKernel(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, factor: float) -> "Kernel":
        return ScaledKernel(self, factor) if isinstance(factor, Real) else NotImplemented

    __rmul__ = __mul__

    def __sklearn_clone__(self) -> Self:
        return deepcopy(self)

    @abstractmethod
    def encode(self, examples: Examples) -> Encoded:
        """Do the work that depends on each example alone, and leave the result on the device."""

    @abstractmethod
    def matrix(self, a: Encoded, b: Encoded | None = None) -> Tensor:
        """``[len(a), len(b)]`` kernel values."""

    @abstractmethod
    def collapse(self, support: Encoded, weights: Tensor) -> Scorer:
        """A function from ``a`` to ``matrix(a, support) @ weights`` that builds no such matrix."""

    def gram(self, a: Encoded, share: float = 0.5) -> Gram:
        """The solver's view of ``matrix(a)``. It may store a ``share`` of the memory budget."""
        return Gram(
            lambda index: self.matrix(a[index]),
            lambda index, weights: self.collapse(a[index], weights)(a),
        )

    def _choose(self, columns: Sequence[Column], position: int | None, noun: str) -> Column:
        """The tree or vector of each example that this kernel reads."""
        name, count = type(self).__name__, len(columns)
        if position is None and count > 1:
            raise EvtorchError(
                f"each example has {count} {noun}s: wrap the kernel in PreferenceKernel if they "
                f"are pairs of candidates, or choose one with {name}(position=0)"
            )
        if not 0 <= (position or 0) < count:
            raise EvtorchError(f"{self!r} needs a {noun} that the examples lack: they have {count}")
        return columns[position or 0]


@dataclass(frozen=True)
class Both:
    """Examples as encoded by the two terms of a sum."""

    left: Encoded
    right: Encoded

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, index: Tensor) -> "Both":
        return Both(self.left[index], self.right[index])


class SumKernel(Kernel):
    """``left + right``. With both normalised, it is the composite kernel of section 3.2."""

    def __init__(self, left: Kernel, right: Kernel) -> None:
        self.left, self.right, self.compute = left, right, left.compute

    def encode(self, examples: Examples) -> Both:
        devices = {torch.device(kernel.compute.device) for kernel in (self.left, self.right)}
        if len(devices) > 1:
            raise EvtorchError("the terms of a sum are on different devices; call .to() on the sum")
        return Both(self.left.encode(examples), self.right.encode(examples))

    def matrix(self, a: Both, b: Both | None = None) -> Tensor:
        left, right = (None, None) if b is None else (b.left, b.right)
        return self.left.matrix(a.left, left).add_(self.right.matrix(a.right, right))

    def collapse(self, support: Both, weights: Tensor) -> Scorer:
        left = self.left.collapse(support.left, weights)
        right = self.right.collapse(support.right, weights)
        return lambda a: left(a.left) + right(a.right)

    def gram(self, a: Both, share: float = 0.5) -> Gram:
        left, right = self.left.gram(a.left, share / 2), self.right.gram(a.right, share / 2)
        return Gram(
            lambda index: left.block(index).add_(right.block(index)),
            lambda index, weights: left.times(index, weights).add_(right.times(index, weights)),
            left.stored and right.stored,
        )


class ScaledKernel(Kernel):
    """``factor * kernel``."""

    def __init__(self, kernel: Kernel, factor: float) -> None:
        self.kernel, self.factor, self.compute = kernel, factor, kernel.compute

    def encode(self, examples: Examples) -> Encoded:
        if not (self.factor >= 0 and isfinite(self.factor)):
            raise EvtorchError(f"a kernel's factor must be 0 or more, not {self.factor!r}")
        return self.kernel.encode(examples)

    def matrix(self, a: Encoded, b: Encoded | None = None) -> Tensor:
        return self.kernel.matrix(a, b).mul_(self.factor)

    def collapse(self, support: Encoded, weights: Tensor) -> Scorer:
        return self.kernel.collapse(support, weights * self.factor)

    def gram(self, a: Encoded, share: float = 0.5) -> Gram:
        inner = self.kernel.gram(a, share)
        return Gram(
            lambda index: inner.block(index).mul_(self.factor),
            lambda index, weights: inner.times(index, weights * self.factor),
            inner.stored,
        )
