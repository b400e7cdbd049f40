"""The errors that are the input's fault, and so are shown without a traceback."""

from importlib import import_module
from pathlib import Path
from typing import Any


class EvtorchError(ValueError):
    """Bad data or a bad setting. The message names the cause."""


class FormatError(EvtorchError):
    """A malformed file, reported as ``file:line: cause``."""

    @classmethod
    def at(cls, path: Path | str, line: int, cause: str) -> "FormatError":
        return cls(f"{path}:{line}: {cause}")


def read_text(path: Path | str) -> str:
    """A UTF-8 file's text, without a byte-order mark and with plain newlines."""
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError.at(path, line, "this is not UTF-8 text; save it as UTF-8") from None


def require(module: str, extra: str) -> Any:
    """Import a library that only an optional part of evtorch needs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise EvtorchError(
            f'this needs {module} ({error}); in the evtorch folder, run: pip install ".[{extra}]"'
        ) from None
