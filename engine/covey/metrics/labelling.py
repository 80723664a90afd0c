"""The checked input that the scores share."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from covey.data.matrix import as_matrix
from covey.errors import CoveyError


class Labelling(NamedTuple):
    X: np.ndarray  # without the noise rows
    labels: np.ndarray  # 0 to k - 1
    sizes: np.ndarray
    kept: np.ndarray  # which rows of the input are not noise


def as_codes(labels: Any) -> np.ndarray:
    """Labels of any type as 0 to k - 1, with -1 for noise and blanks."""
    values = labels if isinstance(labels, pd.Series) else np.asarray(labels)
    if values.ndim != 1:
        raise CoveyError("Labels must be one value per row.")
    codes, names = pd.factorize(values, sort=values.dtype.kind in "iuf")
    is_cluster = np.array([name not in (-1, "-1") for name in names], dtype=bool)
    return np.append(np.where(is_cluster, is_cluster.cumsum() - 1, -1), -1).astype(np.int32)[codes]


def check_labelling(X: Any, labels: Any, least_clusters: int = 2) -> Labelling:
    X, codes = as_matrix(X), as_codes(labels)
    if len(codes) != len(X):
        raise CoveyError(f"There are {len(codes):,} labels for {len(X):,} rows.")
    kept = codes >= 0
    if not kept.all():
        X, codes = X[kept], codes[kept]
    sizes = np.bincount(codes)
    if len(sizes) < least_clusters:
        raise CoveyError("Needs at least two clusters." if least_clusters > 1 else "Every row is noise.")
    return Labelling(X, codes, sizes, kept)


def by_size(labels: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The same clusters numbered from 0, largest first. Noise stays -1."""
    sizes = np.bincount(labels + 1, weights)[1:]
    numbers = np.full(len(sizes) + 1, -1, np.int32)
    numbers[np.argsort(-sizes, kind="stable")] = np.arange(len(sizes))
    return numbers[labels]
