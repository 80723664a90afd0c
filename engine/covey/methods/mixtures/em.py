"""Expectation-maximisation for one Gaussian mixture of any covariance type, with its components side by side."""

from typing import NamedTuple

import numpy as np

from covey.kernels.lanes import LANES
from covey.kernels.mixture import LOG_ROOT_TWO_PI, as_columns, log_density, moments, to_shares
from covey.progress import report
from covey.threads import parallel_map

_VARIANCE_FLOOR = 1e-4  # for rows of unit variance
_TOLERANCE = 1e-3  # in the mean log likelihood, as in scikit-learn
_MOST_ROUNDS = 100
_TINY = 1e-300


class Components(NamedTuple):
    weights: np.ndarray
    means: np.ndarray
    roots: list[np.ndarray]  # of each covariance: its Cholesky factor or, if it is diagonal, the deviations

    def log_densities(self, columns: np.ndarray) -> np.ndarray:
        """By component and row, with the component's weight counted in."""
        bases = np.log(self.weights + _TINY)
        if self.roots[0].ndim == 1:
            precisions, means = np.array(self.roots) ** -2.0, self.means
            bases += (np.log(precisions) / 2 - LOG_ROOT_TWO_PI - precisions * means**2 / 2).sum(axis=1)
            return (precisions * means) @ columns - (precisions / 2) @ columns**2 + bases[:, None]
        found = np.empty((len(bases), columns.shape[1]))
        parallel_map(
            lambda part: log_density(columns, self.means[part], self.roots[part], bases[part], found[part]),
            range(len(bases)),
        )
        return found


def fit_components(X: np.ndarray, labels: np.ndarray, covariance_type: str) -> tuple[Components, np.ndarray]:
    """From a first labelling of rows of unit variance. Also returns each row's likeliest component."""
    columns, labels, doubt = as_columns(X), labels.astype(np.int32), np.empty(len(X))
    shares = np.zeros((labels.max() + 1, columns.shape[1]))
    shares[labels, np.arange(len(X))] = 1
    maximise = _ellipses if covariance_type in ("full", "tied") else _along_the_columns
    likelihood = -np.inf
    for step in range(_MOST_ROUNDS):
        report("Fitting the mixture", step / _MOST_ROUNDS)
        components = maximise(columns, shares[:, : len(X)], covariance_type)
        shares = components.log_densities(columns)
        before, likelihood = likelihood, to_shares(shares, labels, doubt) / len(X)
        if likelihood - before < _TOLERANCE:
            break
    return components, labels


def _ellipses(columns: np.ndarray, shares: np.ndarray, covariance_type: str) -> Components:
    k, width = len(shares), len(columns)
    means, scatters = np.empty((k, width)), np.zeros((k, width, width))

    def measure(part: int) -> float:
        work = np.empty((width + 1, columns.shape[1] + LANES))
        return moments(columns, shares[part], work, means[part], scatters[part])

    def root_of(scatter: np.ndarray, size: float) -> np.ndarray:
        return np.linalg.cholesky(scatter / max(size, _TINY) + _VARIANCE_FLOOR * np.eye(width))

    sizes = np.array(parallel_map(measure, range(k)))
    if covariance_type == "tied":
        return Components(sizes / sizes.sum(), means, [root_of(scatters.sum(axis=0), sizes.sum())] * k)
    return Components(sizes / sizes.sum(), means, list(map(root_of, scatters, sizes, strict=True)))


def _along_the_columns(columns: np.ndarray, shares: np.ndarray, covariance_type: str) -> Components:
    values, sizes = columns[:, : shares.shape[1]].T, shares.sum(axis=1, keepdims=True) + _TINY
    means = shares @ values / sizes
    variances = (shares @ values**2 / sizes - means**2).clip(0) + _VARIANCE_FLOOR
    if covariance_type == "spherical":
        variances[:] = variances.mean(axis=1, keepdims=True)
    return Components(sizes.ravel() / sizes.sum(), means, list(np.sqrt(variances)))
