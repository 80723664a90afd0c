"""Copies of a row say nothing new about where the groups are. Equal answers to a few ratings are no copies."""

import numpy as np
from scipy.spatial.distance import cdist

_FEWEST_DISTINCT = 20
_FINE = 0.4  # the share of the distinct rows that a finely measured column tells apart
_MANY_VALUES = 150  # or this many, however many rows there are
_HEAP = 5  # equal rows
_NEIGHBOURS = 5
_JUDGED_ROWS = 200


def without_copies(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`rows` in their order, with each copied row once.

    Where few rows are copied, a heap of equal ones away from the rest stays whole: it may be the inactive customers.
    """
    sample = np.ascontiguousarray(X[rows] + 0.0)
    as_bytes = sample.view(np.dtype((np.void, sample.strides[0]))).ravel()
    _, first, owners, counts = np.unique(as_bytes, return_index=True, return_inverse=True, return_counts=True)
    if len(first) == len(rows) or len(first) < _FEWEST_DISTINCT:
        return rows
    distinct = sample[np.sort(first)]
    values_by_column = 1 + (np.diff(np.sort(distinct, axis=0), axis=0) > 0).sum(axis=0)
    if (values_by_column >= min(_FINE * len(distinct), _MANY_VALUES)).sum() < 2:
        return rows
    is_copied = np.ones(len(first), bool) if np.median(counts) >= 2 else counts >= _HEAP
    if np.median(counts) < 2 and is_copied.any():
        usual = np.median(_reaches(distinct[:_JUDGED_ROWS], distinct))
        is_copied[is_copied] = _reaches(sample[first[is_copied]], distinct) <= usual
    return rows[~is_copied[owners] | (first[owners] == np.arange(len(rows)))]


def _reaches(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.partition(cdist(points, others), _NEIGHBOURS, axis=1)[:, _NEIGHBOURS]
