"""What makes the torch back end quick on a GPU can be counted on a CPU."""

import pytest
import torch
from oracles import random_trees
from torch.utils._python_dispatch import TorchDispatchMode

from evtorch import FlatKernel, PreferenceKernel, TreeKernel
from evtorch.kernels import Compute, Examples
from evtorch.svm import DualSolver

# Operations that make the host wait, for a value or for the size of their result.
WAITS = ("_local_scalar_dense", "nonzero", "unique", "equal", "masked_select", "bincount")


class Tally(TorchDispatchMode):
    def __init__(self, monkeypatch):
        super().__init__()
        self.operations = self.waits = 0
        # These two read a tensor without going through the dispatcher.
        for name in "tolist", "numpy":
            monkeypatch.setattr(torch.Tensor, name, self.counting(getattr(torch.Tensor, name)))

    def counting(self, method):
        def counted(*args, **kwargs):
            self.waits += 1
            return method(*args, **kwargs)

        return counted

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        masked = name.startswith("index.") and any(
            i is not None and i.dtype == torch.bool for i in args[1]
        )
        unsized = name.startswith("repeat_interleave") and "output_size" not in kwargs
        self.operations += not function.is_view
        self.waits += masked or unsized or any(word in name for word in WAITS)
        return function(*args, **kwargs)


@pytest.fixture(autouse=True)
def chunks_as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(Compute, "chunk", 2**26)


@pytest.mark.parametrize("count", [30, 900])
def test_a_tile_costs_the_same_few_calls_at_any_size(monkeypatch, count):
    kernel = TreeKernel().to(backend="torch")
    encoded = kernel.encode(Examples.of(random_trees(count, 0)))
    assert len(encoded.expanded.tiles) == 1
    with Tally(monkeypatch) as tally:
        kernel.matrix(encoded)
    # Five heights and three arities make at most 15 batches.
    assert tally.operations <= 200 + 15 * 30
    # All are for the plan's sizes; none is inside the loop over batches.
    assert tally.waits <= 9


@pytest.mark.parametrize("count", [30, 900])
@pytest.mark.parametrize("twin", [False, True])
def test_a_solver_step_costs_the_same_few_calls_at_any_size(monkeypatch, count, twin):
    X = list(zip(random_trees(count, 0), torch.linspace(-1, 1, 2 * count).view(-1, 2), strict=True))
    kernel = (TreeKernel() + FlatKernel()).to(backend="torch")
    if twin:
        X, kernel = list(zip(X, X[::-1], strict=True)), PreferenceKernel(kernel)
    labels = torch.arange(count).remainder(2).double() * 2 - 1
    gram = kernel.gram(kernel.encode(Examples.of(X)))
    solver = DualSolver(gram, labels, labels.abs(), not twin, 1e-6, kernel.compute)
    with Tally(monkeypatch) as tally:
        solver.step()
    assert solver.coef.count_nonzero() > count // 10
    assert tally.operations <= 500
    assert tally.waits <= 8
