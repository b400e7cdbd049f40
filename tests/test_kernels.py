"""The contract that every kernel keeps, and the flat and combined kernels' own values."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from oracles import random_trees
from scipy import sparse
from sklearn.metrics import pairwise

from evtorch import EvtorchError, FlatKernel, PreferenceKernel, TreeKernel
from evtorch.kernels import Examples

TREES = (random_trees(35, 0) * 2)[:40]
VECTORS = np.random.default_rng(0).normal(size=(40, 3)) * (np.arange(40) != 7)[:, None]
SINGLES = list(zip(TREES, VECTORS, strict=True))
PAIRS = list(zip(SINGLES, SINGLES[3:] + SINGLES[:3], strict=True))

CASES = {
    "tree": (TreeKernel, TREES),
    "subtree": (lambda: TreeKernel(fragments="st", normalize=False), TREES),
    "linear": (FlatKernel, VECTORS),
    "sparse": (FlatKernel, sparse.random_array((40, 900), density=0.02, rng=0).tocsr()),
    "quadratic": (lambda: FlatKernel("polynomial", 2, 0.5, 2), VECTORS),
    "cubic": (lambda: FlatKernel("polynomial"), VECTORS),
    "rbf": (lambda: FlatKernel("rbf"), VECTORS),
    "composite": (lambda: 0.5 * TreeKernel() + FlatKernel() * 2, SINGLES),
    "preference": (lambda: PreferenceKernel(TreeKernel() + FlatKernel()), PAIRS),
}


@pytest.mark.parametrize("share", [0.5, 0], ids=["stored", "recomputed"])
@pytest.mark.parametrize("case", CASES)
def test_every_route_gives_the_same_matrix(where, case, share):
    make, data = CASES[case]
    kernel = make().to(**where)
    matrix, encoded = kernel(data), kernel.encode(Examples.of(data))
    assert matrix.device.type == where.get("device", "cpu")
    assert torch.linalg.eigvalsh(matrix).min() > -1e-9
    torch.testing.assert_close(matrix, matrix.T)
    torch.testing.assert_close(kernel(data[:5], data[2:]), matrix[:5, 2:])

    index = torch.tensor([39, *range(0, 38, 2), 7], device=matrix.device)
    weights = torch.linspace(-1, 2, len(index)).to(matrix)
    gram = kernel.gram(encoded, share)
    torch.testing.assert_close(gram.block(index), matrix[index][:, index])
    torch.testing.assert_close(gram.times(index, weights), matrix[:, index] @ weights)
    scores = kernel.collapse(encoded[index], weights)(kernel.encode(Examples.of(data[:9])))
    torch.testing.assert_close(scores, matrix[:9, index] @ weights)


def test_flat_kernels_agree_with_scikit_learn():
    assert_allclose(FlatKernel()(VECTORS), pairwise.cosine_similarity(VECTORS), atol=1e-12)
    ours = FlatKernel("polynomial", 3, 0.5, 2, normalize=False)(VECTORS)
    assert_allclose(ours, pairwise.polynomial_kernel(VECTORS, None, 3, 0.5, 2))
    assert_allclose(FlatKernel("rbf", gamma=0.3)(VECTORS), pairwise.rbf_kernel(VECTORS, None, 0.3))


def test_sums_scales_and_preferences_follow_their_formulas():
    base = 0.5 * TreeKernel()(TREES) + FlatKernel()(VECTORS)
    kernel = 0.5 * TreeKernel() + FlatKernel()
    torch.testing.assert_close(kernel(SINGLES), base)
    a, b = torch.arange(40), torch.arange(40).roll(-3)
    expected = base[a][:, a] + base[b][:, b] - base[a][:, b] - base[b][:, a]
    torch.testing.assert_close(PreferenceKernel(kernel).to(memory_mb=0.2)(PAIRS), expected)


@pytest.mark.parametrize(
    "form",
    [np.ndarray.tolist, torch.tensor, list, sparse.csr_matrix, lambda x: list(torch.tensor(x))],
)
def test_vectors_come_in_any_usual_form(form):
    assert_allclose(FlatKernel()(form(VECTORS)), FlatKernel()(VECTORS), atol=1e-12)


def test_position_chooses_among_several_trees():
    views = list(zip(TREES, reversed(TREES), strict=True))
    torch.testing.assert_close(TreeKernel(position=1)(views), TreeKernel()(TREES[::-1]))


def test_no_examples_give_an_empty_matrix():
    assert TreeKernel()([]).shape == (0, 0)
    assert TreeKernel()(TREES, []).shape == (40, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TreeKernel()(["(A b)", "(A b)", "(A (B c)"]), "tree 2: unbalanced"),
        (lambda: TreeKernel()("(A b)"), "got one tree"),
        (lambda: TreeKernel()(["(A b)", None]), "not None"),
        (lambda: TreeKernel()(VECTORS), "needs a tree"),
        (lambda: TreeKernel()(PAIRS), "PreferenceKernel"),
        (lambda: PreferenceKernel(TreeKernel())(TREES), "needs pairs"),
        (lambda: TreeKernel(decay=0), "decay must be above 0"),
        (lambda: TreeKernel(fragments="pt"), "'sst', 'st'"),
        (lambda: FlatKernel("sigmoid"), "'linear', 'polynomial', 'rbf'"),
        (lambda: FlatKernel()([[1.0], [float("nan")]]), "example 1 .* NaN"),
        (lambda: FlatKernel()([[1.0], [1.0, 2.0]]), "same length"),
        (lambda: FlatKernel()([[1.0]], [[1.0, 2.0]]), "1 features cannot be compared with 2"),
        (lambda: FlatKernel("polynomial")([[1e120]]), "too large"),
        (lambda: (-1 * TreeKernel())(TREES), "0 or more"),
        (lambda: TreeKernel().to(backend="c"), "backend must be one of"),
    ],
)
def test_bad_input_gets_a_clear_error(call, message):
    with pytest.raises(EvtorchError, match=message):
        call()
