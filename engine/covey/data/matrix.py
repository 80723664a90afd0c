"""Checks and small operations on the matrix that methods and metrics take."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.utils import check_array

from covey.errors import CoveyError

_SAMPLE_CELLS = 1_000_000
_FEWEST_ROWS = 1000
MATRIX: dict[str, Any] = {"dtype": np.float64, "order": "C", "force_writeable": True}  # what the kernels take


@contextmanager
def explaining_bad_matrix() -> Iterator[None]:
    """Turn scikit-learn's complaints about an array into Covey's error, with the way out."""
    try:
        yield
    except ValueError as error:
        complaint = str(error)
        if "NaN" in complaint or "infinity" in complaint or "could not convert" in complaint:
            complaint = f"{complaint.splitlines()[0].rstrip('.')}. covey.Prepare() turns any table into clean numbers."
        raise CoveyError(complaint) from error


def as_matrix(X: Any) -> np.ndarray:
    with explaining_bad_matrix():
        return check_array(X, **MATRIX)


def sample_rows(rows: int, size: int, seed: int | np.random.Generator | None = 0) -> np.ndarray:
    """At most `size` row numbers, drawn without replacement, in order."""
    if rows <= size:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, size, replace=False, shuffle=False))


def affordable_rows(X: np.ndarray, most: int, random: int | np.random.Generator = 0) -> np.ndarray:
    """A sample for a costly search. A wide table gives fewer than `most` rows."""
    return sample_rows(len(X), min(most, max(_FEWEST_ROWS, _SAMPLE_CELLS // X.shape[1])), random)


def rounding_steps(block: np.ndarray) -> np.ndarray:
    """The usual gap between a column's distinct values: 1 for counts, next to nothing for measurements."""
    gaps = np.diff(np.sort(block, axis=0), axis=0).T
    return np.array([np.sort(column[column > 0])[(column > 0).sum() // 2] if column.any() else 0.0 for column in gaps])
