"""Mixtures whose columns are independent within a component. They need few rows, and take any number of columns."""

from typing import NamedTuple

import numpy as np

from covey.progress import checkpoint

_POOLING = 4.0  # rows' worth of the pooled variances, so that a small component cannot collapse
_SETTLED = 2e-3  # gain in log likelihood per row


class DiagonalMixture(NamedTuple):
    labels: np.ndarray
    bic: float  # lower is better


class DiagonalMixtures:
    """Of one table. `floors` are added to the columns' variances."""

    def __init__(self, X: np.ndarray, floors: np.ndarray) -> None:
        self._moments, self._floors = np.vstack([X.T, X.T**2]).astype(np.float32), floors

    def fit(self, start: np.ndarray, rounds: int) -> DiagonalMixture:
        checkpoint()
        rows, width, k = len(start), len(self._floors), int(start.max()) + 1
        shares, likelihood = (np.arange(k)[:, None] == start).astype(np.float32), -np.inf
        for _ in range(rounds):
            sizes = shares.sum(axis=1, dtype=float)[:, None] + 1e-6
            means, squares = np.hsplit(shares @ self._moments.T / sizes, 2)
            scatters = sizes * (squares - means**2).clip(0)
            variances = (scatters + _POOLING * scatters.sum(axis=0) / rows) / (sizes + _POOLING) + self._floors
            offsets = np.log(sizes / rows) - 0.5 * (means**2 / variances + np.log(variances)).sum(axis=1)[:, None]
            shares = np.hstack([means / variances, -0.5 / variances]).astype(np.float32) @ self._moments
            shares += offsets.astype(np.float32)
            tops = shares.max(axis=0)
            shares = np.exp((shares - tops).clip(-30))
            totals = shares.sum(axis=0)
            shares /= totals
            before, likelihood = likelihood, float((tops + np.log(totals)).sum(dtype=float))
            if likelihood - before < _SETTLED * rows:
                break
        return DiagonalMixture(shares.argmax(axis=0), (k * (2 * width + 1) - 1) * np.log(rows) - 2 * likelihood)
