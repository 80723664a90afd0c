"""A k-d tree with a tile of rows in each leaf. A whole tile of queries walks it at once."""

from typing import Any, NamedTuple

import numpy as np

from covey.kernels.jit import helper, kernel
from covey.kernels.lanes import LANES, bits_below, greater, load, lowest_bit, multiply_add, spread, store
from covey.kernels.tiles import aligned, fill_tile, squared_distances
from covey.threads import THREADS, parallel_map

DEPTH = 64
START, STOP, RIGHT, COLUMN = range(4)
_NODES_PER_TASK = 500
_MEASURED_ROWS, _LEAST_STRIDE = 64, 2  # a node's widest column is judged from a sample


class Tree(NamedTuple):
    """Node 0 is the root, and a node's left child comes right after it."""

    X: np.ndarray  # in the order of the leaves
    rows: np.ndarray  # where each of those came from
    nodes: np.ndarray  # START and STOP of its rows, its RIGHT child (0 in a leaf), and the COLUMN it splits
    lows: np.ndarray
    highs: np.ndarray


def build_tree(X: np.ndarray) -> Tree:
    X, count = np.ascontiguousarray(X), 2 * -(-len(X) // LANES) - 1
    rows, keys, nodes = np.arange(len(X), dtype=np.int32), np.empty(len(X)), np.zeros((count, 4), np.int64)
    nodes[0, STOP] = len(X)
    subtrees = [range(count)]  # the nodes of a subtree are consecutive
    while len(subtrees) < THREADS and len(subtrees[0]) > _NODES_PER_TASK:
        parallel_map(lambda each: _split_nodes(X, rows, keys, nodes, each.start, each.start + 1), subtrees)
        cuts = [(each.start + 1, nodes[each.start, RIGHT], each.stop) for each in subtrees]
        subtrees = [half for left, right, stop in cuts for half in (range(left, right), range(right, stop))]
    parallel_map(lambda each: _split_nodes(X, rows, keys, nodes, each.start, each.stop), subtrees)
    tree = Tree(X.take(rows, axis=0), rows, nodes, np.empty((count, X.shape[1])), np.empty((count, X.shape[1])))
    _fit_boxes(tree.X, nodes, tree.lows, tree.highs)
    return tree


@kernel
def _split_nodes(X: np.ndarray, rows: np.ndarray, keys: np.ndarray, nodes: np.ndarray, first: int, last: int) -> None:
    """Halve each node from `first` up to `last` along the column of most variance, by reordering `rows`."""
    sums, squares = np.empty(X.shape[1]), np.empty(X.shape[1])
    for node in range(first, last):
        start, stop, widest = nodes[node, START], nodes[node, STOP], 0
        if stop - start <= LANES:
            continue
        sums[:], squares[:], measured = 0, 0, 0
        for place in range(start, stop, max(_LEAST_STRIDE, (stop - start) // _MEASURED_ROWS)):
            measured += 1
            for column in range(X.shape[1]):
                offset = X[np.uint64(rows[place]), column] - X[np.uint64(rows[start]), column]
                sums[column] += offset
                squares[column] += offset * offset
        for column in range(X.shape[1]):
            squares[column] -= sums[column] ** 2 / measured
            if squares[column] > squares[widest]:
                widest = column
        for place in range(start, stop):
            keys[np.uint64(place)] = X[np.uint64(rows[np.uint64(place)]), np.uint64(widest)]
        left_leaves = (stop - start + LANES - 1) // LANES // 2
        middle, right = start + left_leaves * LANES, node + 2 * left_leaves
        _select(keys, rows, start, stop, middle)
        nodes[node, RIGHT], nodes[node, COLUMN] = right, widest
        nodes[node + 1, START], nodes[node + 1, STOP] = start, middle
        nodes[right, START], nodes[right, STOP] = middle, stop


@helper
def _select(keys: np.ndarray, rows: np.ndarray, start: int, stop: int, middle: int) -> None:
    """Quickselect: reorder so that no key before `middle` is above any from there on."""
    while start < middle < stop:
        size = stop - start
        a, b, c = keys[start + size // 5], keys[start + size * 382 // 1000], keys[start + size * 7 // 8]
        pivot = max(min(a, b), min(max(a, b), c))
        border = _partition(keys, rows, start, stop, pivot)
        if border == start:  # the pivot is the least key, so its equals go first
            start = max(start + 1, _partition(keys, rows, start, stop, np.nextafter(pivot, np.inf)))
        elif middle < border:
            stop = border
        else:
            start = border


@helper
def _partition(keys: np.ndarray, rows: np.ndarray, start: int, stop: int, pivot: float) -> int:
    """Move the keys below `pivot` to the front, and return where they end. Always swapping spares a branch."""
    border = np.uint64(start)
    for place in range(np.uint64(start), np.uint64(stop)):
        key, row = keys[place], rows[place]
        keys[place], rows[place] = keys[border], rows[border]
        keys[border], rows[border] = key, row
        border += np.uint64(key < pivot)
    return np.int64(border)  # type: ignore[return-value]


@kernel
def _fit_boxes(X: np.ndarray, nodes: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        right = nodes[node, RIGHT]
        for column in range(X.shape[1]):
            if right:
                low, high = (
                    min(lows[node + 1, column], lows[right, column]),
                    max(highs[node + 1, column], highs[right, column]),
                )
            else:
                low, high = np.inf, -np.inf
                for row in range(nodes[node, START], nodes[node, STOP]):
                    low, high = min(low, X[np.uint64(row), column]), max(high, X[np.uint64(row), column])
            lows[node, column], highs[node, column] = low, high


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
def near_and_far(point: np.ndarray, nodes: np.ndarray, lows: np.ndarray, node: int) -> tuple[int, int]:
    right, column = nodes[node, RIGHT], nodes[node, COLUMN]
    return (node + 1, right) if point[column] < lows[right, column] else (right, node + 1)


@kernel
def leaves_of(queries: np.ndarray, nodes: np.ndarray, lows: np.ndarray, leaves: np.ndarray) -> None:
    for query in range(len(queries)):
        node = 0
        while nodes[node, RIGHT]:
            node = near_and_far(queries[query], nodes, lows, node)[0]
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
                waiting[height + 1], waiting[height] = near_and_far(middle, nodes, lows, node)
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
