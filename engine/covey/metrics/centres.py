"""Scores from the distances of rows to their cluster's mean. They take linear time, and leave noise out."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from covey.docstrings import with_arguments
from covey.errors import CoveyError
from covey.kernels.centres import cluster_sums, squared_residuals
from covey.metrics.arguments import ARGUMENTS
from covey.metrics.labelling import check_labelling
from covey.threads import parallel_map, spans


def cluster_means(X: np.ndarray, labels: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(sizes), X.shape[1]))
    cluster_sums(X, X[0], labels, sums)
    return X[0] + sums / sizes[:, None]


def residuals(X: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's squared distance to its centre."""
    out = np.empty(len(X))
    parallel_map(lambda span: squared_residuals(X[span], centres, labels[span], out[span]), spans(*X.shape))
    return out


def mean_radii(X: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.bincount(labels, np.sqrt(residuals(X, centres, labels))) / np.bincount(labels)


@with_arguments(ARGUMENTS)
def inertia(X: Any, labels: Any) -> float:
    """The summed squared distance of rows to their cluster's mean.

    Returns
    -------
    float

    Examples
    --------
    >>> X, labels = [[0], [2], [10], [12]], [0, 0, 1, 1]
    >>> covey.metrics.inertia(X, labels)
    4.0
    """
    X, labels, sizes, _ = check_labelling(X, labels, least_clusters=1)
    return float(residuals(X, cluster_means(X, labels, sizes), labels).sum())


@with_arguments(ARGUMENTS)
def calinski_harabasz(X: Any, labels: Any) -> float:
    """Spread between clusters over spread within them, each per degree of freedom. Higher is better.

    Returns
    -------
    float

    Examples
    --------
    >>> X, labels = [[0], [2], [10], [12]], [0, 0, 1, 1]
    >>> round(covey.metrics.calinski_harabasz(X, labels), 3)
    50.0
    """
    X, labels, sizes, _ = check_labelling(X, labels)
    means = cluster_means(X, labels, sizes)
    within = residuals(X, means, labels).sum()
    between = sizes @ ((means - np.average(means, axis=0, weights=sizes)) ** 2).sum(axis=1)
    if within <= 1e-20 * between:
        raise CoveyError("Undefined when the rows of every cluster are equal.")
    return float(between / (len(sizes) - 1) / (within / (len(X) - len(sizes))))


@with_arguments(ARGUMENTS)
def davies_bouldin(X: Any, labels: Any) -> float:
    """The mean, over clusters, of the worst ratio of two radii to the distance between them. Lower is better.

    Returns
    -------
    float

    Examples
    --------
    >>> X, labels = [[0], [2], [10], [12]], [0, 0, 1, 1]
    >>> round(covey.metrics.davies_bouldin(X, labels), 3)
    0.2
    """
    X, labels, sizes, _ = check_labelling(X, labels)
    means = cluster_means(X, labels, sizes)
    radii = mean_radii(X, means, labels)
    worst = np.empty(len(means))
    for span in spans(len(means), len(means), most=len(means)):
        gaps = cdist(means[span], means)
        gaps[gaps == 0] = np.inf
        worst[span] = ((radii[span, None] + radii) / gaps).max(axis=1)
    return float(worst.mean())
