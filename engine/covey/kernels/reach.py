"""Count and connect the rows within a radius of each other, without storing their neighbourhoods.

Rows count in the tree's order, and `limit` is what a squared distance must be below.
"""

import numpy as np

from covey.kernels.disjoint_set import root_of
from covey.kernels.jit import helper, kernel
from covey.kernels.lanes import LANES, bits_below, bits_unequal, if_below, load, lowest_bit, spread, store
from covey.kernels.tiles import aligned, fill_tile, squared_distances
from covey.kernels.tree import DEPTH, RIGHT, START, STOP, Tree, squared_gaps

_MIXED, _EMPTY = -1, -2


@kernel
def count_within(tree: Tree, limit: float, enough: int, first: int, counts: np.ndarray) -> None:
    """For the rows from `first` on. A count is exact only below `enough`."""
    X, _, nodes, lows, highs = tree
    tile, found, waiting = aligned(X.shape[1] * LANES), aligned(LANES), np.empty(DEPTH, np.int64)
    for start in range(first, first + len(counts), LANES):
        count, total = fill_tile(tile, X, start), spread(0.0)
        waiting[0], height = 0, 1
        while height:
            short = bits_below(total, spread(enough))
            if not short:
                break
            height -= 1
            node = waiting[height]
            if not short & bits_below(squared_gaps(tile, lows, highs, node), spread(limit)):
                continue
            right = nodes[node, RIGHT]
            if right:
                is_left = start < nodes[right, START]
                waiting[height], waiting[height + 1] = (right, node + 1) if is_left else (node + 1, right)
                height += 2
                continue
            for row in range(nodes[node, START], nodes[node, STOP]):
                distance = squared_distances(tile, X, np.uint64(row))
                total = total + if_below(distance, spread(limit), spread(1.0), spread(0.0))
        store(found, 0, total)
        for lane in range(count):
            counts[start - first + lane] = found[lane]


@kernel
def mark_owners(nodes: np.ndarray, is_core: np.ndarray, owners: np.ndarray) -> None:
    """A node's owner is a row whose set holds all the node's cores. At first it is known only which have no cores."""
    for node in range(len(nodes) - 1, -1, -1):
        owners[node] = _EMPTY
        right = nodes[node, RIGHT]
        if right:
            owners[node] = max(owners[node + 1], owners[right])
        else:
            for row in range(nodes[node, START], nodes[node, STOP]):
                if is_core[row]:
                    owners[node] = _MIXED


@helper
def _shared(parents: np.ndarray, owner: int, other: int) -> int:
    if owner == _EMPTY or other == _MIXED:
        return other
    return owner if other == _EMPTY or (owner >= 0 and root_of(parents, owner) == root_of(parents, other)) else _MIXED


@kernel
def join_within(
    tree: Tree, is_core: np.ndarray, limit: float, first: int, stop: int, parents: np.ndarray, owners: np.ndarray
) -> None:
    """Join the cores from `first` to `stop` with earlier ones. A node that is already in a row's set is skipped."""
    X, _, nodes, lows, highs = tree
    tile, sets, waiting = aligned(X.shape[1] * LANES), aligned(LANES), np.empty(DEPTH, np.int64)
    for start in range(first, stop, LANES):
        count, cores = fill_tile(tile, X, start), 0
        for lane in range(count):
            sets[lane] = root_of(parents, start + lane)
            cores |= int(is_core[start + lane]) << lane
        waiting[0], height = 0, 1
        while height:
            height -= 1
            node = waiting[height]
            right, lanes = nodes[node, RIGHT], cores
            if right and owners[node] == _MIXED:
                owners[node] = _shared(parents, owners[node + 1], owners[right])
            if owners[node] == _EMPTY or nodes[node, START] > start:
                continue
            if owners[node] >= 0:
                owner = spread(root_of(parents, owners[node]))
                lanes &= bits_unequal(load(sets, 0), owner)
            if not lanes or not lanes & bits_below(squared_gaps(tile, lows, highs, node), spread(limit)):
                continue
            if right:
                waiting[height], waiting[height + 1] = node + 1, right
                height += 2
                continue
            shared, joined = _EMPTY, False
            for row in range(nodes[node, START], nodes[node, STOP]):
                if is_core[row]:
                    near = lanes & bits_below(squared_distances(tile, X, np.uint64(row)), spread(limit))
                    while near:
                        own = spread(root_of(parents, row))
                        near &= bits_unequal(load(sets, 0), own)
                        if not near:
                            break
                        lane = lowest_bit(near)
                        a, b = root_of(parents, start + lane), root_of(parents, row)
                        sets[lane] = parents[max(a, b)] = min(a, b)
                        near, joined = near & (near - 1), True
                    if owners[node] == _MIXED and shared != _MIXED:
                        shared = _shared(parents, shared, row)
            if owners[node] == _MIXED:
                owners[node] = shared
            for lane in range(count if joined else 0):
                sets[lane] = root_of(parents, start + lane)
