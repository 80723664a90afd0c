"""Lloyd's iteration and its k-means++ start, for every method that refines centres."""

from typing import NamedTuple

import numpy as np

from covey.kernels.centres import add_seed, move_centres, nearest_centres, reassign
from covey.kernels.lanes import LANES
from covey.kernels.tiles import distances_to, to_tiles
from covey.metrics.centres import residuals
from covey.progress import checkpoint, report
from covey.threads import parallel_map, spans

_ROUNDING = 1e-20  # a squared distance below this share of the variance is no distance


class Partition(NamedTuple):
    centres: np.ndarray
    labels: np.ndarray
    inertia: float
    iterations: int


def nearest(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    labels = np.empty(len(X), np.int32)
    parallel_map(lambda span: nearest_centres(X[span], centres, labels[span]), spans(len(X), centres.size))
    return labels


def lloyd(X: np.ndarray, start: np.ndarray, max_iter: int = 300, tol: float = 1e-4, step: str = "") -> Partition:
    """k-means from the given centres, with scikit-learn's stopping rule.

    An empty cluster restarts at the worst-served row, and is dropped if every row already lies on a centre.
    """
    centres = np.array(start, dtype=np.float64, order="C")
    k, columns = centres.shape
    origin = X[0].copy()
    labels, lower_bounds, centre_shift = np.full(len(X), k, np.int32), np.zeros(len(X)), np.zeros(k + 1)
    chunks = spans(len(X), centres.size // 8 + 16, most=16)
    totals = np.zeros((len(chunks), k, columns + 1))
    tasks = [
        (X[s], centres, origin, centre_shift, labels[s], lower_bounds[s], part)
        for s, part in zip(chunks, totals, strict=True)
    ]

    def assign() -> int:
        if len(tasks) == 1:
            checkpoint()
            return reassign(*tasks[0])
        return sum(parallel_map(lambda task: reassign(*task), tasks))

    assign()
    mean = origin + totals[:, :, :-1].sum(axis=(0, 1)) / len(X)
    variance = residuals(X, mean[None], np.zeros(len(X), np.int32)).sum() / X.size
    for iteration in range(1, max_iter + 1):
        if step:
            report(step, iteration / (iteration + 20))
        shift, empty = move_centres(totals, origin, centres, centre_shift)
        if empty and _restart_empty(X, centres, labels, totals[:, :, -1].sum(axis=0), _ROUNDING * variance):
            lower_bounds[:], shift = 0, np.inf
        if assign() == 0 or shift <= tol * variance:
            break
    used = totals[:, :, -1].sum(axis=0) > 0
    if not used.all():
        centres, labels = centres[used], (used.cumsum(dtype=np.int32) - 1)[labels]
    return Partition(centres, labels, float(residuals(X, centres, labels).sum()), iteration)


def _restart_empty(X: np.ndarray, centres: np.ndarray, labels: np.ndarray, sizes: np.ndarray, least: float) -> bool:
    gaps = residuals(X, centres, labels)
    restarted = False
    for cluster in np.flatnonzero(sizes == 0):
        worst = gaps.argmax()
        if gaps[worst] <= least:
            break
        centres[cluster], restarted = X[worst], True
        np.minimum(gaps, residuals(X, centres, np.full(len(X), cluster, np.int32)), out=gaps)
    return restarted


def largest_first(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return centres[np.argsort(-sizes, kind="stable")]


def plus_plus(X: np.ndarray, k: int, random: np.random.Generator) -> np.ndarray:
    """Greedy k-means++ seeds. There are fewer than k if X has fewer distinct rows."""
    tiles = to_tiles(X)
    trials = np.empty((2 + int(np.log(k)), len(tiles) * LANES))
    seeds = [int(random.integers(len(X)))]
    distances_to(tiles, X[seeds], trials)
    closest = trials[0].copy()
    closest[len(X) :] = 0
    for draws in random.random((k - 1, len(trials))):
        checkpoint()
        seed = add_seed(X, tiles, draws, closest, trials)
        if seed < 0:
            break
        seeds.append(seed)
    return X[seeds]
