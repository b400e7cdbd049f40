"""Precision, recall and F, and the threshold that gives the best F."""

from dataclasses import dataclass

import numpy as np

# Equal scores can differ in their last bits, by the order of a sum.
TIE = 1e-9


@dataclass(frozen=True)
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def scores(self) -> dict[str, float]:
        """From 0 to 100."""
        return {
            "precision": 100 * self.correct / max(self.predicted, 1),
            "recall": 100 * self.correct / max(self.gold, 1),
            "f1": 200 * self.correct / max(self.predicted + self.gold, 1),
        }


def best_threshold(scores: np.ndarray, correct: np.ndarray, gold: int) -> tuple[float, float]:
    """The cut with the best F, midway between two scores, and that F; 0 if nothing is correct.

    ``correct`` may hold probabilities, and F is then the one to expect.
    """
    if not correct.any():
        return 0.0, 0.0
    order = np.argsort(-scores, kind="stable")
    scores = np.append(scores[order], scores.min() - 1)
    f1 = 200 * correct[order].cumsum() / (np.arange(1, len(order) + 1) + gold)
    best = np.where(-np.diff(scores) > TIE, f1, -1).argmax()
    return float(scores[best : best + 2].mean()), float(f1[best])
