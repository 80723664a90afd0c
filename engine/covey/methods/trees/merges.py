"""Trees of merges, in SciPy's linkage format. An edge is a point from each side of a merge, and its height."""

import numpy as np

from covey.kernels.disjoint_set import components
from covey.kernels.hierarchy import cheapest_merges, number_merges
from covey.kernels.lanes import LANES
from covey.kernels.tiles import to_tiles
from covey.progress import report
from covey.threads import parallel_map, spans

STEP = "Building the tree"


def cut(merges: np.ndarray, k: int) -> np.ndarray:
    """Labels from 0 for the k clusters of a linkage."""
    count = len(merges) + 1
    made = merges[: max(0, count - k), :2].astype(np.int64)
    pairs = np.column_stack([made.ravel(), np.repeat(np.arange(count, count + len(made)), 2)])
    return np.unique(components(2 * count, pairs)[:count], return_inverse=True)[1]


def linkage_of(edges: np.ndarray, weights: np.ndarray) -> np.ndarray:
    merges = np.column_stack([edges[np.argsort(edges[:, 2], kind="stable")], np.zeros(len(edges))])
    number_merges(merges, np.append(weights, np.zeros(len(edges))))
    return merges


def ward_edges(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each round merges all the clusters that are each other's cheapest partner.

    That is exact, because under Ward's criterion a merge never brings a cluster closer to a third.
    """
    members = np.random.default_rng(0).permutation(len(points))  # evenly spaced points in order merge one pair a round
    means, sizes = points[members], weights[members]
    partners, costs, is_stale = np.zeros(len(means), np.int64), np.empty(len(means)), np.ones(len(means), bool)
    edges = [np.empty((0, 3))]
    while len(means) > 1:
        report(STEP, 1 - (len(means) / len(points)) ** 2)
        _find_partners(means, sizes, np.flatnonzero(is_stale), partners, costs)
        places = np.arange(len(means))
        first = np.flatnonzero((partners[partners] == places) & (places < partners))
        second = partners[first]
        edges.append(np.column_stack([members[first], members[second], np.sqrt(2 * costs[first])]))
        sizes[first] += sizes[second]
        means[first] += (means[second] - means[first]) * (sizes[second] / sizes[first])[:, None]
        is_left, has_merged = np.ones(len(means), bool), np.zeros(len(means), bool)
        is_left[second], has_merged[first], has_merged[second] = False, True, True
        is_stale = has_merged[partners][is_left] | (not len(first))  # old ties can form a ring, and fresh ones cannot
        partners = (is_left.cumsum() - 1)[partners][is_left]
        members, means, sizes, costs = members[is_left], means[is_left], sizes[is_left], costs[is_left]
    return np.vstack(edges)


def _find_partners(
    means: np.ndarray, sizes: np.ndarray, asking: np.ndarray, partners: np.ndarray, costs: np.ndarray
) -> None:
    tiles = to_tiles(means)
    inverse_sizes = np.append(1 / sizes, np.ones(LANES))
    parallel_map(
        lambda span: cheapest_merges(tiles, means, inverse_sizes, asking[span], partners, costs),
        spans(len(asking), means.size, most=512),
    )
