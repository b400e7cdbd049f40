"""Folds, metrics and significance."""

from evtorch.evaluation.folds import make_folds, shuffled
from evtorch.evaluation.metrics import TIE, Counts, best_threshold

__all__ = ["TIE", "Counts", "best_threshold", "make_folds", "shuffled"]
