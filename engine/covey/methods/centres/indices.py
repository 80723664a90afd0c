"""Validity indices along a path of k-means fits."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.spatial.distance import pdist, squareform

from covey import metrics
from covey.errors import CoveyError
from covey.methods.centres.lloyd import Partition
from covey.methods.covering.steps import column_spreads
from covey.methods.neighbours.products import MANY_COLUMNS


def along(fits: Sequence[Partition], score: Callable[[Partition], float]) -> np.ndarray:
    """NaN where the score is undefined."""
    values = np.full(len(fits), np.nan)
    for place, fit in enumerate(fits):
        try:
            values[place] = score(fit)
        except CoveyError:
            continue
    return values


def davies_bouldin(X: np.ndarray, fits: Sequence[Partition]) -> np.ndarray:
    return along(fits, lambda fit: metrics.davies_bouldin(X, fit.labels))


def dunn(X: np.ndarray, fits: Sequence[Partition], rows: int = 2000) -> np.ndarray:
    rows = rows // 2 if X.shape[1] >= MANY_COLUMNS else rows
    return along(fits, lambda fit: metrics.dunn(X, fit.labels, rows))


def sd_index(X: np.ndarray, fits: Sequence[Partition]) -> np.ndarray:
    """Halkidi's SD, for fits of two or more clusters in order of k. Least wins."""
    scatter, distance = np.empty((2, len(fits)))
    for place, fit in enumerate(fits):
        gaps = pdist(fit.centres)
        scatter[place] = np.linalg.norm(column_spreads(X, fit) ** 2, axis=1).mean() / np.linalg.norm(X.var(axis=0))
        distance[place] = gaps.max() / gaps.min() * (1 / squareform(gaps).sum(axis=1)).sum()
    return distance[-1] * scatter + distance
