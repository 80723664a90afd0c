"""What becomes of the sparse rows around a dense cluster: its rim, a cluster of their own, or noise."""

import numpy as np

from covey.kernels.disjoint_set import components
from covey.methods.neighbours.graph import Graph
from covey.methods.ssmd.levels import Levels
from covey.metrics.agreement import cross_table

_RIM_SHARE = 0.15  # a sparser neighbour with less of its hosts' rows than this is their rim
_MOST_BACKGROUND = 0.3
_OUTLIER = 10.0  # times its cluster's median k-distance


def sort_out_rims(graph: Graph, labels: np.ndarray, k_distances: np.ndarray, levels: Levels, least: int) -> np.ndarray:
    """Modes take in everything down their slopes. A large patch of a sparser level is no slope, and is given back.

    It is a cluster if it lies against one host, and background noise if it runs between several.
    """
    labels = np.unique(labels, return_inverse=True)[1]
    if len(levels.eps) > 1:
        counts = cross_table(labels, levels.of_point)
        own_level = (counts.cumsum(axis=1) >= np.maximum(least, 0.1 * counts.sum(axis=1))[:, None]).argmax(axis=1)
        is_sparser = levels.of_point > own_level[labels]
        touches_core = ~is_sparser[graph.near] & (graph.distances <= levels.eps[own_level[labels]][:, None])
        is_loose = is_sparser & ~touches_core.any(axis=1)
        loose = np.flatnonzero(is_loose)
        near = graph.near[loose, 1:least]
        pairs = np.column_stack([np.repeat(loose, near.shape[1]), near.ravel()])
        patches = components(len(labels), pairs[is_loose[pairs[:, 1]]])
        sizes, hosts = np.bincount(labels[~is_loose], minlength=len(counts)), labels.copy()
        for patch in np.flatnonzero(np.bincount(patches) >= 3 * least):
            members = np.flatnonzero(patches == patch)
            shares = np.bincount(hosts[members], minlength=len(sizes)) / len(members)
            is_between = (shares > 0.05).sum() > 1
            if is_between and not _is_even(k_distances[members], levels.eps[own_level[hosts[members]]]):
                continue
            if is_between and len(members) < _MOST_BACKGROUND * len(labels):
                labels[members] = -1
            elif len(members) >= _RIM_SHARE * sizes[shares.argmax()]:
                labels[members] = labels.max() + 1
    return labels


def without_outliers(labels: np.ndarray, k_distances: np.ndarray) -> np.ndarray:
    _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    medians = k_distances[np.lexsort((k_distances, groups))][sizes.cumsum() - (sizes + 1) // 2]
    return np.where(k_distances > _OUTLIER * medians[groups], -1, labels)


def _is_even(k_distances: np.ndarray, host_eps: np.ndarray) -> bool:
    """Background lies well clear of its hosts' density. Tails fade out from it."""
    return bool(np.median(k_distances / host_eps) > 1.3)
