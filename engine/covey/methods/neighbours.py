"""Nearest neighbours."""

import numpy as np

from covey.kernels.pairs import nearest_rows
from covey.threads import parallel_map, spans


def neighbours(queries: np.ndarray, X: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The row numbers and distances of each query's `count` nearest rows of X, nearest first."""
    indices, squared = np.zeros((len(queries), count), np.int32), np.full((len(queries), count), np.inf)
    chunks = spans(len(queries), X.size // 8)
    parallel_map(lambda span: nearest_rows(queries[span], X, indices[span], squared[span]), chunks)
    return indices, np.sqrt(squared)
