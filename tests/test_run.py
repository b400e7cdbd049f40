"""Whole runs, in this process."""

import weakref
from dataclasses import replace

import pytest
from conftest import needs_gpu
from helpers import QUICK, as_conll, config, design, labelled, run_here
from numpy.testing import assert_allclose

from evtorch import EvtorchError
from evtorch.evaluation import make_folds
from evtorch.instances.fixed_pairs import FixedPairs
from evtorch.instances.gold import gold_links
from evtorch.resolver.settings import FEATURE_NAMES
from evtorch.resolver.training import Trainer
from evtorch.run.launch import CONF
from evtorch.svm import DualSolver

EXPERIMENTS = sorted(path.stem for path in (CONF / "experiment").iterdir())
EXPERIMENTS.remove("nominalization")


def write_corpus(root, documents):
    root.mkdir()
    for number, doc in enumerate(documents):
        (root / f"{number}.gold_conll").write_text(as_conll(doc), encoding="utf-8")
    return "data=conll2012", f"data.root={root}"


def assert_same_links(ours, theirs, tolerance):
    assert [{**link, "score": 0} for link in ours] == [{**link, "score": 0} for link in theirs]
    assert_allclose([x["score"] for x in ours], [x["score"] for x in theirs], atol=tolerance)


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return run_here(tmp_path_factory.mktemp("usual"), *QUICK, "save_model=false")


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_experiment_runs_and_its_links_match_its_metrics(tmp_path, sample, request, name):
    more = request.getfixturevalue("tiny_encoder") if name == "twin_semantic" else ()
    metrics, links = run_here(tmp_path, "eval=test", "model.inner_folds=2", *more, name=name)
    links = [link for link in links if not link["pronoun"]]
    assert metrics["gold_links"] == 31
    assert metrics["predicted_links"] == len(links) > 0
    assert not {link["doc"] for link in links} & {doc.name for doc in sample}
    assert (tmp_path / "model" / "model.json").exists()


def test_metrics_follow_from_the_links_and_the_gold_chains(usual, sample):
    metrics, links = usual
    by_name = {doc.name: doc for doc in sample}
    gold = {doc.name: gold_links(doc) for doc in sample}
    right = sum(link["verb"] in gold[link["doc"]].get(link["head"], ()) for link in links)
    total = sum(map(len, gold.values()))
    assert metrics["precision"] == pytest.approx(100 * right / len(links))
    assert metrics["recall"] == pytest.approx(100 * right / total)
    assert metrics["f1"] == pytest.approx(200 * right / (len(links) + total))
    assert metrics["f1_mean"] == pytest.approx(sum(fold["f1"] for fold in metrics["folds"]) / 3)
    assert sorted(name for fold in metrics["folds"] for name in fold["documents"]) == sorted(gold)
    for link in links:
        doc = by_name[link["doc"]]
        assert link["anaphor_text"] == doc.text(link["anaphor"])
        assert (link["head_text"], link["verb_text"]) == (
            doc.words[link["head"]],
            doc.words[link["verb"]],
        )


def test_the_twin_model_beats_both_rules(usual, tmp_path):
    for rule in "nearest_verb", "same_root":
        assert usual[0]["f1"] > run_here(tmp_path / rule, *QUICK, name=rule)[0]["f1"]


def test_the_same_seed_gives_the_same_links_with_or_without_the_cache(usual, tmp_path):
    assert (
        run_here(tmp_path / "a", *QUICK, "seed=0", "cache_dir=null", "save_model=false")[1]
        == usual[1]
    )
    assert run_here(tmp_path / "b", *QUICK, "seed=1", "save_model=false")[1] != usual[1]


@pytest.mark.parametrize(
    "override", ["backend=torch", pytest.param("trainer.accelerator=gpu", marks=needs_gpu)]
)
def test_every_back_end_gives_the_same_links(usual, tmp_path, override):
    assert_same_links(run_here(tmp_path, *QUICK, "save_model=false", override)[1], usual[1], 1e-4)


@pytest.mark.parametrize("entities", ["gold", "predicted"])
@pytest.mark.parametrize("experiment", ["twin_minexp", "twin_semantic"])
def test_a_test_folds_gold_verb_links_change_none_of_its_predictions(
    tmp_path, sample, request, entities, experiment
):
    more = request.getfixturevalue("tiny_encoder") if experiment == "twin_semantic" else ()
    held = make_folds((doc.group for doc in sample), 3, 0)[0]

    def scramble(doc):
        """Take out every verb, then give some to chains and phrases that had none."""
        verbs = [(at, at + 1) for at, tag in enumerate(doc.tags) if tag.startswith("VB")]
        chains = [[span for span in chain if not doc.is_verb(span)] for chain in doc.chains]
        chains = [chain for chain in chains if len(chain) > 1] if entities == "gold" else []
        chains.append([(doc.sentences[-1].start, doc.sentences[-1].start + 2)])
        return replace(doc, chains=[[*chain, verbs.pop()] for chain in chains])

    runs = []
    for name, change in ("before", lambda doc: doc), ("after", scramble):
        data = write_corpus(tmp_path / name, [change(d) if d.group in held else d for d in sample])
        overrides = [*QUICK, *data, "eval.fold=0", f"entities={entities}", "cache_dir=null"]
        runs.append(run_here(tmp_path / f"{name}_run", *overrides, *more, name=experiment))
    assert runs[0][1] == runs[1][1] != []
    assert runs[0][0]["f1"] != runs[1][0]["f1"]


def test_a_gold_anaphor_that_the_parser_missed_still_counts(tmp_path, sample):
    unparsed = tmp_path / "corpus"
    data = write_corpus(unparsed, sample)
    for path in unparsed.iterdir():
        path.write_text(path.read_text(encoding="utf-8").replace("(NP", "(X"), encoding="utf-8")
    metrics, links = run_here(tmp_path / "run", *data, name="nearest_verb")
    assert (metrics["gold_links"], metrics["recall"], links) == (137, 0, [])
    with pytest.raises(EvtorchError, match="nothing to learn"):
        run_here(tmp_path / "twin", *data)


def test_each_feature_can_be_switched_off_in_two_ways(sample):
    assert sorted(config().features) == sorted(FEATURE_NAMES)

    def columns(*overrides):
        prepared = labelled(sample[:1], design("experiment=flat", *overrides))[0].prepared
        return set(prepared.columns(FixedPairs([]), training=False))

    everything = columns()
    removed = [everything - columns(f"without={name}") for name in FEATURE_NAMES]
    assert all(removed)
    assert sorted(name for each in removed for name in each) == sorted(everything - {"constant"})
    assert columns("features.Position=false") == columns("without=Position")


def test_a_fold_run_alone_equals_that_fold_of_the_whole_run(usual, tmp_path):
    metrics, _ = run_here(tmp_path, *QUICK, "eval.fold=1")
    assert metrics["folds"] == usual[0]["folds"][1:2]


def test_a_held_document_stays_out_of_training_in_every_corpus(tmp_path, sample, monkeypatch):
    trained_on, fit = [], Trainer.fit
    monkeypatch.setattr(Trainer, "fit", lambda *args: trained_on.append(args[1]) or fit(*args))
    data = write_corpus(tmp_path / "corpus", sample[:20])
    metrics, _ = run_here(tmp_path / "run", *QUICK, *data, "extra=[sample]", "eval.fold=0")
    held = set(metrics["folds"][0]["documents"])
    assert metrics["gold_links"] == sum(len(gold_links(d)) for d in sample if d.name in held)
    final, *inner = (
        [{d.group for d in own if d.source == s} for s in (0, 1)] for own in trained_on
    )
    assert final[1] == {doc.group for doc in sample} - held
    assert all(extra - main == {doc.group for doc in sample[20:]} for main, extra in inner)


def test_a_finished_fit_leaves_no_kernel_matrix_behind(tmp_path, monkeypatch):
    grams, most, start = weakref.WeakSet(), [], DualSolver.__init__

    def counted(solver, gram, *arguments):
        most.append(len(grams))
        grams.add(gram)
        start(solver, gram, *arguments)

    monkeypatch.setattr(DualSolver, "__init__", counted)
    run_here(tmp_path, *QUICK, "eval.fold=0")
    assert most == [0, 0, 0]


def test_other_settings_never_resume_and_lose_nothing(tmp_path):
    first, _ = run_here(tmp_path, *QUICK, name="same_root")
    second, _ = run_here(tmp_path, *QUICK, name="nearest_verb")
    assert second["predicted_links"] > first["predicted_links"]
    assert "same_root" in (tmp_path / "superseded/0/metrics.json").read_text()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.tree=medium", "model.tree must be one of min, simple, full, none"),
        ("without=Morf", "without must be one of Morph, Synonym"),
        ("entities=silver", "gold, predicted"),
        ("backend=c", "backend must be one of"),
        ("eval.fold=10", "from 0 to 9"),
        ("eval.folds=31", "cannot make 31 folds of 30"),
        ("model.C=0", "model.C must be above 0"),
        ("train_share=2", "at most 1"),
        ("model=semantic model.null_candidate=false", "without=detector"),
        ("model=hmm1 without=Morph", "without is a setting for event links"),
    ],
)
def test_a_bad_value_is_explained(tmp_path, override, message):
    with pytest.raises(EvtorchError, match=message):
        run_here(tmp_path, *override.split())
