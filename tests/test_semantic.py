import numpy as np
import pytest
from helpers import design, document, labelled, solve
from numpy.testing import assert_allclose

from evtorch.kernels import Compute
from evtorch.resolver.fragments import Fragments
from evtorch.resolver.saving import load_model, save_model
from evtorch.resolver.semantic.training import SemanticTrainer
from evtorch.resolver.settings import SEMANTIC_PARTS
from evtorch.storage import Cache
from evtorch.text.encoder import Encoder


def train(sample, *overrides, compute=None):
    plan, compute = design("experiment=twin_semantic", *overrides), compute or Compute()
    held, *training = labelled(sample[:9], plan, compute)
    return SemanticTrainer(plan, compute, solve, 0).train(training)[0], held.prepared


@pytest.fixture(scope="module")
def trained(sample, tiny_encoder):
    return train(sample, *tiny_encoder, "model.tol=1e-8")


def test_every_back_end_gives_the_same_scores(trained, sample, tiny_encoder, where):
    model, prepared = train(sample, *tiny_encoder, "model.tol=1e-8", compute=Compute(**where))
    both = prepared.allowed & trained[1].allowed
    # Devices round the encoder's bfloat16 differently.
    tolerance = 0.2 if "device" in where else 1e-3
    assert_allclose(
        model.scores(prepared)[both], trained[0].scores(trained[1])[both], atol=tolerance
    )


def test_a_saved_model_scores_the_same(trained, tmp_path):
    model, prepared = trained
    save_model(model, tmp_path / "model")
    assert_allclose(
        load_model(tmp_path / "model", Compute()).scores(prepared), model.scores(prepared)
    )


def test_the_reasons_account_for_differences_in_score(trained):
    model, prepared = trained
    rest = model.scores(prepared) - model.tree_weight(prepared, 0) * model.tree_scores(prepared)
    pairs = np.argwhere(prepared.allowed & ~prepared.mentions.pronoun[:, None])[::11]
    unexplained = [rest[a, v] - sum(model.reasons(prepared, a, v).values()) for a, v in pairs]
    assert np.ptp(unexplained) < 1e-3 < np.ptp(rest[tuple(pairs.T)]) / 100
    assert Fragments(model).weights


@pytest.mark.parametrize("part", SEMANTIC_PARTS)
def test_each_part_can_be_left_out(trained, sample, tiny_encoder, part):
    overrides = "model.tree=none", "model.inner_folds=2", "model.window=1"
    runs = [
        train(sample, *tiny_encoder, *overrides, f"model.semantic.without={x}")
        for x in ("null", part)
    ]
    assert not np.array_equal(*(model.scores(prepared) for model, prepared in runs))


@pytest.mark.parametrize("text", ["(NP (NN Rain))", "(S (NP (PRP It)) (VP (VBD fell)))"])
def test_tiny_documents_are_scored(trained, text):
    prepared = labelled([document(text)], trained[0].design)[0].prepared
    assert np.isfinite(trained[0].winners(prepared).score).sum() == ("fell" in text)


def test_a_long_document_is_windowed_and_never_cut(tiny_encoder):
    doc = document("(S (NP (NN rain)) (VP (VBD fell)))" * 400 + f"(NP (NN {'z' * 90}))")
    nouns, verbs = np.arange(0, 801, 2), np.arange(1, 800, 2)
    encoder = Encoder(tiny_encoder[0].partition("=")[2], 2, "cpu")
    encoded = encoder.encode(doc, nouns, verbs, Cache(None))
    assert abs(encoded["vectors"]).sum(axis=1).min() > 0
    assert {(at, at - 1) for at in range(1, 401)} <= set(map(tuple, encoded["pairs"].T.tolist()))
    assert encoded["attention"].shape[1] == 2 * 2 * 2
