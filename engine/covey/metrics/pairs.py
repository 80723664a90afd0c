"""Scores from the distances between all pairs of rows: quadratic time, linear memory. They leave noise out."""

from typing import Any, NamedTuple

import numpy as np

from covey.data.matrix import sample_rows
from covey.errors import CoveyError
from covey.kernels.pairs import pair_summaries
from covey.metrics.labelling import check_labelling
from covey.threads import parallel_map

_ROWS_PER_TASK = 512


class PairScores(NamedTuple):
    silhouettes: np.ndarray  # per input row; NaN for noise and for rows outside the sample
    least_gap: float
    widest_cluster: float

    def silhouette(self) -> float:
        return float(np.nanmean(self.silhouettes))

    def dunn(self) -> float:
        if self.widest_cluster == 0:
            raise CoveyError("Undefined when the rows of every cluster are equal.")
        return self.least_gap / self.widest_cluster


def pair_scores(X: Any, labels: Any, sample_size: int | None = None, random_state: int | None = 0) -> PairScores:
    """One pass over the pairs, for both the silhouette and the Dunn index."""
    X, labels, sizes, kept = check_labelling(X, labels)
    rows = np.arange(len(X))
    if sample_size is not None and sample_size < len(X):
        rows = sample_rows(len(X), sample_size, random_state)
        # A cluster that the sample missed comes in with one row, so that a score always exists.
        member = np.empty(len(sizes), dtype=int)
        member[labels] = np.arange(len(X))
        rows = np.append(rows, member[np.bincount(labels[rows], minlength=len(sizes)) == 0])
    rows = rows[np.argsort(labels[rows], kind="stable")]
    X, labels = X[rows], labels[rows]
    sizes = np.bincount(labels)
    starts = np.append(0, sizes.cumsum())
    out = np.empty((len(X), 4))
    tasks = [
        (cluster, slice(start, min(start + _ROWS_PER_TASK, starts[cluster + 1])))
        for cluster in range(len(sizes))
        for start in range(starts[cluster], starts[cluster + 1], _ROWS_PER_TASK)
    ]
    parallel_map(lambda task: pair_summaries(X[task[1]], task[0], X, starts, out[task[1]]), tasks)
    peers = sizes[labels] - 1
    within, between = out[:, 0] / np.maximum(peers, 1), out[:, 1]
    larger = np.maximum(within, between)
    silhouettes = np.full(len(kept), np.nan)
    silhouettes[np.flatnonzero(kept)[rows]] = np.divide(
        between - within, larger, out=np.zeros(len(X)), where=(peers > 0) & (larger > 0)
    )
    return PairScores(silhouettes, float(np.sqrt(out[:, 3].min())), float(np.sqrt(out[:, 2].max())))


def silhouette_samples(X: Any, labels: Any) -> np.ndarray:
    """Each row's silhouette: 0 for a row alone in its cluster, NaN for noise."""
    return pair_scores(X, labels).silhouettes


def silhouette(X: Any, labels: Any, sample_size: int | None = None, random_state: int | None = 0) -> float:
    """The mean silhouette, from -1 to 1. Exact unless a sample size is given."""
    return pair_scores(X, labels, sample_size, random_state).silhouette()


def dunn(X: Any, labels: Any, sample_size: int | None = None, random_state: int | None = 0) -> float:
    """The least distance between two clusters over the greatest within one. Exact unless a sample size is given."""
    return pair_scores(X, labels, sample_size, random_state).dunn()
