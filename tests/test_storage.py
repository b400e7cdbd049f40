from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from evtorch import EvtorchError, storage, write_svmlight_tk

VALUES = {"x": np.arange(1000.0), "none": np.zeros((2, 0))}


def test_a_failed_write_leaves_the_old_folder_and_nothing_else(tmp_path):
    storage.write_json(tmp_path / "model" / "a.json", 1)
    with pytest.raises(OSError, match="full"), storage.replacing(tmp_path / "model") as scratch:
        storage.write_json(scratch / "a.json", 2)
        raise OSError("full")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert storage.read_json(tmp_path / "model" / "a.json") == 1


def test_a_file_never_takes_the_place_of_a_folder(tmp_path):
    storage.write_json(tmp_path / "work" / "a.json", 1)
    with pytest.raises(EvtorchError, match="in the way"):
        write_svmlight_tk(tmp_path / "work", ["(A b)"], [1])
    assert [path.name for path in tmp_path.rglob("*")] == ["work", "a.json"]


def test_ctrl_c_between_the_two_renames_brings_the_old_folder_back(tmp_path, monkeypatch):
    def interrupt(*paths):
        raise KeyboardInterrupt

    storage.write_json(tmp_path / "model" / "a.json", 1)
    with pytest.raises(KeyboardInterrupt), storage.replacing(tmp_path / "model") as scratch:
        storage.write_json(scratch / "a.json", 2)
        monkeypatch.setattr(Path, "replace", interrupt)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert storage.read_json(tmp_path / "model" / "a.json") == 1


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:4000] + b"oops" + data[4004:]],
)
def test_an_entry_is_built_once_and_again_only_if_damaged(tmp_path, damage):
    cache, builds = storage.Cache(tmp_path), []

    def get(key):
        return cache.get(key, lambda: builds.append(key) or VALUES)["x"]

    assert np.array_equal(get("a"), get("a"))
    (entry,) = tmp_path.rglob("*.safetensors")
    entry.write_bytes(damage(entry.read_bytes()))
    assert all(np.array_equal(get(key), VALUES["x"]) for key in "aab")
    assert builds == ["a", "a", "b"]


def test_jobs_can_fill_one_cache_at_once(tmp_path):
    def job(_):
        return [storage.Cache(tmp_path).get(key, lambda: VALUES)["x"].sum() for key in range(20)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, range(4))) == [[499_500] * 20] * 4
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 20


def test_a_cache_that_cannot_be_written_costs_only_a_warning(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert storage.Cache(tmp_path / "file").get("a", lambda: VALUES) is VALUES
    assert "without writing to the cache" in caplog.text
