"""What a fold leaves behind, and its summary over folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from evtorch.evaluation.metrics import Counts

# Of a run folder's run.json and folds/.
FORMAT_VERSION = 1


@dataclass(frozen=True)
class FoldResult:
    """The test documents of one fold, as plain JSON values.

    Attributes:
        inner_f1: F on the training set's held-out documents; ``None`` for a rule.
        documents: By name: correct, predicted and gold links.
        links: The lines of ``links.jsonl``.
        right_margins, wrong_margins: Every anaphor's best score less the threshold.
        pronouns: Like ``documents``, for a model that links pronouns. The rest leaves them out.
    """

    fold: int
    threshold: float
    inner_f1: float | None
    documents: dict[str, list[int]]
    links: list[dict[str, Any]]
    right_margins: list[float]
    wrong_margins: list[float]
    seconds: dict[str, float]
    pronouns: dict[str, list[int]] = field(default_factory=dict)

    @property
    def counts(self) -> Counts:
        return sum((Counts(*counts) for counts in self.documents.values()), Counts())

    def of_pronouns(self) -> "FoldResult":
        return replace(self, documents=self.pronouns)


def summarise(folds: Sequence[FoldResult]) -> dict[str, Any]:
    """Scores pooled over the folds, with each fold's own."""
    inner = [fold.inner_f1 for fold in folds if fold.inner_f1 is not None]
    return {
        **describe(sum((fold.counts for fold in folds), Counts())),
        "f1_mean": fmean(fold.counts.scores["f1"] for fold in folds),
        "inner_f1": fmean(inner) if inner else None,
        **_pronouns(folds),
        "folds": [
            {
                "fold": fold.fold,
                **describe(fold.counts),
                "threshold": fold.threshold,
                "inner_f1": fold.inner_f1,
                "documents": list(fold.documents),
            }
            for fold in folds
        ],
    }


def _pronouns(folds: Sequence[FoldResult]) -> dict[str, Any]:
    if not any(fold.pronouns for fold in folds):
        return {}
    return {"pronouns": describe(sum((fold.of_pronouns().counts for fold in folds), Counts()))}


def describe(counts: Counts) -> dict[str, float]:
    return {
        **counts.scores,
        "gold_links": counts.gold,
        "predicted_links": counts.predicted,
        "correct_links": counts.correct,
    }
