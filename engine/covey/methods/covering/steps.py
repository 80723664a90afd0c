"""Stage 2: split and merge."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from covey.kernels.centres import cluster_sums
from covey.methods.centres.lloyd import Partition, lloyd
from covey.methods.centres.starts import halves, split
from covey.methods.neighbours.search import nearest_of
from covey.metrics.centres import mean_radii, residuals


class Step(NamedTuple):
    action: str  # "Cover", "Split" or "Merge"
    centres: np.ndarray
    inertia: float


def column_spreads(X: np.ndarray, fit: Partition) -> np.ndarray:
    """Standard deviations, clusters by columns."""
    squares = np.zeros_like(fit.centres)
    cluster_sums((X - fit.centres[fit.labels]) ** 2, np.zeros(X.shape[1]), fit.labels, squares)
    return np.sqrt(squares / np.bincount(fit.labels)[:, None])


def split_one(X: np.ndarray, fit: Partition, threshold: float, smallest: int, repaired: bool) -> np.ndarray | None:
    """Centres with one cluster split as in ISODATA, or None if none is wide and large enough."""
    spreads, sizes, radii = column_spreads(X, fit), np.bincount(fit.labels), mean_radii(X, fit.centres, fit.labels)
    can_split = (spreads.max(axis=1) > threshold * X.std(axis=0).max() + 1e-300) & (sizes >= 2 * smallest)
    if not repaired:
        can_split &= radii >= np.average(radii, weights=sizes) * (1 - 1e-9)
    if not can_split.any():
        return None
    widest = np.argsort(-np.where(can_split, spreads.max(axis=1) ** 2 * (sizes if repaired else 1), -1))[
        : can_split.sum()
    ]
    if repaired:  # along the longest axis, where it saves most
        tried = {int(cluster): halves(X[fit.labels == cluster]) for cluster in widest[:3]}
        cluster = max(tried, key=lambda each: tried[each][1])
        return split(fit, cluster, tried[cluster][0])
    shift = np.where(np.arange(X.shape[1]) == spreads[widest[0]].argmax(), spreads[widest[0]] / 2, 0)
    return split(fit, widest[0], fit.centres[widest[0]] + [shift, -shift])


def merge_one(X: np.ndarray, fit: Partition, smallest: int, repaired: bool) -> np.ndarray:
    """The smallest cluster joins its nearest by single linkage or, once none is too small, the cheapest pair joins."""
    sizes, centres = np.bincount(fit.labels), fit.centres.copy()
    if repaired and sizes.min() >= smallest:
        costs = cdist(centres, centres, "sqeuclidean") * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
        a, b = np.unravel_index((costs + np.diag(np.full(len(sizes), np.inf))).argmin(), costs.shape)
    else:
        a = sizes.argmin()
        own, others = X[fit.labels == a], np.flatnonzero(fit.labels != a)
        closest = others[nearest_of(X[others], own)]
        b = fit.labels[closest[residuals(own, X, closest.astype(np.int32)).argmin()]]
    centres[b] = np.average(centres[[a, b]], axis=0, weights=sizes[[a, b]])
    return np.delete(centres, a, axis=0)


def settle(X: np.ndarray, centres: np.ndarray) -> Partition:
    return lloyd(X, centres, 50, 1e-3)
