"""The search of one round of Borůvka's algorithm, on a k-d tree.

Rows count in the tree's order. The reach between two rows is their squared distance, but at least the squared core
distance of either.
"""

import numpy as np

from covey.kernels.jit import kernel
from covey.kernels.lanes import LANES, bits_below, bits_unequal, greater, load, lowest_bit, spread, store
from covey.kernels.tiles import aligned, fill_tile, squared_distances
from covey.kernels.tree import DEPTH, RIGHT, START, STOP, Tree, near_and_far, squared_gaps

_MIXED = -1


@kernel
def summarise_nodes(
    nodes: np.ndarray, sets: np.ndarray, cores: np.ndarray, node_sets: np.ndarray, node_cores: np.ndarray
) -> None:
    """For each node: the set that holds all its rows, if there is one, and its least core."""
    for node in range(len(nodes) - 1, -1, -1):
        left, right = node + 1, nodes[node, RIGHT]
        if right:
            node_sets[node] = node_sets[left] if node_sets[left] == node_sets[right] else _MIXED
            node_cores[node] = min(node_cores[left], node_cores[right])
            continue
        node_sets[node], node_cores[node] = sets[nodes[node, START]], np.inf
        for row in range(nodes[node, START], nodes[node, STOP]):
            node_cores[node] = min(node_cores[node], cores[row])
            if sets[row] != node_sets[node]:
                node_sets[node] = _MIXED


@kernel
def find_exits(
    tree: Tree, by_row: tuple, by_node: tuple, first: int, stop: int, reaches: np.ndarray, ends: np.ndarray
) -> None:
    """By set: the least reach from one of its rows between `first` and `stop` to another set, and the two `ends`.

    `floors` holds a lower bound on each row's reach to another set. Sets only grow, so it carries over between rounds.
    """
    X, _, nodes, lows, highs = tree
    sets, cores, floors = by_row
    node_sets, node_cores = by_node
    tile, waiting = aligned(X.shape[1] * LANES), np.empty(DEPTH, np.int64)
    own_sets, own_floors, bounds, found = aligned(LANES), aligned(LANES), aligned(LANES), aligned(LANES)
    for start in range(first, stop, LANES):
        count = fill_tile(tile, X, start)
        bounds[:] = -1.0
        for lane in range(count):
            own_sets[lane], own_floors[lane] = sets[start + lane], floors[start + lane]
            bounds[lane] = reaches[sets[start + lane]]
        own, floor = load(own_sets, 0), load(own_floors, 0)
        waiting[0], height = 0, 1
        while height:
            height -= 1
            node = waiting[height]
            lanes = bits_unequal(own, spread(node_sets[node]))
            if not lanes:
                continue
            least = greater(greater(squared_gaps(tile, lows, highs, node), floor), spread(node_cores[node]))
            if not lanes & bits_below(least, load(bounds, 0)):
                continue
            if nodes[node, RIGHT]:
                waiting[height + 1], waiting[height] = near_and_far(X[start + count // 2], nodes, lows, node)
                height += 2
                continue
            for row in range(nodes[node, START], nodes[node, STOP]):
                # A floor is at least the row's own core, and at most its true reach to another set.
                reach = greater(greater(squared_distances(tile, X, np.uint64(row)), floor), spread(cores[row]))
                closer = bits_below(reach, load(bounds, 0)) & bits_unequal(own, spread(sets[row]))
                if closer:
                    store(found, 0, reach)
                while closer:
                    lane = lowest_bit(closer)
                    closer &= closer - 1
                    own_set = sets[start + lane]
                    if found[lane] < reaches[own_set]:
                        reaches[own_set], ends[own_set, 0], ends[own_set, 1] = found[lane], start + lane, row
                    bounds[lane] = reaches[own_set]
        for lane in range(count):
            floors[start + lane] = max(floors[start + lane], bounds[lane])
