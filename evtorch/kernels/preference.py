"""The twin-candidate kernel of section 3.3."""

from dataclasses import dataclass

import torch
from torch import Tensor

from evtorch.kernels.base import Encoded, Gram, Kernel, Scorer
from evtorch.kernels.examples import Examples
from evtorch.kernels.ragged import pick, sum_by


@dataclass(frozen=True, eq=False)
class Pairs:
    """Differences between candidates.

    Attributes:
        candidates: As encoded by the inner kernel.
        index: ``[pairs, 2]`` positions in ``candidates``.
        sign: ``[pairs, 2]`` 1 and -1, or 0 for a candidate whose feature map is zero.
    """

    candidates: Encoded
    index: Tensor
    sign: Tensor

    @classmethod
    def of(cls, candidates: Encoded, index: Tensor) -> "Pairs":
        """A position of -1 in ``index`` is the candidate whose feature map is zero."""
        sign = (index >= 0).double()
        sign[:, 1].neg_()
        return cls(candidates, index.clamp(min=0), sign)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, index: Tensor) -> "Pairs":
        local = self.renumbered(index)
        return Pairs(self.candidates[local.candidates], local.index, local.sign)

    def renumbered(self, index: Tensor) -> "Pairs":
        """The chosen pairs, with the positions of the candidates that they use as candidates."""
        used, local = pick(self.index, index).unique(return_inverse=True)
        return Pairs(used, local, pick(self.sign, index))

    def differences(self, values: Tensor) -> Tensor:
        """From ``[candidates, ...]`` to ``[pairs, ...]``."""
        first, second = self.sign.T.reshape(2, -1, *[1] * (values.dim() - 1))
        result = pick(values, self.index[:, 0]).mul_(first)
        return result.addcmul_(pick(values, self.index[:, 1]), second)

    def shares(self, weights: Tensor) -> Tensor:
        """From a weight per pair to a weight per candidate."""
        signed = self.sign * weights.unsqueeze(1)
        return sum_by(self.index.flatten(), signed.flatten(), len(self.candidates))


class PreferenceKernel(Kernel):
    """``K(⟨a, b⟩, ⟨c, d⟩) = K(a, c) + K(b, d) - K(a, d) - K(b, c)``.

    An example is a pair of whatever ``kernel`` takes. Each candidate is normalised before the
    differences are taken. An SVM without a bias then scores ⟨a, b⟩ as g(a) - g(b).
    """

    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.compute = kernel, kernel.compute

    def encode(self, examples: Examples) -> Pairs:
        index = torch.arange(2 * len(examples), device=self.compute.device).view(2, -1).T
        return Pairs.of(self.kernel.encode(examples.unpaired()), index.contiguous())

    def matrix(self, a: Pairs, b: Pairs | None = None) -> Tensor:
        b = a if b is None else b
        out = self.compute.empty(len(a), len(b))
        step = max(1, self.compute.cells(1 / 16) // len(b.candidates))
        for rows in torch.arange(len(a), device=out.device).split(step):
            part = a[rows]
            out[rows] = _both_sides(part, self.kernel.matrix(b.candidates, part.candidates), b)
        return out

    def collapse(self, support: Pairs, weights: Tensor) -> Scorer:
        score = self.kernel.collapse(support.candidates, support.shares(weights))
        return lambda a: a.differences(score(a.candidates))

    def gram(self, a: Pairs, share: float = 0.5) -> Gram:
        inner = self.kernel.gram(a.candidates, share)

        def block(index: Tensor) -> Tensor:
            local = a.renumbered(index)
            return _both_sides(local, inner.block(local.candidates), local)

        def times(index: Tensor, weights: Tensor) -> Tensor:
            local = a.renumbered(index)
            return a.differences(inner.times(local.candidates, local.shares(weights)))

        return Gram(block, times, inner.stored)


def _both_sides(rows: Pairs, values: Tensor, columns: Pairs) -> Tensor:
    """From ``[columns' candidates, rows' candidates]`` to ``[rows, columns]``."""
    return rows.differences(columns.differences(values).T.contiguous())
