"""Fetches the corpus files that a folder lacks."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pooch
from tqdm import tqdm

from evtorch.errors import EvtorchError
from evtorch.storage import cache_home, read_json


def default_root(corpus: str) -> Path:
    """Under ``$EVTORCH_DATA``, or else the user's cache folder. GUM's layers share a folder."""
    home = Path(os.environ.get("EVTORCH_DATA") or cache_home()).expanduser()
    return home / corpus.removesuffix("_own")


@dataclass(frozen=True)
class Source:
    """A corpus at ``url``, with the SHA-256 of each file by its relative path."""

    url: str
    checksums: dict[str, str]

    @classmethod
    def of(cls, corpus: str, url: str) -> "Source":
        return cls(url, read_json(Path(__file__).with_name("checksums") / f"{corpus}.json"))

    def complete(self, root: Path, files: Iterable[str]) -> None:
        """Download those of ``files`` that are not under ``root``. The rest are never touched."""
        missing = [name for name in files if not (root / name).exists()]
        if unknown := [name for name in missing if name not in self.checksums]:
            raise EvtorchError(f"{root} lacks files that are not in the release: {_some(unknown)}")
        if not missing:
            return
        pooch.get_logger().setLevel(logging.WARNING)
        base = self.url.rstrip("/")
        with tqdm(missing, "Downloading", unit="file") as progress:
            for done, name in enumerate(progress):
                path, checksum = root / name, f"sha256:{self.checksums[name]}"
                try:
                    pooch.retrieve(f"{base}/{name}", checksum, path.name, path.parent)
                except (OSError, ValueError) as error:
                    raise EvtorchError(
                        f"could not download {name}: {error}\n"
                        f"Put these files from {base}/ under {root}, keeping their folders: "
                        f"{_some(missing[done:])}\n"
                        "Or point data.root or EVTORCH_DATA at a copy of the corpus."
                    ) from None


def _some(names: list[str]) -> str:
    if len(names) <= 6:
        return ", ".join(names)
    folders = dict.fromkeys(f"{Path(name).parent.as_posix()}/" for name in names)
    return f"{', '.join(names[:6])} and {len(names) - 6} more, all in {' and '.join(folders)}"
