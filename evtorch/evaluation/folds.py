"""Folds of whole groups, which depend only on the groups' names and the seed."""

from collections.abc import Iterable
from hashlib import sha256

from evtorch.errors import EvtorchError


def shuffled(groups: Iterable[str], seed: int | str) -> list[str]:
    """The distinct groups in a seeded order that no library's version can change."""
    return sorted(set(groups), key=lambda group: sha256(f"{seed}:{group}".encode()).digest())


def make_folds(groups: Iterable[str], count: int, seed: int | str) -> list[set[str]]:
    order = shuffled(groups, seed)
    if not 2 <= count <= len(order):
        raise EvtorchError(
            f"cannot make {count} folds of {len(order)} document(s): "
            "there must be at least 2 folds, and a document for each"
        )
    return [set(order[fold::count]) for fold in range(count)]
