import json
from itertools import combinations

import numpy as np
import pytest
import torch
from helpers import design, document, labelled, solve
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from test_instances import NEWS

from evtorch import EvtorchError, PreferenceKernel
from evtorch.evaluation import Counts, best_threshold
from evtorch.instances.mentions import Mentions
from evtorch.kernels import Compute, Examples
from evtorch.kernels.preference import Pairs
from evtorch.resolver import fragments
from evtorch.resolver.decision import round_robin
from evtorch.resolver.model import Model
from evtorch.resolver.saving import load_model, save_model
from evtorch.resolver.training import Trainer
from evtorch.resolver.training_set import TrainingSet
from evtorch.trees import to_brackets


def one_by_one(model, prepared):
    """Every allowed pair as an ordinary example, with a whole tree of its own."""
    pairs = list(zip(*np.nonzero(prepared.allowed), strict=True))
    return prepared.trees(pairs), prepared.vectors(pairs, model.support.fixed_pairs, training=False)


@pytest.mark.parametrize(
    "overrides",
    [
        ["model.tree=min"],
        ["model.tree=simple", "model.flat=polynomial", "model.verbs_inside=true"],
        ["experiment=single_fullexp", "model.flat=rbf", "model.decay=1"],
    ],
    ids=["min", "simple", "full"],
)
def test_scoring_by_halves_equals_scoring_whole_trees(where, sample, overrides):
    plan, compute = design(*overrides), Compute(**where)
    documents = labelled(sample[:12], plan, compute)
    model = Trainer(plan, compute, solve, 0).fit(documents[:8], "")
    support = model.support
    for each in documents[6:]:
        trees, vectors = one_by_one(model, each.prepared)
        expected = (
            plan.model.tree_kernel()(trees, to_brackets(support.trees)).numpy() @ support.tree_coef
        )
        expected += plan.model.flat_kernel()(vectors, support.vectors).numpy() @ support.coef
        scores = model.scores(each.prepared)[each.prepared.allowed]
        assert_allclose(scores, expected + support.intercept, atol=1e-10)


def play(match, verbs, distance):
    """The paper's round robin: every verb meets every other, and ties go to the nearer."""
    points = dict.fromkeys(verbs, 0)
    for a, b in combinations(verbs, 2):
        result = match(a, b)
        result = 0 if abs(result) < 1e-9 else np.sign(result)
        points[a] += result
        points[b] -= result
    return min(verbs, key=lambda verb: (-points[verb], distance[verb], verb))


@given(st.integers(0, 10_000))
def test_the_fast_decision_is_the_round_robin(seed):
    mentions, random = Mentions(document(NEWS)), np.random.default_rng(seed)
    scores = random.integers(3, size=mentions.shape) + random.normal(0, 1e-14, mentions.shape)
    allowed = random.random(mentions.shape) < 0.6
    winners = round_robin(scores, allowed, mentions)
    assert winners.anaphor.tolist() == np.flatnonzero(allowed.any(1)).tolist()
    for anaphor, verb in zip(winners.anaphor, winners.verb, strict=True):
        matches = np.subtract.outer(scores[anaphor], scores[anaphor])
        verbs = np.flatnonzero(allowed[anaphor]).tolist()
        assert verb == play(matches.item, verbs, mentions.words_between[anaphor])


@pytest.mark.parametrize("flat", ["linear", "none"])
def test_the_twin_model_picks_what_the_preference_svm_would(sample, flat):
    plan, solvers = design(f"model.flat={flat}"), []
    *training, held = labelled(sample[:8], plan)
    model = Trainer(plan, Compute(), lambda s, _: solvers.append(s) or solve(s, _), 0).fit(
        training, ""
    )
    data, prepared = TrainingSet(training), held.prepared
    kernel = plan.model.tree_kernel() + plan.model.flat_kernel()
    twins = Pairs.of(kernel.encode(data.examples), torch.tensor(data.twins))
    candidates = kernel.encode(Examples.of(list(zip(*one_by_one(model, prepared), strict=True))))
    number = np.cumsum(prepared.allowed).reshape(prepared.allowed.shape) - 1

    winners = model.winners(prepared)
    for anaphor, verb in list(zip(winners.anaphor, winners.verb, strict=True))[::3]:
        verbs = np.flatnonzero(prepared.allowed[anaphor]).tolist()
        matches = list(combinations(verbs, 2))
        tests = Pairs.of(candidates, torch.tensor(number[anaphor][np.array(matches)]))
        results = PreferenceKernel(kernel).matrix(tests, twins) @ solvers[0].coef
        played = dict(zip(matches, results.tolist(), strict=True))
        assert verb == play(
            lambda *m, p=played: p[m], verbs, prepared.mentions.words_between[anaphor]
        )


def test_without_the_null_candidate_only_event_phrases_are_used(sample):
    with_null, without = (
        TrainingSet(labelled(sample[:5], design(f"model.null_candidate={flag}")))
        for flag in (True, False)
    )
    assert (with_null.twins < 0).any(axis=0).all()
    assert without.twins.min() == 0
    assert (without.labels[without.twins] == [1, -1]).all()


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("nearest_verb", {"approval": "hurt", "confession": "hit"}),
        ("same_root", {"approval": "approved", "confession": "confessed"}),
    ],
)
def test_the_rules(rule, expected):
    plan = design(f"experiment={rule}")
    prepared = labelled([document(NEWS)], plan)[0].prepared
    links, mentions, words = Model(plan).links(prepared), prepared.mentions, prepared.document.words
    heads = zip(mentions.anaphors.head[links.anaphor], mentions.verbs.head[links.verb], strict=True)
    found = {words[noun]: words[verb] for noun, verb in heads}
    assert found.items() >= expected.items()
    assert len(found) == (2 if rule == "same_root" else len(mentions.anaphors))


@given(st.lists(st.tuples(st.integers(-4, 4), st.booleans()), min_size=1), st.integers(0, 3))
def test_the_threshold_gives_the_best_f(items, missed):
    scores, correct = np.array([float(s) for s, _ in items]), np.array([c for _, c in items])
    gold = int(correct.sum()) + missed

    def f1(cut):
        return Counts(correct[scores > cut].sum(), (scores > cut).sum(), gold).scores["f1"]

    cut, best = best_threshold(scores, correct, gold)
    assert [f1(cut), best] == pytest.approx([max(map(f1, range(-5, 5)))] * 2)


@pytest.fixture(scope="module")
def trained(sample):
    plan = design("experiment=twin_fullexp", "model.inner_folds=2")
    documents = labelled(sample[:8], plan)
    return Trainer(plan, Compute(), solve, 0).train(documents[1:])[0], documents[0].prepared


@pytest.mark.parametrize(
    "text",
    [
        "(NP (NN Rain))",
        "(S (VP (VB Go)))",
        "(S (NP (NN Rain)) (VP (VBD fell)))",
        "(NP (VBG Going))",
    ],
)
def test_tiny_documents_are_scored(trained, text):
    prepared = labelled([document(text)], trained[0].design)[0].prepared
    winners = trained[0].winners(prepared)
    assert len(winners.score) == ("fell" in text)
    assert np.isfinite(winners.score).all()


def test_fragment_weights_add_up_to_the_tree_kernels_score(sample, monkeypatch):
    monkeypatch.setattr(fragments, "_MOST_PRODUCTIONS", 99)
    plan = design("experiment=twin_simpleexp")
    *training, held = labelled(sample[:4], plan)
    model = Trainer(plan, Compute(), solve, 0).fit(training, "")
    scores, listed = model.tree_scores(held.prepared), fragments.Fragments(model)
    for pair in map(tuple, np.argwhere(held.prepared.allowed)[::17]):
        shares = listed.of_tree(*held.prepared.trees([pair]))
        assert sum(shares.values()) == pytest.approx(scores[pair])


def test_the_single_model_does_not_collapse_to_calling_every_pair_negative(gum):
    plan = design("experiment=flat")
    documents = labelled(gum[::4], plan)
    model = Trainer(plan, Compute(), solve, 0).fit(documents, "")
    assert np.ptp(model.scores(documents[0].prepared)) > 1


def test_a_saved_model_scores_the_same(trained, tmp_path):
    model, prepared = trained
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model", Compute())
    assert sorted(path.name for path in tmp_path.rglob("*")) == [
        "model",
        "model.json",
        "model.safetensors",
    ]
    assert (loaded.design, loaded.threshold) == (model.design, model.threshold)
    assert_allclose(loaded.scores(prepared), model.scores(prepared), atol=1e-12)


def test_a_damaged_or_newer_model_is_refused(trained, tmp_path):
    folder = tmp_path / "model"
    with pytest.raises(EvtorchError, match="not a model"):
        load_model(folder, Compute())
    save_model(trained[0], folder)
    (folder / "model.safetensors").write_bytes(
        (folder / "model.safetensors").read_bytes()[:-1] + b"!"
    )
    with pytest.raises(EvtorchError, match="damaged"):
        load_model(folder, Compute())
    (folder / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(EvtorchError, match="upgrade evtorch"):
        load_model(folder, Compute())
