"""Nearest neighbours."""

import numpy as np

from covey.kernels.lanes import LANES
from covey.kernels.tree import Tree, build_tree, leaves_of, nearest_rows
from covey.methods.centres.lloyd import nearest
from covey.methods.neighbours.products import MANY_COLUMNS, nearest_by_products
from covey.threads import parallel_map, spans

_FEW_ROWS = 128  # to measure them all is quicker than a tree
_ROWS_PER_TASK = 32 * LANES


def neighbours(
    tree: Tree, count: int, queries: np.ndarray | None = None, within: float = np.inf, step: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The row numbers and distances of each query's `count` nearest rows, nearest first.

    Without queries, the tree's own rows ask, and each finds itself. Past `within`, the row number is -1.
    """
    order = tree.rows if queries is None else _by_leaf(tree, queries)
    indices, distances = np.empty((len(order), count), np.int32), np.empty((len(order), count))

    def search(start: int) -> None:
        rows = order[start : start + _ROWS_PER_TASK]
        found, squared = np.full((len(rows), count), -1, np.int32), np.full((len(rows), count), squared_limit(within))
        nearest_rows(tree.X[start : start + _ROWS_PER_TASK] if queries is None else queries[rows], tree, found, squared)
        indices[rows], distances[rows] = found, np.sqrt(squared)

    parallel_map(search, range(0, len(order), _ROWS_PER_TASK), step)
    return indices, distances


def nearest_of(X: np.ndarray, queries: np.ndarray, within: float = np.inf, step: str | None = None) -> np.ndarray:
    """Each query's nearest row of X, or -1."""
    if not len(X):
        return np.full(len(queries), -1, np.int32)
    if len(X) <= _FEW_ROWS and within == np.inf:
        return nearest(np.ascontiguousarray(queries), np.ascontiguousarray(X))
    if X.shape[1] >= MANY_COLUMNS:
        return nearest_by_products(X, queries, squared_limit(within))
    return neighbours(build_tree(X), 1, queries, within, step)[0][:, 0]


def squared_limit(radius: float) -> float:
    """What a squared distance must be below, for the distance to be at most `radius` but for rounding."""
    return max(radius**2 * (1 + 1e-14), np.finfo(float).tiny)


def _by_leaf(tree: Tree, queries: np.ndarray) -> np.ndarray:
    leaves = np.empty(len(queries), np.int32)
    parallel_map(lambda span: leaves_of(queries[span], tree.nodes, tree.lows, leaves[span]), spans(len(queries), 50))
    return np.argsort(leaves.astype(np.min_scalar_type(len(tree.nodes))), kind="stable")
