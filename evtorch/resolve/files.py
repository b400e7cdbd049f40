"""Finds and reads the files to resolve. A bad file costs only itself."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from evtorch.corpus import conll2012
from evtorch.corpus.conllu import read_conllu
from evtorch.corpus.corefud import as_document
from evtorch.corpus.ptb import read_trees
from evtorch.errors import EvtorchError, FormatError, read_text
from evtorch.resolve.pipeline import Source
from evtorch.text.parser import MOST_CHARACTERS, TOO_LONG, check_size

# By the end of a file's name. Any other file that is named outright is text.
_KINDS = {".txt": "text", ".ptb": "trees", ".mrg": "trees", ".parse": "trees"}
_KINDS |= {".trees": "trees", "conll": "conll2012", ".conll2012": "conll2012", ".conllu": "conllu"}


def _kind(path: Path) -> str | None:
    return next((kind for end, kind in _KINDS.items() if path.name.lower().endswith(end)), None)


def find_files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        inside = [
            each
            for each in sorted(path.rglob("*"))
            if not each.is_dir()
            and not any(p.startswith(".") for p in each.relative_to(path).parts)
        ]
        known = list(filter(_kind, inside))
        if not known:
            raise EvtorchError(f"no file under {path} ends in {', '.join(_KINDS)}")
        if len(known) < len(inside):
            _tell(f"Skipped {len(inside) - len(known)} file(s) of other kinds under {path}")
        files += known
    return files


def _tell(line: str) -> None:
    tqdm.write(line, sys.stderr)


@dataclass
class FileReader:
    """``kind``, if it is given, overrides what the files' names suggest."""

    kind: str | None
    encoding: str
    failures: int = 0

    def sources(self, files: list[Path]) -> Iterator[tuple[str, Source]]:
        for path in tqdm(files, "Resolving", unit="file", disable=None, leave=False, delay=1):
            try:
                yield from self._read(path)
            except FormatError as error:
                self.report(error)
            except (EvtorchError, OSError) as error:
                self.report(EvtorchError(f"{path}: {getattr(error, 'strerror', error)}"))

    def report(self, error: EvtorchError) -> None:
        self.failures += 1
        _tell(f"error: {error}")

    def _read(self, path: Path) -> list[tuple[str, Source]]:
        match self.kind or _kind(path):
            case "trees":
                documents = [read_trees(path, self.encoding)]
            case "conll2012":
                documents = conll2012.read_file(path, self.encoding)
            case "conllu":
                documents = list(map(as_document, read_conllu(path, self.encoding)))
            case _:
                # No encoding takes over four bytes a character, so a huge file need not be read.
                if path.stat().st_size > 4 * (MOST_CHARACTERS + 1):
                    raise EvtorchError(TOO_LONG)
                check_size(text := read_text(path, self.encoding, newline=""))
                return [(str(path), text)]
        return [(each.name, each) for each in documents] or [(str(path), "")]
