import csv
import shutil

import pytest
from helpers import QUICK, config, run_here
from hydra import compose, initialize_config_dir
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from scipy import stats

from evtorch import EvtorchError
from evtorch.commands import STUDY
from evtorch.evaluation.significance import bootstrap_interval, paired_t_test, precision_recall
from evtorch.report import formats, paper, write_report
from evtorch.report.runs import Role, find_systems
from evtorch.report.tables import Table
from evtorch.run.launch import CONF


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, quick = tmp_path_factory.mktemp("runs"), [*QUICK, "save_model=false"]
    run_here(folder / "flat", *quick, name="flat")
    run_here(folder / "half", *quick, "train_share=0.5", name="flat")
    run_here(folder / "morph", *quick, "without=Morph", name="flat")
    run_here(folder / "seed", *quick, "seed=1", name="same_root")
    run_here(folder / "part", *quick, "eval.fold=1", name="nearest_verb")
    with pytest.raises(EvtorchError):
        run_here(folder / "broken", "model.tree='<script>'")
    return folder


def rows(path):
    return {row[0]: row[1:] for row in csv.reader(path.read_text().splitlines())}


def test_the_report_has_the_papers_tables_and_names_what_is_wrong(runs, tmp_path):
    problems = "\n".join(write_report(runs, tmp_path))
    assert "Failed: broken: model.tree must be one of" in problems
    assert "Left out: nearest_verb lacks fold 0, 2" in problems
    assert "Missing from Table 6: without Synonym;" in problems

    systems = {system.label: system for system in find_systems(runs)[0]}
    flat, ablated = systems["flat"].metrics, systems["flat without=Morph"].metrics
    scores = [[fold["f1"] for fold in each["folds"]] for each in (flat, ablated)]
    p = stats.t.sf(stats.ttest_rel(*scores).statistic, 2)
    row = rows(tmp_path / "table6.csv")["without Morph"]
    assert (row[2], row[5], row[8]) == (f"{ablated['f1']:.1f}", f"{p:.3f}", "6.99")
    assert sum(map(int, rows(tmp_path / "table5.csv")["Here"])) == 137
    assert "not paired: different folds" in (tmp_path / "runs.csv").read_text()

    page = (tmp_path / "report.html").read_text()
    assert page.count('src="data:image/svg') == page.count("src=") == 2
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert r"without Fixed\_Pair &" in (tmp_path / "table6.tex").read_text()


def test_a_damaged_run_is_named_and_the_rest_are_reported(runs, tmp_path):
    copy = shutil.copytree(runs, tmp_path / "runs")
    (copy / "morph/folds/1.json").write_text("{")
    assert any(line.startswith("Unreadable: morph") for line in write_report(copy, tmp_path))
    assert rows(tmp_path / "table6.csv")["without Morph"][0] == "not run"


def test_intervals_curves_and_pairing(runs):
    systems = {system.label: system for system in find_systems(runs)[0]}
    flat = systems["flat"]
    low, high = bootstrap_interval(flat.folds)
    assert 0 < low < flat.metrics["f1"] < high < 100
    precision, recall = precision_recall(flat.folds)
    (at,) = (abs(recall - flat.metrics["recall"]) < 1e-9).nonzero()[0]
    assert flat.metrics["precision"] <= precision[at] < flat.metrics["precision"] + 10
    with pytest.raises(EvtorchError, match="different folds"):
        paired_t_test(flat.folds, systems["same_root seed=1"].folds)


def test_text_stays_text_in_every_format():
    table = Table("t", "T", ["a"], [[r"=1|\input{x}_<b>"]])
    assert formats.as_csv(table).splitlines()[1] == r"'=1|\input{x}_<b>"
    assert r"\textbackslash{}input\{x\}\_" in formats.as_latex(table)
    assert r"| =1\|\\input{x}\_\<b> |" in formats.as_markdown("", [], [table])


def test_the_study_covers_every_row_of_the_report():
    roles = set()
    for sweep in STUDY:
        with initialize_config_dir(str(CONF), version_base="1.3"):
            params = compose(
                "config", [f"sweep={sweep}"], return_hydra_config=True
            ).hydra.sweeper.params
        overrides = OverridesParser.create().parse_overrides(
            [f"{k}={v}" for k, v in params.items()]
        )
        for job in BasicSweeper.split_arguments(overrides, None)[0]:
            settings = config(*job)
            model, without = settings.model, (settings.without,) if settings.without else ()
            roles.add(
                Role(model.kind, model.flat != "none", model.tree, without, settings.train_share)
            )
    assert {role for role in roles if role.share == 1} == {
        row[1] for *_, table in paper.TABLES for row in table
    }
    assert len([role for role in roles if role.share < 1]) == 18


def test_the_gpu_preset_asks_slurm_for_a_gpu_and_uses_it():
    with initialize_config_dir(str(CONF), version_base="1.3"):
        settings = compose("config", ["launcher=slurm_gpu"], return_hydra_config=True)
    assert settings.hydra.launcher._target_.endswith("SlurmLauncher")
    assert (settings.hydra.launcher.gpus_per_node, settings.trainer.accelerator) == (1, "gpu")
