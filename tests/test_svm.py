import pickle

import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from oracles import random_trees
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC

from evtorch import (
    EvtorchError,
    FlatKernel,
    KernelSVM,
    PreferenceKernel,
    TreeKernel,
    read_svmlight_tk,
)
from evtorch.kernels import Examples
from evtorch.svm import DualSolver
from evtorch.svm.module import SVMModule


def problem(count, seed):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(count, 4))
    labels = np.where(vectors[:, 0] + random.normal(size=count) > 0.4, 1, -1)
    labels[:2] = 1, -1
    trees = random_trees(count, seed)
    return list(zip(trees, vectors, strict=True)), labels


def solver_for(count=300, **where):
    X, y = problem(count, 0)
    kernel = (TreeKernel() + FlatKernel()).to(**where)
    labels = torch.tensor(y, device=kernel.compute.device).double()
    gram = kernel.gram(kernel.encode(Examples.of(X)))
    return DualSolver(gram, labels, labels.abs(), True, 1e-6, kernel.compute)


@settings(max_examples=15)
@given(
    st.integers(2, 90),
    st.integers(0, 999),
    st.sampled_from([0.01, 1, 30]),
    st.sampled_from([None, "balanced", {1: 5, -1: 1}]),
    st.sampled_from([0.25, 1024]),
)
def test_the_solver_agrees_with_libsvm(where, count, seed, C, weights, memory_mb):
    X, y = problem(count, seed)
    kernel = (TreeKernel() + FlatKernel("rbf", gamma=0.2)).to(**where, memory_mb=memory_mb)
    ours = KernelSVM(kernel, C, tol=1e-8, class_weight=weights).fit(X, y)
    gram = kernel(X).numpy(force=True)
    theirs = SVC(C=C, kernel="precomputed", tol=1e-8, class_weight=weights).fit(gram, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(gram), atol=1e-4)


def test_without_a_bias_it_agrees_with_a_general_optimiser(where):
    singles, y = problem(60, 3)
    # Equal twins put zeros on the diagonal.
    X = [(a, a if at % 9 == 0 else singles[at - 1]) for at, a in enumerate(singles)]
    kernel = PreferenceKernel(TreeKernel() + FlatKernel()).to(**where)
    gram = kernel(X).numpy(force=True)
    best = minimize(
        lambda coef: (coef @ gram @ coef / 2 - y @ coef, gram @ coef - y),
        np.zeros(60),
        jac=True,
        bounds=[sorted([0, label]) for label in y],
        options={"ftol": 1e-15, "gtol": 1e-10},
    )
    ours = KernelSVM(kernel, bias=False, tol=1e-8).fit(X, y)
    assert ours.intercept_ == 0
    assert_allclose(ours.decision_function(X), gram @ best.x, atol=1e-5)


@pytest.mark.parametrize("bias", [True, False])
def test_an_all_zero_kernel_converges(where, bias):
    model = KernelSVM(FlatKernel().to(**where), bias=bias).fit(np.zeros((5, 2)), [0, 1, 1, 1, 0])
    assert model.decision_function(np.ones((1, 2))) == pytest.approx([float(bias)])


@pytest.mark.parametrize("name", ["single", "twin"])
def test_agrees_with_svmlight_tk(where, reference, name):
    kernel = TreeKernel() + FlatKernel()
    kernel = PreferenceKernel(kernel) if name == "twin" else kernel
    model = KernelSVM(kernel.to(**where), bias=name == "single", tol=1e-6)
    model.fit(*read_svmlight_tk(reference / f"{name}-train.dat"))
    scores = model.decision_function(read_svmlight_tk(reference / f"{name}-test.dat")[0])
    assert_allclose(scores, np.loadtxt(reference / f"{name}-test.scores"), atol=2e-3)


@pytest.mark.parametrize("form", [list, Examples.of])
def test_scikit_learn_can_cross_validate_and_search(form):
    X, y = problem(90, 1)
    X, y = form(X), np.where(y > 0, "yes", "no")
    model = KernelSVM((TreeKernel() + FlatKernel()).to(memory_mb=77))
    assert cross_val_score(model, X, y, cv=3, scoring="roc_auc").mean() > 0.65
    search = GridSearchCV(model, {"C": [0.1, 1], "kernel__left__decay": [0.1, 1]}, cv=3).fit(X, y)
    best = search.best_estimator_
    assert best.kernel_.left.decay == search.best_params_["kernel__left__decay"]
    assert (best.kernel_.left.compute.memory_mb, model.kernel.left.decay) == (77, 0.4)
    assert set(search.predict(X)) == {"yes", "no"}
    assert_allclose(
        pickle.loads(pickle.dumps(best)).decision_function(X), best.decision_function(X)
    )


@pytest.mark.parametrize(
    ("X", "y", "settings", "message"),
    [
        ([], [], {}, "empty"),
        (["(A b)", "(A c)"], [1, 1], {}, "one class only"),
        (["(A b)"] * 3, [1, 2, 3], {}, "OneVsRest"),
        (["(A b)"] * 3, [1, 2], {}, "3 examples"),
        (["(A b)"] * 2, [1, np.nan], {}, "NaN"),
        (["(A b)"] * 2, [0, 1], {"C": 0}, "above 0"),
    ],
)
def test_bad_training_sets_get_a_clear_error(X, y, settings, message):
    with pytest.raises(EvtorchError, match=message):
        KernelSVM(TreeKernel(), **settings).fit(X, y)


def test_stopping_early_comes_with_a_remedy():
    with pytest.warns(ConvergenceWarning, match="raise max_steps"):
        KernelSVM(TreeKernel(), tol=1e-9, max_steps=1).fit(*problem(80, 0))


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
def test_lightning_drives_the_solver_to_convergence(tmp_path):
    solver, logger = solver_for(), pl.loggers.CSVLogger(tmp_path)
    trainer = pl.Trainer(
        accelerator="cpu",
        max_steps=500,
        logger=logger,
        log_every_n_steps=1,
        enable_checkpointing=False,
    )
    trainer.fit(SVMModule(solver))
    log = np.genfromtxt(f"{logger.log_dir}/metrics.csv", delimiter=",", names=True)
    assert solver.converged
    assert 1 < trainer.global_step == solver.steps == len(log) < 500
    assert (np.diff(log["dual_objective"]) > -1e-4).all()
    assert 0 <= log["duality_gap"][-1] < 1e-3 < log["duality_gap"][0]
    assert log["support_vectors"][-1] == solver.coef.count_nonzero()


def test_a_restored_solver_carries_on_exactly(where):
    first, second = solver_for(memory_mb=2, **where), solver_for(memory_mb=2, **where)
    for _ in range(9):
        first.step()
    second.restore(first.snapshot())
    for _ in range(9):
        first.step()
        second.step()
    assert not first.converged
    assert torch.equal(first.coef, second.coef)
