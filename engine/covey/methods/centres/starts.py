"""Ways to start k-means, and the path of k-means fits from one cluster up."""

from collections.abc import Callable, Iterator

import numpy as np

from covey.data.matrix import sample_rows
from covey.methods.centres.lloyd import Partition, lloyd, nearest, plus_plus
from covey.metrics.centres import residuals

PATH_ROWS = 10_000
_PARALLEL_ROUNDS = 5


def random_rows(X: np.ndarray, k: int, random: np.random.Generator) -> np.ndarray:
    return X[sample_rows(len(X), k, random)]


def parallel_plus_plus(X: np.ndarray, k: int, random: np.random.Generator) -> np.ndarray:
    """k-means|| (Bahmani et al., 2012): oversample in a few rounds, then reduce the weighted candidates to k."""
    chosen = random_rows(X, 1, random)
    for _ in range(_PARALLEL_ROUNDS):
        gaps = residuals(X, chosen, nearest(X, chosen))
        chosen = np.vstack([chosen, X[random.random(len(X)) * gaps.sum() < 2 * k * gaps]])
    weighted = chosen[nearest(X[sample_rows(len(X), 20 * len(chosen), random)], chosen)]  # repeats are the weights
    weighted = np.vstack([chosen, weighted])
    return lloyd(weighted, plus_plus(weighted, k, random), 10).centres


STARTS: dict[str, Callable[[np.ndarray, int, np.random.Generator], np.ndarray]] = {
    "k-means++": plus_plus,
    "random": random_rows,
    "k-means||": parallel_plus_plus,
}


def halves(rows: np.ndarray) -> tuple[np.ndarray, float]:
    """Two centres along the rows' longest axis, and about how much inertia they save."""
    mean = rows.mean(axis=0)
    centred = rows - mean
    axis = centred[np.einsum("ij,ij->i", centred, centred).argmax()]
    for _ in range(3):
        axis = (centred @ axis) @ centred
        axis /= np.abs(axis).max() or 1
    is_far = centred @ axis > 0
    count = np.count_nonzero(is_far)
    if not 0 < count < len(rows):
        return np.array([mean, mean]), 0.0
    pull = is_far @ centred
    return mean + np.array([pull / count, -pull / (len(rows) - count)]), pull @ pull * (
        1 / count + 1 / (len(rows) - count)
    )


def split(fit: Partition, cluster: int, pair: np.ndarray) -> np.ndarray:
    centres = np.vstack([fit.centres, pair[1:]])
    centres[cluster] = pair[0]
    return centres


def kmeans_path(X: np.ndarray, random: np.random.Generator) -> Iterator[Partition]:
    """Fits with k = 1, 2, ... until the distinct rows run out. Inertia never rises: one start splits the last."""
    fit = lloyd(X, X[:1])
    known: dict[bytes, tuple[np.ndarray, float]] = {}
    while True:
        yield fit
        k = len(fit.centres)
        keys = [centre.tobytes() for centre in fit.centres]
        known = {key: known.get(key) or halves(X[fit.labels == cluster][:1500]) for cluster, key in enumerate(keys)}
        sizes = np.bincount(fit.labels)
        best = int(np.argmax([known[key][1] * max(1, size / 1500) for key, size in zip(keys, sizes, strict=True)]))
        starts = split(fit, best, known[keys[best]][0]), plus_plus(X, k + 1, random)
        fit = min((lloyd(X, start, 100) for start in starts), key=lambda each: each.inertia)
        if len(fit.centres) <= k:
            return
