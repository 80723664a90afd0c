"""k-means in which every link holds."""

import numpy as np
from scipy.spatial.distance import cdist

from covey.constraints.colouring import Colouring
from covey.constraints.links import Links
from covey.data.matrix import sample_rows
from covey.kernels.centres import cluster_sums
from covey.methods.centres.lloyd import Partition, lloyd, nearest, plus_plus
from covey.metrics.centres import cluster_means, residuals
from covey.progress import report

_ROWS = 2000
_STARTS = 8
_ROUNDS = 15
_TEARING = 10  # how much worse it is when a linked row ends up nearer to another centre
_CARRIED = 0.25  # of an average cluster: the rows that a linked row speaks for


def linked_kmeans(X: np.ndarray, centres: np.ndarray, k: int, links: Links, random: np.random.Generator) -> Partition:
    """A linked row weighs as much as its neighbours too, so turning a split is cheaper than tearing one row out."""
    k = min(k, len(X))
    colouring = Colouring(links, k)
    valid = colouring.any()
    sample, sizes = X[sample_rows(len(X), max(_ROWS, 20 * k), random)], np.bincount(links.groups)
    means = cluster_means(X[links.rows], links.groups.astype(np.int32), sizes)
    weights = sizes * len(sample) * min(_CARRIED / k, 1 / len(links.rows))

    def settle(start: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        centres = np.vstack([start, np.resize(means, (k - len(start), X.shape[1]))])
        labels, colours = np.empty(0, np.int32), valid
        for _ in range(_ROUNDS):
            before, labels = labels, nearest(sample, centres)
            costs = weights[:, None] * cdist(means, centres, "sqeuclidean")
            colours = colouring.cheap(costs, colours)
            cost = residuals(sample, centres, labels).sum() + costs[np.arange(len(colours)), colours].sum()
            if np.array_equal(before, labels):
                break
            sums = np.zeros_like(centres)
            cluster_sums(sample, X[0], labels, sums)
            np.add.at(sums, colours, weights[:, None] * (means - X[0]))
            masses = (np.bincount(labels, minlength=k) + np.bincount(colours, weights, k))[:, None]
            centres = np.where(masses > 0, X[0] + sums / masses.clip(1e-300), centres)
        torn = costs[np.arange(len(colours)), colours] - costs.min(axis=1)
        return cost + _TEARING * torn.sum(), centres, colours

    fits = [settle(centres)]
    for start in range(_STARTS):
        report("Fitting the links", start / _STARTS)
        seeds = plus_plus(means if start % 2 and len(means) >= k else sample, k, random)
        fits.append(settle(lloyd(sample, seeds, 3).centres if start % 4 == 0 else seeds))
    _, centres, colours = min(fits, key=lambda fit: fit[0])
    labels = nearest(X, centres)
    labels[links.rows] = colours[links.groups]
    used = np.bincount(labels, minlength=k) > 0
    centres, labels = centres[used], (used.cumsum(dtype=np.int32) - 1)[labels]
    return Partition(centres, labels, float(residuals(X, centres, labels).sum()), _ROUNDS)
