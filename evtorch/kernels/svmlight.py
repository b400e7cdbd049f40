"""SVM-light-TK's example files: ``label |BT| tree |BT| tree |ET| 1:0.5 |BV| 2:1 |EV|``."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from evtorch.errors import EvtorchError, FormatError, read_text
from evtorch.kernels.examples import Examples, Matrix, TreeColumn
from evtorch.storage import write_bytes
from evtorch.trees import BracketError
from evtorch.trees.packed import intern, offsets_of

_NUMBER = r"[-+]?+(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+"
_LABEL = re.compile(_NUMBER, re.ASCII)
_FEATURES = re.compile(rf"\s*+(?:\d{{1,9}}+:{_NUMBER}(?:\s++|$))*+", re.ASCII)
_QUERY = re.compile(r"qid:\S+")


def read_svmlight_tk(path: str | Path) -> tuple[Examples, np.ndarray]:
    """Read examples and their labels from a UTF-8 file.

    Feature 1 is column 0 of a sparse matrix. A ``#`` outside the trees starts a comment,
    and ``qid:`` is ignored. An empty tree or vector scores 0.
    """
    lines, labels, tree_rows, vector_rows = [], [], [], []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip()[:1] in ("", "#"):
            continue
        try:
            label, trees, vectors = _split(line)
        except EvtorchError as error:
            raise FormatError.at(path, number, str(error)) from None
        lines.append(number)
        labels.append(label)
        tree_rows.append(trees)
        vector_rows.append(vectors)

    for noun, rows in ("trees", tree_rows), ("vectors", vector_rows):
        most = max(map(len, rows), default=0)
        for number, row in zip(lines, rows, strict=True):
            if 0 < len(row) < most:
                raise FormatError.at(path, number, f"{len(row)} {noun}, where others have {most}")
            row += [""] * (most - len(row))
    examples = Examples(_trees(tree_rows, path, lines), _vectors(vector_rows, path, lines))
    if len(examples) < len(labels):
        raise FormatError.at(path, lines[0], "no example has a tree or a feature")
    return examples, np.array(labels, dtype=float)


def _split(line: str) -> tuple[str, list[str], list[str]]:
    head, opened, rest = line.partition("|BT|")
    forest, closed, tail = rest.partition("|ET|")
    if opened and not closed:
        raise EvtorchError("|BT| has no |ET| after it")
    label, *others = head.replace("|ET|", " ").split(maxsplit=1) or [""]
    if not _LABEL.fullmatch(label):
        raise EvtorchError(f"expected a numeric label, not {label[:40]!r}")
    text = " ".join([*others, tail]).partition("#")[0]
    if "qid:" in text:
        text = _QUERY.sub("", text)
    vectors, closed, rest = text.partition("|EV|")
    if rest.strip():
        raise EvtorchError(f"text after |EV|: {rest.strip()[:40]!r}")
    trees = forest.split("|BT|") if opened else []
    return label, trees, vectors.split("|BV|") if closed or vectors.strip() else []


def _trees(rows: list[list[str]], path: str | Path, lines: list[int]) -> tuple[TreeColumn, ...]:
    width = len(rows[0]) if rows else 0
    try:
        column = TreeColumn.of([tree.strip() or "()" for row in rows for tree in row])
    except BracketError as error:
        raise FormatError.at(path, lines[error.place // width], error.cause) from None
    return tuple(TreeColumn(column.store, column.index[at::width]) for at in range(width))


def _vectors(rows: list[list[str]], path: str | Path, lines: list[int]) -> tuple[Matrix, ...]:
    if not rows or not (width := len(rows[0])):
        return ()
    texts, index = intern([vector.strip() for row in rows for vector in row])

    def refuse(text: int, cause: str) -> FormatError:
        return FormatError.at(path, lines[int(np.argmax(index == text)) // width], cause)

    # Files repeat the same few features, so each distinct one is checked and converted once.
    features, feature = intern(" ".join(texts).split())
    offsets = offsets_of(np.array([len(text.split()) for text in texts]))
    owner = np.repeat(np.arange(len(texts)), np.diff(offsets))
    joined = " ".join(features)
    if not _FEATURES.fullmatch(joined):
        bad = next(at for at, item in enumerate(features) if not _FEATURES.fullmatch(item))
        cause = f"expected feature:number, not {features[bad][:40]!r}"
        raise refuse(owner[np.argmax(feature == bad)], cause)
    columns, values = np.array(joined.replace(":", " ").split(), float).reshape(-1, 2)[feature].T
    for entry in np.flatnonzero(np.isinf(values))[:1]:
        raise refuse(owner[entry], f"{features[feature[entry]]!r} is too large")
    for entry in np.flatnonzero(columns == 0)[:1]:
        raise refuse(owner[entry], "features are numbered from 1, and this has feature 0")
    shape = (len(texts), int(columns.max(initial=1)))
    matrix = sparse.csr_array((values, (owner, columns.astype(np.int64) - 1)), shape)
    for text in np.flatnonzero(matrix.indptr != offsets)[:1]:
        raise refuse(text - 1, "a feature is given twice")
    return tuple(matrix[index[at::width]] for at in range(width))


def write_svmlight_tk(path: str | Path, X: Any, y: Sequence[float] | np.ndarray) -> None:
    """Write examples for SVM-light-TK, where column 0 becomes feature 1."""
    examples = Examples.of(X)
    if len(examples) != len(y):
        raise EvtorchError(f"{len(examples)} examples but {len(y)} labels")
    trees = [column.brackets() for column in examples.trees]
    matrices = [sparse.csr_array(matrix).sorted_indices() for matrix in examples.vectors]
    vectors = list(map(_spell, matrices))
    lines = []
    for row, label in enumerate(y):
        line = f"{float(label):+.17g}" + "".join(f" |BT| {_for_peer(each[row])}" for each in trees)
        line += " |ET|" if trees else ""
        if vectors:
            line += " " + " |BV| ".join(each[row] for each in vectors) + " |EV|"
        lines.append(line + "\n")
    write_bytes(Path(path), "".join(lines).encode())


def _for_peer(tree: str) -> str:
    return "" if tree == "()" else tree.replace(") (", ")(")


def _spell(matrix: sparse.csr_array) -> list[str]:
    pairs = zip(matrix.indices.tolist(), matrix.data.tolist(), strict=True)
    features = [f"{column + 1}:{value!r}".removesuffix(".0") for column, value in pairs]
    return [" ".join(features[start:end]) for start, end in pairwise(matrix.indptr)]
