"""Density levels, and constrained DBSCAN within them (the paper's Eqs. 1 to 5 and Algorithm 2)."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from covey.kernels.disjoint_set import components
from covey.methods.neighbours.graph import Graph

_BINS = 256
_BANDWIDTH = 0.09  # in log k-distance, at the usual level threshold


class Levels(NamedTuple):
    of_point: np.ndarray  # 0 is the densest
    eps: np.ndarray  # by level


def printed_levels(k_distances: np.ndarray, threshold: float) -> Levels:
    """Cut the sorted k-distances wherever they change by more than `threshold` times the mean change (Eq. 3)."""
    curve = np.sort(k_distances)
    changes = np.diff(curve) / curve[:-1]
    changes[changes < 1e-9] = 0
    return cut_at(k_distances, curve[1:][changes > threshold * changes.sum() / max(1, np.count_nonzero(changes))])


def joined_levels(k_distances: np.ndarray, threshold: float, least: int, valley: float = 0.5) -> Levels:
    """Cut only at valleys of the distribution of log k-distances, with `least` points on each side.

    `valley` is the share of the lower peak that it must fall to.
    """
    from scipy.signal import find_peaks  # slow to import

    logs = np.log(k_distances)
    counts, edges = np.histogram(logs, _BINS, (logs.min() - 0.5, logs.max() + 0.5))
    heights = gaussian_filter1d(counts.astype(float), _BANDWIDTH * threshold / (edges[1] - edges[0]))
    valleys, found = find_peaks(-heights, prominence=0)
    cuts: list[float] = []
    for cut in edges[valleys[heights[valleys] < valley * (heights[valleys] + found["prominences"])]]:
        if min(((logs < cut) & (logs >= max(cuts, default=-np.inf))).sum(), (logs >= cut).sum()) >= least:
            cuts.append(cut)
    return cut_at(k_distances, np.exp(cuts))


def cut_at(k_distances: np.ndarray, cuts: np.ndarray) -> Levels:
    return levels_from(np.searchsorted(cuts, k_distances, side="right"), k_distances)


def levels_from(of_point: np.ndarray, k_distances: np.ndarray) -> Levels:
    """With each level's eps by Eq. 5."""
    _, of_point, sizes = np.unique(of_point, return_inverse=True, return_counts=True)
    ordered, ends = k_distances[np.lexsort((k_distances, of_point))], sizes.cumsum()
    means = np.bincount(of_point, k_distances) / sizes
    return Levels(of_point, ordered[ends - 1] * np.sqrt(ordered[ends - (sizes + 1) // 2] / means))


def dbscan_by_level(
    graph: Graph, k_distances: np.ndarray, levels: Levels, must: np.ndarray, cannot: np.ndarray
) -> np.ndarray:
    """DBSCAN within each level, over each point's nearest neighbours. Links are pairs of points."""
    pairs, lengths = graph.edges()
    eps = levels.eps[levels.of_point] * (1 + 1e-9)
    is_core, (a, b) = k_distances <= eps, pairs.T
    is_close = (levels.of_point[a] == levels.of_point[b]) & (lengths <= eps[a]) & is_core[b]
    from_rim = np.flatnonzero(is_close & ~is_core[a])
    from_rim = from_rim[np.unique(a[from_rim], return_index=True)[1]]  # to its nearest core only
    between_cores = np.flatnonzero(is_close & is_core[a])
    if len(cannot):
        between_cores = between_cores[np.argsort(lengths[between_cores], kind="stable")]
    return components(len(eps), np.vstack([must, pairs[between_cores], pairs[from_rim]]), cannot)


def without_small(
    labels: np.ndarray, weights: np.ndarray, least: float, spared: np.ndarray | None = None
) -> np.ndarray:
    """Clusters lighter than `least` become noise, unless they hold a spared point."""
    is_large = np.bincount(labels + 1, weights) >= min(least, weights.sum())
    if spared is not None:
        is_large[labels[spared] + 1] = True
    return np.where(is_large[labels + 1], labels, -1)
