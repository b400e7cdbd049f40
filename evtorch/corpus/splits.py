"""How corpora say which documents are their test sets."""

import re
from pathlib import Path

from evtorch.errors import FormatError, read_text

_SPLITS = dict.fromkeys(["train", "dev", "development"], "train") | {
    "test": "test",
    "test2": "test",
}


def read_splits(path: Path) -> list[tuple[str, str]]:
    """Each document of GUM's ``splits.md``, with "train" (which includes dev) or "test"."""
    listed, split = [], None
    for line in read_text(path).split("\n"):
        match line.split():
            case ["##", heading, *_]:
                split = _SPLITS.get(heading.lower())
            case ["*" | "-", name] if split:
                listed.append((name, split))
    if not listed:
        raise FormatError.at(path, 1, "no '* name' line under '## train', '## dev' or '## test'")
    return sorted(listed)


def is_test_path(path: Path) -> bool:
    """By the end of the file's name, as in ``en_gum-corefud-test.conllu``, or else its folders."""
    names = [*path.parent.parts, re.split(r"[-_.]", path.name.rpartition(".")[0])[-1]]
    return next((_SPLITS[name] for name in reversed(names) if name in _SPLITS), "") == "test"
