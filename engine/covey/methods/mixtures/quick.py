"""Quick Gaussian mixtures, for the searches that fit dozens."""

from typing import NamedTuple

import numpy as np

from covey.data.matrix import rounding_steps
from covey.kernels.mixture import as_columns, fit_mixture
from covey.progress import checkpoint

_FLOOR = 1e-4  # of the mean variance


class Mixture(NamedTuple):
    labels: np.ndarray
    bic: float  # lower is better
    doubt: float  # the mean share of a row outside its own component


class Mixtures:
    """Mixtures of one table. A column's rounding bounds how narrow a component can be."""

    def __init__(self, X: np.ndarray, rounding: np.ndarray | None = None) -> None:
        """`rounding` is its covariance, where X's own columns do not show it."""
        variance = X.var(axis=0).mean() or 1
        X = (X - X.mean(axis=0)) / np.sqrt(variance)
        self._rows = len(X)
        self._columns = as_columns(X)
        identity = np.eye(X.shape[1])
        rounding = identity * np.mean(rounding_steps(X) ** 2) / 6 if rounding is None else rounding / variance
        self._floor = _FLOOR * identity + rounding

    def fit(self, start: np.ndarray, pooling: float = 1.0, rounds: int = 30) -> Mixture:
        """From the given labels. With a huge `pooling`, all components share one covariance."""
        checkpoint()
        labels, doubt, k, width = start.astype(np.int32), np.empty(self._rows), int(start.max()) + 1, len(self._columns)
        likelihood = fit_mixture(self._columns, labels, k, self._floor, pooling, rounds, doubt)
        covariances = 1 if pooling > self._rows else k
        parameters = k * (width + 1) - 1 + covariances * width * (width + 1) / 2
        return Mixture(labels, parameters * np.log(self._rows) - 2 * likelihood, float(doubt.mean()))
