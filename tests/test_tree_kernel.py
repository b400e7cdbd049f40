from fractions import Fraction

import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from oracles import TREES, count_fragments, random_trees, recursion, text

from evtorch import EvtorchError, TreeKernel
from evtorch.kernels import tiles

DEEP = "(A " * 2000 + "x" + ")" * 2000
WIDE = "(S " + " ".join(f"(N w{number})" for number in range(600)) + ")"


def values(kernel, *sides):
    return kernel(*sides).numpy(force=True)


@given(
    st.lists(TREES, min_size=1, max_size=6),
    st.sampled_from([0.1, 0.4, 1.0, 2.0]),
    st.sampled_from(["sst", "st"]),
)
def test_the_kernel_counts_shared_fragments(where, trees, decay, kind):
    expected, texts = count_fragments(trees, decay, kind), list(map(text, trees))
    raw = TreeKernel(decay, kind, normalize=False).to(**where)
    assert_allclose(values(raw, texts), expected, rtol=1e-12)
    norms = np.sqrt(np.where(expected.diagonal() > 0, expected.diagonal(), 1))
    normalised = values(TreeKernel(decay, kind).to(**where), texts[:2], texts)
    assert_allclose(normalised, (expected / np.outer(norms, norms))[:2], rtol=1e-12)


@pytest.mark.parametrize(
    ("column", "settings"),
    [
        (2, (0.4, "sst", False)),
        (3, (0.4, "sst", True)),
        (4, (1, "sst", False)),
        (5, (0.4, "st", False)),
    ],
)
def test_agrees_with_svmlight_tk(where, reference, column, settings):
    table = np.loadtxt(reference / "kernel-values.tsv", skiprows=1)
    trees = (reference / "trees.txt").read_text(encoding="utf-8").splitlines()
    ours = values(TreeKernel(*settings).to(**where), trees)
    assert_allclose(ours[tuple(table[:, :2].astype(int).T)], table[:, column], rtol=1e-5)


def test_each_tree_has_its_own_norm_when_trees_outnumber_their_subtrees(where):
    trees = ["(A (B x))", "(B x)"] * 9
    ours = values(TreeKernel().to(**where), list(map(nltk.Tree.fromstring, trees)))
    assert_allclose(ours.diagonal(), 1, rtol=1e-12)


def test_tiles_and_a_small_budget_change_nothing(where, monkeypatch):
    trees = random_trees(60, 0)
    expected = np.array([[recursion(a, b, 0.4) for b in trees[:20]] for a in trees])
    monkeypatch.setattr(tiles, "_CPU_TILE", 300)
    monkeypatch.setattr(tiles, "_GPU_TILE", 300)
    budget = 0.015 if where.get("backend") == "numba" else 0.15
    kernel = TreeKernel(normalize=False).to(**where, memory_mb=budget)
    sizes, plan = [], tiles.Plan.of
    monkeypatch.setattr(tiles.Plan, "of", lambda *args: sizes.append(plan(*args)) or sizes[-1])
    square = values(kernel, trees)
    assert max(each.cells for each in sizes) > kernel.compute.cells(1 / 4), "nothing was halved"
    assert_allclose(square[:, :20], expected, rtol=1e-12)
    assert (square == square.T).all()
    assert_allclose(values(kernel, trees, trees[:20]), expected, rtol=1e-12)


def test_deep_and_wide_trees_among_ordinary_ones(where):
    trees = [*random_trees(50, 1), DEEP, WIDE]
    ours = values(TreeKernel(1, normalize=False).to(**where), trees)
    # Two nodes above the preterminal, i and j levels up, share min(i, j) fragments, or i + 1.
    above = np.arange(1, 2000)
    assert ours[-2, -2] == pytest.approx(np.minimum.outer(above, above).sum() + 2000, rel=1e-10)
    assert ours[-1, -1] == pytest.approx(2.0**600 + 600, rel=1e-10)
    assert_allclose(ours[-1, :5], [recursion(WIDE, tree, 1) for tree in trees[:5]], rtol=1e-10)


def test_normalising_works_past_the_range_of_float64(where):
    def wide(last):
        return "(S " + "(NP (D a) (N b)) " * 599 + f"(NP (D a) (N {last})))"

    a, b = wide("b"), wide("c")
    square = Fraction(recursion(a, b, 1) ** 2, recursion(a, a, 1) * recursion(b, b, 1))
    ours = values(TreeKernel(1).to(**where), [a, b])
    assert_allclose(ours, [[1, float(square) ** 0.5], [float(square) ** 0.5, 1]], rtol=1e-9)
    with pytest.raises(EvtorchError, match="too many fragments"):
        TreeKernel(1, normalize=False).to(**where)([a])


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("(NP (D the) dog)", "(NP (D the) dog)", 3),
        ("(NP (D the) dog)", "(NP (D the) cat)", 1),
        ("( (S (N a)))", "( (S (N a)))", 6),
        ("(NP-SBJ (N a))", "(NP (N a))", 1),
        ("(A)", "(A)", 0),
        ("A", "(A b)", 0),
        ("(X (Y z))", "(NP (N a))", 0),
    ],
)
def test_odd_trees(where, a, b, expected):
    assert TreeKernel(1, normalize=False).to(**where)([a], [b]).item() == pytest.approx(expected)
    assert TreeKernel().to(**where)([a, b]).isfinite().all()


def test_strings_and_nltk_trees_mix():
    trees = random_trees(6, 2)
    mixed = [nltk.Tree.fromstring(tree) if at % 2 else tree for at, tree in enumerate(trees)]
    assert_allclose(TreeKernel()(mixed), TreeKernel()(trees), rtol=1e-12)
    spaced, split = nltk.Tree("N", ["New York"]), nltk.Tree("N", ["New", "York"])
    assert TreeKernel()([spaced], [split, spaced])[0].tolist() == pytest.approx([0, 1])


def test_a_tree_beyond_the_budget_is_refused():
    with pytest.raises(EvtorchError, match=r"need memory_mb of 1\d\d or more"):
        TreeKernel().to(memory_mb=16)([DEEP])
