"""Writing that is all or nothing, safetensors with JSON, and the cache. Nothing is pickled."""

import json
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4
from zlib import crc32

import numpy as np
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from evtorch.errors import EvtorchError, read_text

log = logging.getLogger(__name__)

Arrays = dict[str, np.ndarray]
MODEL_VERSION = 1


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path for a file or folder, which takes the place of ``path`` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid4().hex}.partial")
    old = scratch.with_suffix(".old")
    try:
        yield scratch
        if path.exists() and not (path.is_dir() if scratch.is_dir() else path.is_file()):
            raise EvtorchError(f"{path} is in the way, and is of another kind than what is written")
        if path.is_dir():
            path.rename(old)
        scratch.replace(path)
    finally:
        # Stopped between the two renames, the old folder is the only whole one.
        if old.exists() and not path.exists():
            old.rename(path)
        _remove(scratch)
        _remove(old)


def remove_partial(folder: Path) -> None:
    """Clear what a killed writer left in a folder that has no other writer."""
    for leftover in list(folder.rglob(".*.partial")):
        _remove(leftover)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def write_json(path: Path, value: Any) -> None:
    write_bytes(path, (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode())


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise EvtorchError(f"{path}:{error.lineno}: damaged JSON: {error.msg}") from None


def write_arrays(path: Path, arrays: Arrays) -> None:
    write_bytes(path, save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))


def read_arrays(path: Path) -> Arrays:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise EvtorchError(f"{path} is damaged: {error}") from None


def write_model(folder: Path, header: dict[str, Any], arrays: Arrays) -> None:
    """``model.safetensors``, and ``model.json`` with its checksum and the format's version."""
    with replacing(folder) as scratch:
        write_arrays(scratch / "model.safetensors", arrays)
        stamped = {"format_version": MODEL_VERSION, **header, "sha256": _model_checksum(scratch)}
        write_json(scratch / "model.json", stamped)


@contextmanager
def reading_model(folder: Path, task: str) -> Iterator[tuple[Any, Arrays]]:
    """What ``write_model`` wrote. A key that the caller finds missing counts as damage."""
    try:
        header = read_json(folder / "model.json")
        if header["format_version"] > MODEL_VERSION:
            raise EvtorchError(
                f"{folder} has format version {header['format_version']}, and this evtorch reads "
                f"up to {MODEL_VERSION}; upgrade evtorch"
            )
        if header["task"] != task:
            raise EvtorchError(f"{folder} is a model for {header['task']}, and not for {task}")
        if header["sha256"] != _model_checksum(folder):
            raise EvtorchError(f"{folder / 'model.safetensors'} is damaged: its checksum differs")
        yield header, read_arrays(folder / "model.safetensors")
    except (FileNotFoundError, NotADirectoryError) as error:
        lacking = Path(error.filename).name
        raise EvtorchError(f"{folder} is not a model: it lacks {lacking}") from None
    except EvtorchError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise EvtorchError(f"{folder / 'model.json'} is damaged: {error!r}") from None


def _model_checksum(folder: Path) -> str:
    return sha256((folder / "model.safetensors").read_bytes()).hexdigest()


def write_checked(path: Path, arrays: Arrays) -> None:
    """Write work that can be done again. A checksum stands in for waiting on the disk."""
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(save({**arrays, "checksum": np.array([_checksum(arrays)])}))


def read_checked(path: Path) -> Arrays | None:
    """What ``write_checked`` wrote, or ``None`` if that is absent or damaged."""
    try:
        arrays = load_file(path)
    except (OSError, SafetensorError):
        return None
    return arrays if np.array_equal(arrays.pop("checksum", []), [_checksum(arrays)]) else None


def _checksum(arrays: Arrays) -> int:
    total = 0
    for name, array in sorted(arrays.items()):
        total = crc32(array.data, crc32(f"{name}{array.dtype}{array.shape}".encode(), total))
    return total


def as_array(value: Any) -> np.ndarray:
    """A JSON value as bytes, to be stored beside other arrays."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def from_array(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())


def digest(value: Any) -> str:
    """A name for any JSON value."""
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@cache
def code_digest(*files: Path) -> str:
    """Changes with these files, or by default with any source or data file of the package."""
    package = Path(__file__).parent
    paths = files or sorted(p for end in ("py", "txt", "xz") for p in package.rglob(f"*.{end}"))
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def cache_home() -> Path:
    return user_cache_path("evtorch")


class Cache:
    """Arrays by key. Jobs may share it without locks, since an entry appears by one rename."""

    def __init__(self, folder: Path | str | None, *code: Path) -> None:
        self.folder = None if folder is None else Path(folder).expanduser() / code_digest(*code)
        self._writable = True

    def of_code(self, *files: Path) -> "Cache":
        """For costly entries that depend only on these files, and should outlive other edits."""
        return Cache(self.folder and self.folder.parent, *files)

    def get(self, key: Any, build: Callable[[], Arrays]) -> Arrays:
        if self.folder is None:
            return build()
        path = self.folder / f"{digest(key)}.safetensors"
        if (arrays := read_checked(path)) is None:
            arrays = build()
            try:
                if self._writable:
                    write_checked(path, arrays)
            except OSError as error:
                self._writable = False
                log.warning("Carrying on without writing to the cache: %s", error)
        return arrays
