"""Neighbours in many columns, where a tree rules out nothing. A float32 product settles all but the close calls."""

from collections.abc import Iterator

import numpy as np

from covey.kernels.shortlist import best_of_shortlist, mark_within
from covey.progress import report

MANY_COLUMNS = 100
_PRODUCTS = 2_000_000  # at a time
_ROUNDING = 1e-5  # far more than float32 loses in a product, as a share of the squared lengths


def nearest_by_products(X: np.ndarray, queries: np.ndarray, limit: float) -> np.ndarray:
    """Each query's nearest row with a squared distance below `limit`, or -1."""
    found = np.empty(len(queries), np.int32)
    for span, rough, slack in _rough_distances(X, queries, "Placing every row"):
        best_of_shortlist(queries[span], X, rough, slack, limit, found[span])
    return found


def within_by_products(X: np.ndarray, limit: float) -> np.ndarray:
    """Which pairs of rows have a squared distance below `limit`."""
    found = np.empty((len(X), len(X)), bool)
    for span, rough, slack in _rough_distances(X, X, "Finding neighbours"):
        mark_within(X[span], X, rough, slack, limit, found[span])
    return found


def _rough_distances(X: np.ndarray, queries: np.ndarray, step: str) -> Iterator[tuple[slice, tuple, np.ndarray]]:
    """For each span of queries: the parts of their squared distances, and how far off each query's may be."""
    middle = X.mean(axis=0)
    centred = X - middle
    unit = float(np.abs(centred).max()) or 1.0

    def scaled(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        small = np.multiply(rows, 1 / unit, out=np.empty(rows.shape, np.float32), casting="same_kind")
        return small, np.einsum("ij,ij->i", rows, rows)

    (points, lengths), size = scaled(centred), max(1, _PRODUCTS // len(X))
    for span in (slice(start, start + size) for start in range(0, len(queries), size)):
        report(step, span.start / len(queries))
        own, own_lengths = (points[span], lengths[span]) if queries is X else scaled(queries[span] - middle)
        slack = _ROUNDING * (np.sqrt(own_lengths) + np.sqrt(lengths.max())) ** 2
        yield span, (own @ points.T, -2 * unit**2, own_lengths, lengths), slack
