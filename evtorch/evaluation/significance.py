"""The paper's t-test over folds, and bootstrap intervals over documents."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import stats

from evtorch.errors import EvtorchError
from evtorch.evaluation.results import FoldResult

_RESAMPLES = 2000


def paired_t_test(better: Sequence[FoldResult], worse: Sequence[FoldResult]) -> float | None:
    """The one-tailed p that ``better``'s F is higher; ``None`` if the differences do not vary."""
    if [set(fold.documents) for fold in better] != [set(fold.documents) for fold in worse]:
        raise EvtorchError("the runs have different folds, so they cannot be paired")
    ours, theirs = (np.array([fold.counts.scores["f1"] for fold in run]) for run in (better, worse))
    if np.ptp(ours - theirs) < 1e-9:
        return None
    return float(stats.ttest_rel(ours, theirs, alternative="greater").pvalue)


def bootstrap_interval(folds: Sequence[FoldResult]) -> tuple[float, float]:
    """The 95% percentile interval of the pooled F, resampling documents."""
    by_name = {name: counts for fold in folds for name, counts in fold.documents.items()}
    counts = np.array([by_name[name] for name in sorted(by_name)])
    correct, predicted, gold = (_resamples(len(counts)) @ counts).T
    low, high = np.percentile(200 * correct / np.maximum(predicted + gold, 1), [2.5, 97.5])
    return float(low), float(high)


@lru_cache(maxsize=4)
def _resamples(count: int) -> np.ndarray:
    """``[resamples, count]`` how often each document is drawn. A sweep's runs share them."""
    even = np.full(count, 1 / count)
    return np.random.default_rng(0).multinomial(count, even, _RESAMPLES).astype(float)


def precision_recall(folds: Sequence[FoldResult]) -> tuple[np.ndarray, np.ndarray]:
    """Pooled precision and recall at each right link, as all folds' thresholds move together."""
    right = np.sort([margin for fold in folds for margin in fold.right_margins])
    wrong = np.sort([margin for fold in folds for margin in fold.wrong_margins])
    cuts = np.unique(right)[::-1]
    hits, misses = (len(each) - np.searchsorted(each, cuts) for each in (right, wrong))
    return 100 * hits / (hits + misses), 100 * hits / max(1, sum(f.counts.gold for f in folds))
