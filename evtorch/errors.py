"""The errors that are the input's fault, and so are shown without a traceback."""

from collections.abc import Collection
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


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise EvtorchError(f"{name} must be one of {', '.join(choices)}; not {value!r}")


def check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise EvtorchError(f"there is no text encoding {name!r}") from None


def read_text(path: Path | str, encoding: str = "utf-8", newline: str | None = None) -> str:
    """A file's text without a byte-order mark. ``newline=""`` keeps its line ends as they are."""
    advice = f"this is not {encoding.upper()} text; save it as UTF-8, or name its encoding"
    advice += " (--encoding, or data.encoding for a Chinese corpus)"
    try:
        with Path(path).open(encoding=encoding, newline=newline) as file:
            text = file.read().removeprefix("\ufeff")
    except UnicodeError as error:
        before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
        raise FormatError.at(path, before.count(b"\n") + 1, advice) from None
    # UTF-16 without its mark would pass for UTF-8.
    if (zero := text.find("\0")) >= 0:
        raise FormatError.at(path, text.count("\n", 0, zero) + 1, advice)
    return text


def require(module: str, extra: str) -> Any:
    """Import a library that only an optional part of evtorch needs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise EvtorchError(
            f'this needs {module} ({error}); in the evtorch folder, run: pip install ".[{extra}]"'
        ) from None
