"""Checks and small operations on the matrix that methods and metrics take."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.utils import check_array

from covey.errors import CoveyError

_SAMPLE_CELLS = 1_000_000
_FEWEST_ROWS = 1000
_UNEVEN_STEPS = 2.0  # the logarithms of 1, 2 and 3 have steps within this factor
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


def canonical_rows(X: np.ndarray, size: int, seed: int | np.random.Generator = 0) -> np.ndarray:
    """A random sample that is the same rows, in the same order, however the table is sorted or its matrix scaled."""
    order = np.argsort(_signatures(X), kind="stable")
    return order[np.random.default_rng(seed).choice(len(X), min(size, len(X)), replace=False)]


def unrounded(values: np.ndarray, random: np.random.Generator, width: float = 1.0) -> np.ndarray:
    """Each value moved at random within its own step, so that the gaps between counts or ratings are no valleys.

    Steps may be uneven, as after a logarithm. One that is far wider than the next is a real gap, and stays.
    """
    found, codes = np.unique(values, return_inverse=True)
    if len(found) < 2:
        return values
    gaps = np.diff(found)
    below, above = np.append(gaps[0], gaps), np.append(gaps, gaps[-1])
    beyond = np.minimum(np.append(np.inf, below[:-1]), np.append(above[1:], np.inf))
    limit = _UNEVEN_STEPS * np.minimum(np.minimum(below, above), _UNEVEN_STEPS * beyond)
    down, up = np.minimum(below, limit)[codes], np.minimum(above, limit)[codes]
    return values + width * (random.random(len(values)) * (down + up) - down) / 2


def _signatures(X: np.ndarray) -> np.ndarray:
    """A number for each row. Equal rows get the same, and unequal ones hardly ever do."""
    return np.einsum("ij,j->i", X, np.random.default_rng(0).uniform(1, 2, X.shape[1]))
