"""A k-d tree with a tile of rows in each leaf. A whole tile of queries walks it at once."""

from typing import Any, NamedTuple

import numpy as np

from covey.kernels.jit import helper, kernel
from covey.kernels.lanes import LANES, bits_below, greater, load, lowest_bit, multiply_add, spread, store
from covey.kernels.tiles import aligned, fill_tile, squared_distances

DEPTH = 64
START, STOP, RIGHT, COLUMN = range(4)


class Tree(NamedTuple):
    """Node 0 is the root, and a node's left child comes right after it."""

    X: np.ndarray  # in the order of the leaves
    rows: np.ndarray  # where each of those came from
    nodes: np.ndarray  # START and STOP of its rows, its RIGHT child (0 in a leaf), and the COLUMN it splits
    lows: np.ndarray
    highs: np.ndarray


def build_tree(X: np.ndarray) -> Tree:
    count = 2 * -(-len(X) // LANES) - 1
    lows, highs = np.full((count, X.shape[1]), np.inf), np.full((count, X.shape[1]), -np.inf)
    tree = Tree(X.copy(), np.arange(len(X), dtype=np.int32), np.zeros((count, 4), np.int64), lows, highs)
    _grow(*tree)
    return tree


@kernel
def _grow(X: np.ndarray, rows: np.ndarray, nodes: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> None:
    nodes[0, STOP] = len(X)
    for node in range(len(nodes)):
        start, stop, widest = nodes[node, START], nodes[node, STOP], 0
        low, high = lows[node], highs[node]
        for row in range(start, stop):
            for column in range(X.shape[1]):
                value = X[np.uint64(row), column]
                low[column], high[column] = min(low[column], value), max(high[column], value)
        if stop - start > LANES:
            for column in range(X.shape[1]):
                if high[column] - low[column] > high[widest] - low[widest]:
                    widest = column
            left_leaves = (stop - start + LANES - 1) // LANES // 2
            middle, right = start + left_leaves * LANES, node + 2 * left_leaves
            _select(X, rows, widest, start, stop - 1, middle)
            nodes[node, RIGHT], nodes[node, COLUMN] = right, widest
            nodes[node + 1, START], nodes[node + 1, STOP] = start, middle
            nodes[right, START], nodes[right, STOP] = middle, stop


@helper
def _select(X: np.ndarray, rows: np.ndarray, column: int, first: int, last: int, middle: int) -> None:
    """Quickselect: reorder rows so that none before `middle` is above any from there on."""
    while first < last:
        pivot, left, right = X[first + (last - first) * 382 // 1000, column], first, last
        while left <= right:
            while X[np.uint64(left), column] < pivot:
                left += 1
            while X[np.uint64(right), column] > pivot:
                right -= 1
            if left <= right:
                a, b = np.uint64(left), np.uint64(right)
                rows[a], rows[b] = rows[b], rows[a]
                for each in range(X.shape[1]):
                    X[a, each], X[b, each] = X[b, each], X[a, each]
                left, right = left + 1, right - 1
        if middle <= right:
            last = right
        elif middle >= left:
            first = left
        else:
            break


@helper
def squared_gaps(tile: np.ndarray, lows: np.ndarray, highs: np.ndarray, node: int) -> Any:
    """From each row of the tile to the node's box."""
    total = spread(0.0)
    for column in range(lows.shape[1]):
        values = load(tile, column * LANES)
        gap = greater(greater(spread(lows[node, column]) - values, values - spread(highs[node, column])), spread(0.0))
        total = multiply_add(gap, gap, total)
    return total


@helper
def _near_and_far(point: np.ndarray, nodes: np.ndarray, lows: np.ndarray, node: int) -> tuple[int, int]:
    right, column = nodes[node, RIGHT], nodes[node, COLUMN]
    return (node + 1, right) if point[column] < lows[right, column] else (right, node + 1)


@kernel
def leaves_of(queries: np.ndarray, nodes: np.ndarray, lows: np.ndarray, leaves: np.ndarray) -> None:
    for query in range(len(queries)):
        node = 0
        while nodes[node, RIGHT]:
            node = _near_and_far(queries[query], nodes, lows, node)[0]
        leaves[query] = node


@kernel
def nearest_rows(queries: np.ndarray, tree: Tree, indices: np.ndarray, distances: np.ndarray) -> None:
    """Each query's nearest rows and their squared distances, nearest first.

    `distances` comes in filled with the farthest worth finding. It is fastest if successive queries are close.
    """
    X, rows, nodes, lows, highs = tree
    last, waiting = indices.shape[1] - 1, np.empty(DEPTH, np.int64)
    tile, reach, found = aligned(X.shape[1] * LANES), aligned(LANES), aligned(LANES)
    for start in range(0, len(queries), LANES):
        count = fill_tile(tile, queries, start)
        for lane in range(LANES):
            reach[lane] = distances[start + lane, last] if lane < count else -1.0
        waiting[0], height, middle = 0, 1, queries[start + count // 2]
        while height:
            height -= 1
            node = waiting[height]
            if not bits_below(squared_gaps(tile, lows, highs, node), load(reach, 0)):
                continue
            if nodes[node, RIGHT]:
                waiting[height + 1], waiting[height] = _near_and_far(middle, nodes, lows, node)
                height += 2
                continue
            for row in range(nodes[node, START], nodes[node, STOP]):
                distance = squared_distances(tile, X, np.uint64(row))
                closer = bits_below(distance, load(reach, 0))
                if closer:
                    store(found, 0, distance)
                while closer:
                    lane = lowest_bit(closer)
                    closer &= closer - 1
                    query, place, value = np.uint64(start + lane), last, found[lane]
                    while place > 0 and distances[query, np.uint64(place - 1)] > value:
                        distances[query, np.uint64(place)] = distances[query, np.uint64(place - 1)]
                        indices[query, np.uint64(place)] = indices[query, np.uint64(place - 1)]
                        place -= 1
                    distances[query, np.uint64(place)], indices[query, np.uint64(place)] = value, rows[row]
                    reach[lane] = distances[query, np.uint64(last)]
