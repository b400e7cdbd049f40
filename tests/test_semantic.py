import numpy as np
import pytest
import torch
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
    reasons = model.reasons(prepared, pairs.tolist())
    unexplained = rest[tuple(pairs.T)] - [sum(each.values()) for each in reasons]
    assert np.ptp(unexplained) < 1e-3 < np.ptp(rest[tuple(pairs.T)]) / 100
    assert Fragments(model).weights


def test_scoring_by_blocks_is_the_linear_kernel_on_the_whole_vectors(trained):
    model, prepared = trained
    pairs = prepared.pairs(model.support.fixed_pairs, training=False, source=1)
    for instances in pairs, prepared.phrases(pairs, np.zeros(len(pairs.flat))):
        matrix = instances.matrix(sources=2)
        weights = np.random.default_rng(0).normal(size=matrix.shape[1])
        assert_allclose(instances.scores(instances.named(weights)), matrix @ weights, atol=1e-4)


def test_mining_gives_the_detector_that_training_on_every_phrase_gives(sample, tiny_encoder):
    def events(*overrides):
        model, prepared = train(sample, *tiny_encoder, "model.tree=none", *overrides)
        return model.judgements(prepared)[0]

    whole, few = events("model.others_per_event=1000"), "model.others_per_event=3"
    mined, drawn = events(few), events(few, "model.semantic.without=mining")
    assert_allclose(mined, whole, atol=5e-3)
    assert abs(drawn - whole).max() > 0.1


@pytest.mark.parametrize("part", SEMANTIC_PARTS)
def test_each_part_can_be_left_out(trained, sample, tiny_encoder, part):
    overrides = "model.tree=none", "model.inner_folds=2", "model.window=1"
    overrides += ("model.others_per_event=1",)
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
    assert {(at, at - 1) for at in range(1, 401)} <= set(map(tuple, encoded["pairs"].tolist()))
    assert encoded["attention"].shape[1] == 2 * 2 * 2


def test_attention_is_the_networks_own(tiny_encoder):
    doc = document("(S (NP (NN a)) (VP (VBD b) (NP (NN c)) (NP (NN d))))")
    encoder = Encoder(tiny_encoder[0].partition("=")[2], 2, "cpu")
    encoded = encoder.encode(doc, np.array([0, 2, 3]), np.array([1]), Cache(None))
    tokenizer, network = encoder.loaded
    with torch.inference_mode():
        output = network(**tokenizer("a b c d", return_tensors="pt"), output_attentions=True)
    heads = torch.cat(output.attentions).flatten(0, 1)[:, 1:, 1:].float().numpy()
    steps = 52 * np.log1p(128 * np.sqrt(np.vstack([heads, heads.swapaxes(1, 2)])))
    assert_allclose(encoded["attention"], steps[:, [0, 2, 3], 1].T, atol=0.51)
    backward = [np.zeros(8), steps[:, 2, 0], steps[:, 3, [0, 2]].max(axis=1)]
    assert_allclose(encoded["backward"], backward, atol=0.51)
