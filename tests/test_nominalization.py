from itertools import product

import numpy as np
import pytest
import torch
from helpers import config, evtorch, run_here, solve
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from evtorch import EvtorchError
from evtorch.kernels import Compute
from evtorch.nominalization import bayes
from evtorch.nominalization.detector import KINDS, Detector
from evtorch.nominalization.formats import SAMPLE, Token, read_lines
from evtorch.nominalization.lexicon import learn_lexicon
from evtorch.nominalization.text import NONE, Text, keys_of
from evtorch.nominalization.viterbi import viterbi
from evtorch.report import write_report
from evtorch.run.settings import NominalizationSettings

SENTENCES = [line.tokens for _, line in read_lines(SAMPLE, "sinica", "utf-8") if line.tokens]


def read(tmp_path, text, tagset="sinica"):
    (tmp_path / "in.txt").write_bytes(text.encode())
    return [line.tokens for _, line in read_lines(tmp_path / "in.txt", tagset, "utf-8")]


def trained(kind, sentences=SENTENCES, *overrides):
    settings = NominalizationSettings.of(
        config("experiment=nominalization", f"model={kind}", *overrides)
    )
    return Detector.train(
        Text.of(sentences, 3), settings.model, "sinica", Compute(), lambda s: solve(s, "")
    )


def test_the_three_forms(tmp_path):
    tree = "#1:1.[4] S(a:NP(p:Nv4:研究|Head:Nab:人員)|Head:VC2[+NEG]:不來)# 。(PERIODCATEGORY)\r\n"
    rest = [Token("人員", "Na", False, False), Token("不來", "VC", True, False)]
    assert read(tmp_path, tree)[0][:3] == [Token("研究", "", True, True), *rest]
    corpus = "\ufeff%% header\n\n1. 研究(VE)[+nom]\u3000人員(Na)\t不來(VC)"
    assert read(tmp_path, corpus) == [[], [], [Token("研究", "VE", True, True), *rest]]
    (daily,) = read(tmp_path, "19980101-01-001-001/m [广播/vn 电台/n]nt 1/2/m", "peoples_daily")
    assert [(t.word, t.nominal) for t in daily] == [("广播", True), ("电台", False), ("1/2", False)]
    with pytest.raises(EvtorchError, match=r"in\.txt:2: expected word\(TAG\)"):
        read(tmp_path, "他(Nh)\n他/r")


def test_the_treebank_sample_has_its_known_counts(sinica_root):
    lines = [line.tokens for _, line in read_lines(sinica_root / "parsed", "sinica", "utf-8")]
    assert (len(lines), sum(token.nominal for line in lines for token in line)) == (10_000, 1902)


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(1, 3), st.integers(0, 999))
def test_viterbi_finds_the_best_of_all_paths(lengths, choices, seed):
    torch.manual_seed(seed)
    states, emissions = (
        torch.randint(4, (sum(lengths), choices)),
        torch.randn(sum(lengths), choices),
    )
    transitions = torch.randn(5, 5)

    def worth(tokens, path):
        own = [4, *states[tokens, path].tolist(), 4]
        return float(transitions[own[:-1], own[1:]].sum() + emissions[tokens, path].sum())

    chosen = viterbi(states, emissions, transitions, torch.tensor(lengths))
    for tokens in torch.arange(sum(lengths)).split(lengths):
        paths = map(list, product(range(choices), repeat=len(tokens)))
        best = max(worth(tokens, path) for path in paths)
        assert worth(tokens, chosen[tokens]) == pytest.approx(best, abs=1e-5)


def test_a_training_verb_is_looked_up_without_its_own_part(tmp_path):
    sentences = read(tmp_path, "甲(VC) 乙(VE) 丙(Nv1)\n甲(Nv1) 丙(Nv1)\n甲(VC)")
    _, text = learn_lexicon(Text.of(sentences, 1))
    known = keys_of(["VC"])[0]
    assert text.tag.tolist() == [known, NONE, NONE, known, NONE, known]


@pytest.mark.parametrize("kind", KINDS)
def test_gold_tags_reach_no_model_and_unseen_verbs_get_a_finite_score(kind):
    model, held = (
        trained(kind, SENTENCES[10:]),
        [*SENTENCES[:10], [Token("未見", "VZ", True, False)]],
    )
    flipped = [
        [
            t._replace(tag="" if not t.nominal else "VA", nominal=not t.nominal) if t.is_verb else t
            for t in own
        ]
        for own in held
    ]
    scores = model.scores(Text.of(held, 1))
    assert np.isfinite(scores).all()
    assert len(set(scores)) > 1
    assert scores.tolist() == model.scores(Text.of(flipped, 1)).tolist()


def test_the_classifier_follows_the_papers_formula():
    model = trained("classifier3")
    _, text = learn_lexicon(Text.of(SENTENCES, 3))
    verbs, label = text.verbs, text.nominal[text.verbs]
    contexts = [text.beside(values, side) for values in (text.word, text.tag) for side in (-1, 1)]

    def log_joint(at, nominal):
        givens = [
            text.word[verbs] == text.word[verbs[at]],
            text.tag[verbs] == text.tag[verbs[at]],
            True,
        ]
        own = [(label == nominal) & condition for condition in givens]
        prior = 0.5
        for condition, chosen in reversed(list(zip(givens, own, strict=True))):
            prior = (chosen.sum() + prior) / (np.broadcast_to(condition, len(verbs)).sum() + 1)
        total = np.log(prior)
        for context in contexts:
            same, extra = context == context[at], (len(set(context)) + 1) / 2
            shares = [(same & chosen).sum() / max(chosen.sum(), 1) for chosen in own[:2]]
            floor = extra * (same.sum() + 1) / (len(verbs) + 2 * extra)
            shares.append(((same & own[2]).sum() + floor) / (own[2].sum() + extra))
            total += np.log(np.dot([0.5, 0.3, 0.2], shares))
        return total

    expected = [log_joint(at, True) - log_joint(at, False) for at in range(len(verbs))]
    assert_allclose(bayes.score(model.arrays, text, (0.5, 0.3, 0.2)), expected)


def test_the_six_run_and_the_report_puts_them_beside_the_paper(tmp_path):
    for kind in KINDS:
        metrics, links = run_here(
            tmp_path / kind, f"model={kind}", "eval.folds=3", name="nominalization"
        )
        assert (metrics["gold_links"], metrics["predicted_links"]) == (40, len(links))
        assert metrics["f1"] > 40
    assert write_report(tmp_path, tmp_path / "report") == []
    assert (tmp_path / "report/nominalization.csv").read_text().count(",sample,") == 6


def test_the_svm_takes_contextual_vectors(tmp_path, tiny_encoder):
    encoder = [override.replace("semantic.", "") for override in tiny_encoder]
    run_here(tmp_path, "model=context_svm", "eval.folds=2", *encoder, name="nominalization")
    model = Detector.load(tmp_path / "model")
    assert np.count_nonzero(model.arrays["direction"]) == 16
    assert "[+nom]" in "".join(model.mark(SAMPLE, "utf-8"))


def test_the_command_marks_text_and_replaces_old_marks(tmp_path):
    trained("classifier3").save(tmp_path / "model")
    lines = "他(Nh) 的(DE) 研究(VE) 很(Dfa) 有趣(VH)\n\n我們(Nh) 正在(D) 討論(VE)[+nom] 功課(Na)\n"
    (tmp_path / "in.txt").write_bytes(lines.encode("big5"))
    done = evtorch("nominalize", "in.txt", "--model", "model", "--encoding", "big5", cwd=tmp_path)
    assert done.stdout == lines.replace("[+nom]", "").replace("研究(VE)", "研究(VE)[+nom]")
