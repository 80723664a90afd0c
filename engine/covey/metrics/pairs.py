"""Scores from the distances between all pairs of rows: quadratic time, linear memory. They leave noise out."""

from typing import Any, NamedTuple

import numpy as np

from covey.data.matrix import sample_rows
from covey.docstrings import with_arguments
from covey.errors import CoveyError
from covey.kernels.pairs import pair_summaries
from covey.metrics.arguments import ARGUMENTS
from covey.metrics.labelling import check_labelling
from covey.threads import parallel_map

_ROWS_PER_TASK = 384
_TASKS_AT_ONCE = 32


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
    out = _summarise(X, sizes)
    silhouettes = np.full(len(kept), np.nan)
    silhouettes[np.flatnonzero(kept)[rows]] = silhouettes_from(out[:, 0], out[:, 1], sizes[labels] - 1)
    return PairScores(silhouettes, float(np.sqrt(out[:, 3].min())), float(np.sqrt(out[:, 2].max())))


def silhouettes_from(own_sums: np.ndarray, between: np.ndarray, peers: np.ndarray) -> np.ndarray:
    within = own_sums / np.maximum(peers, 1)
    larger = np.maximum(within, between)
    is_defined = (peers > 0) & (larger > 0) & (larger < np.inf)
    return np.divide(between - within, larger, out=np.zeros(within.shape), where=is_defined)


def _summarise(X: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """`pair_summaries` for all rows, which are in order of cluster."""
    ends, out, running = sizes.cumsum(), np.empty((len(X), 4)), np.zeros(len(X))
    earlier_own, earlier_other = np.zeros(len(X)), np.full(len(X), np.inf)
    tasks = [
        (cluster, start, min(start + _ROWS_PER_TASK, end))
        for cluster, end in enumerate(ends)
        for start in range(end - sizes[cluster], end, _ROWS_PER_TASK)
    ]

    def measure(task: tuple[int, int, int]) -> np.ndarray:
        cluster, start, stop = task
        toward = np.zeros(len(X) - start)
        pair_summaries(X[start:], stop - start, ends[cluster:] - start, out[start:stop], toward)
        return toward[stop - start :]

    for first in range(0, len(tasks), _TASKS_AT_ONCE):
        wave = tasks[first : first + _TASKS_AT_ONCE]
        for (cluster, start, stop), toward in zip(wave, parallel_map(measure, wave), strict=True):
            earlier_own[start:stop] = running[start:stop]
            running[stop:] += toward
            if stop == ends[cluster]:
                np.minimum(earlier_other[stop:], running[stop:] / sizes[cluster], out=earlier_other[stop:])
                running[stop:] = 0
    out[:, 0] += earlier_own
    np.minimum(out[:, 1], earlier_other, out=out[:, 1])
    return out


@with_arguments(ARGUMENTS)
def silhouette_samples(X: Any, labels: Any) -> np.ndarray:
    """Each row's silhouette: 0 for a row alone in its cluster, NaN for noise.

    Returns
    -------
    array of float

    Examples
    --------
    >>> X, labels = [[0], [2], [10], [12]], [0, 0, 1, 1]
    >>> covey.metrics.silhouette_samples(X, labels).round(2).tolist()
    [0.82, 0.78, 0.78, 0.82]
    """
    return pair_scores(X, labels).silhouettes


@with_arguments(ARGUMENTS)
def silhouette(X: Any, labels: Any, sample_size: int | None = None, random_state: int | None = 0) -> float:
    """The mean silhouette, from -1 to 1. Exact unless a sample size is given.

    Returns
    -------
    float

    Examples
    --------
    >>> X, labels = [[0], [2], [10], [12]], [0, 0, 1, 1]
    >>> round(covey.metrics.silhouette(X, labels), 3)
    0.798
    """
    return pair_scores(X, labels, sample_size, random_state).silhouette()


@with_arguments(ARGUMENTS)
def dunn(X: Any, labels: Any, sample_size: int | None = None, random_state: int | None = 0) -> float:
    """The least distance between two clusters over the greatest within one. Exact unless a sample size is given.

    Returns
    -------
    float

    Examples
    --------
    >>> X, labels = [[0], [2], [10], [12]], [0, 0, 1, 1]
    >>> round(covey.metrics.dunn(X, labels), 3)
    4.0
    """
    return pair_scores(X, labels, sample_size, random_state).dunn()
