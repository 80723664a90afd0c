"""Scores of many labellings of the same rows at once. Labels run from 0, with no noise."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from covey.kernels.agreement import rand_indices
from covey.kernels.lanes import LANES
from covey.kernels.pairs import summed_distances
from covey.metrics.pairs import silhouettes_from
from covey.threads import parallel_map

_ROWS_PER_TASK = 512
_NOTHING = np.empty((0, 0))


class DistanceScores(NamedTuple):
    silhouettes: np.ndarray  # labellings by rows
    point_biserial: np.ndarray  # the correlation of a pair's distance with "in different clusters"


def distance_scores(X: np.ndarray, labellings: Sequence[np.ndarray]) -> DistanceScores:
    """Exact, from one pass over the pairs: rows that every labelling keeps together are summed as one group."""
    labels = np.array(labellings)
    order = np.lexsort(labels)
    ends = np.flatnonzero(np.append((np.diff(labels[:, order]) != 0).any(axis=0), True)) + 1
    firsts = np.append(0, (labels.max(axis=1) + 1).cumsum())
    clusters = labels + firsts[:-1, None]
    held = clusters[:, order[ends - 1]]
    membership = csr_array((np.ones(held.size), (held.ravel(), np.tile(np.arange(len(ends)), len(labels)))))
    sizes, ordered = np.bincount(clusters.ravel()), X[order]
    within, between, totals = np.empty(labels.shape), np.empty(labels.shape), np.empty(len(X))

    def measure(start: int) -> None:
        span = slice(start, start + _ROWS_PER_TASK)
        count = len(X[span])
        to_groups = np.empty((len(ends), -(-count // LANES) * LANES))
        summed_distances(X[span], ordered, ends, to_groups)
        sums, own = (membership @ to_groups)[:, :count], (clusters[:, span], np.arange(count))
        within[:, span], totals[span] = sums[own], sums[: firsts[1]].sum(axis=0)
        means = np.where(sizes[:, None] > 0, sums / sizes[:, None].clip(1), np.inf)
        means[own] = np.inf
        for place in range(len(labels)):
            between[place, span] = means[firsts[place] : firsts[place + 1]].min(axis=0)

    parallel_map(measure, range(0, len(X), _ROWS_PER_TASK))
    peers, pairs = sizes[clusters] - 1, len(X) * (len(X) - 1)
    mean, together = totals.sum() / pairs, peers.sum(axis=1) / pairs
    variance = 2 * len(X) ** 2 * X.var(axis=0).sum() / pairs - mean**2
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = (together * mean - within.sum(axis=1) / pairs) / np.sqrt(variance * together * (1 - together))
        return DistanceScores(silhouettes_from(within, between, peers), correlation)


def agreement_matrix(labellings: Sequence[np.ndarray] | np.ndarray, known: np.ndarray = _NOTHING) -> np.ndarray:
    """The adjusted Rand index, or weighted kappa, of every pair of labellings. `known` is that of the first few."""
    labels = np.ascontiguousarray(labellings, np.int32)
    matrix = np.ones((len(labels), len(labels)))
    matrix[: len(known), : len(known)] = known
    stride = min(8, 1 + labels.size * (len(labels) - len(known)) // 4_000_000)
    parallel_map(lambda first: rand_indices(labels, len(known) + first, stride, matrix), range(stride))
    return matrix
