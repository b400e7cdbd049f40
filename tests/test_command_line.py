"""Whole runs as a user starts them, each in a new process."""

import shutil
import signal
import subprocess
import sys
import time

import pytest
from helpers import QUICK, command, evtorch, results, run_here, train
from test_run import assert_same_links

from evtorch.corpus.conll2012 import SAMPLE


def test_the_main_job_runs_on_torch_alone(tmp_path):
    hide_numba = "import sys; sys.modules['numba'] = None"
    done = train("experiment=twin_minexp", "backend=torch", *QUICK, cwd=tmp_path, before=hide_numba)
    assert done.returncode == 0, done.stderr
    assert "no benchmark" in done.stdout
    assert "data=gum" in done.stdout
    (folder,) = tmp_path.glob("outputs/twin_minexp-sample-*")
    metrics, links = results(folder)
    assert set(metrics["seconds"]) == {"read", "prepare", "train", "score", "model"}
    assert sorted(path.name for path in (folder / "model").iterdir()) == [
        "model.json",
        "model.safetensors",
    ]
    assert "duality_gap" in (folder / "logs/fold_0/version_0/metrics.csv").read_text()
    assert_same_links(links, run_here(tmp_path / "numba", *QUICK, "save_model=false")[1], 1e-4)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.c=2", "no setting model.c; the valid ones there are kind, flat"),
        ("features.Morf=false", "valid ones there are Morph, Synonym"),
        ("experiment=twin", "twin_minexp"),
    ],
)
def test_a_mistyped_name_lists_the_valid_ones(tmp_path, override, message):
    done = train(override, cwd=tmp_path)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_paths_need_no_quotes_but_the_shells(tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "José's corpus (v=2)")
    paths = "data.root=José's corpus (v=2)", "hydra.run.dir=C=1 run"
    done = train("experiment=same_root", "data=conll2012", *paths, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert results(tmp_path / "C=1 run")[1] == run_here(tmp_path / "plain", name="same_root")[1]


def test_a_malformed_file_gives_no_traceback(tmp_path):
    (tmp_path / "a.gold_conll").write_text(
        "#begin document (a); part 000\na 0 0 word\n#end document"
    )
    done = train("data=conll2012", "data.root=.", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.endswith("error: a.gold_conll:2: 4 columns; expected 12 or more\n")
    assert "Traceback" not in done.stderr


def test_a_full_disk_gives_a_message_and_leaves_nothing_half_written(tmp_path):
    # Python ignores the signal, so a write past this size fails as it does on a full disk.
    cap = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))"
    done = train(*QUICK, "backend=torch", "hydra.run.dir=run", cwd=tmp_path, before=cap)
    assert done.stderr.endswith("File too large\n")
    assert "Traceback" not in done.stderr
    assert not [*tmp_path.glob("run/model"), *tmp_path.rglob(".*.partial")]


def test_a_stopped_run_finds_its_folder_and_ends_with_the_same_result(tmp_path):
    # A small budget makes working sets small, so that each fit lasts long enough to interrupt.
    overrides = ["experiment=flat", *QUICK, "memory_mb=2", "save_model=false"]
    arguments = [*overrides, "trainer.checkpoint_seconds=0"]
    # A shell starts a background job with Ctrl-C ignored.
    hear = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    stops = (signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)
    for fold, (stop, status) in enumerate(stops):
        with subprocess.Popen(
            **command(*arguments, cwd=tmp_path, before=hear), stdout=subprocess.DEVNULL
        ) as job:
            while not any(tmp_path.glob(f"outputs/*/checkpoints/fold_{fold}_final.safetensors")):
                assert job.poll() is None
                time.sleep(0.005)
            job.send_signal(stop)
        assert job.returncode in (status, -stop)
        assert not any(tmp_path.glob("outputs/*/metrics.json"))
    done = train(*arguments, cwd=tmp_path)
    assert "Fold 1 was already finished" in done.stdout
    assert "Resuming fold_2_final from step" in done.stdout
    (folder,) = tmp_path.glob("outputs/*")
    assert results(folder)[1] == run_here(tmp_path / "unbroken", *overrides[1:], name="flat")[1]
    assert not [*folder.rglob("*.partial"), *folder.glob("checkpoints")]


@pytest.mark.parametrize("launcher", ["launcher=joblib", "hydra/launcher=submitit_local"])
def test_folds_run_as_separate_jobs_and_the_report_joins_them(tmp_path, launcher):
    done = train(
        "-m", launcher, "experiment=same_root", "eval.folds=2", "eval.fold=0,1", cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert evtorch("report", "multirun", cwd=tmp_path).returncode == 0
    whole, _ = run_here(tmp_path / "whole", "eval.folds=2", name="same_root")
    (row,) = (tmp_path / "multirun/report/runs.csv").read_text().splitlines()[1:]
    assert row.split(",")[:4:3] == ["same_root", f"{whole['f1']:.1f}"]


def test_the_tuner_maximises_the_score_inside_the_training_fold(tmp_path):
    done = train("sweep=tune", *QUICK, "hydra.sweeper.n_trials=2", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    inner = [results(path.parent)[0]["inner_f1"] for path in tmp_path.rglob("metrics.json")]
    best = next(tmp_path.rglob("optimization_results.yaml")).read_text()
    assert len(inner) == 2
    assert f"best_value: {max(inner)}" in best


def test_the_compiled_loops_keep_to_torchs_number_of_threads():
    check = (
        "import torch, evtorch; torch.set_num_threads(1); evtorch.TreeKernel()(['(A (B c))']); "
        "import numba; print(torch.get_num_threads(), numba.get_num_threads())"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "1 1\n"


def test_importing_and_asking_for_help_load_no_tensor_library():
    check = "import sys, evtorch, evtorch.cli, evtorch.run.launch; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False\n"
