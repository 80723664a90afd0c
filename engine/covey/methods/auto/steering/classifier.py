"""Learn from a few seeds which cluster every other point belongs to."""

import numpy as np
from scipy.special import softmax

from covey.methods.auto.steering.affinity import Affinity

_LINEAR, _RADIAL = 0.5, 0.5  # the kernels of the columns, beside that of the pool's votes
_FLAT_RADIAL = 0.1  # in a picture, straight borders would cut across shapes
_MOST_SEEDS = 400
_RIDGE = 0.2
_PRIOR_ROWS = 4  # so many imagined seeds say that no column matters more than another
_SHARPNESS = 8.0  # turns scores into first memberships
_ROUNDS = 3
_SEEDS_SHARE = 0.1  # together, the seeds weigh as much as this share of the points
_SHRINKAGE = 0.2
_DISCRIMINANT = 0.5  # its say, beside the kernels'


def class_scores(affinity: Affinity, seeds: np.ndarray, classes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points by classes, the higher the likelier. `seeds` are points too, and `classes` count from 0.

    It is kernel ridge regression. In a table, a linear discriminant that all the points help to fit then has a say.
    """
    pool, (seeds, known) = affinity.pool, thinned(seeds, classes)
    everyone = np.append(seeds, points)
    kernel = affinity.between(everyone, seeds) ** 2
    kernel = kernel + _columns_kernel(pool.views.columns, everyone, known, pool.is_flat)
    weights = np.linalg.solve(kernel[: len(seeds)] + _RIDGE * np.eye(len(seeds)), known - 1 / known.shape[1])
    scores = kernel @ weights
    if not pool.is_flat:
        scores += _DISCRIMINANT * _discriminant(pool.X[everyone], softmax(_SHARPNESS * scores, axis=1), known)
    return scores[len(seeds) :]


def thinned(seeds: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """No more seeds than are worth their cost, taken from each class in turn, and their classes as seeds by classes."""
    order = np.random.default_rng(0).permutation(len(seeds))
    order = order[np.argsort(classes[order], kind="stable")]
    turns = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    kept = np.sort(order[np.argsort(turns, kind="stable")[: max(_MOST_SEEDS, classes.max() + 1)]])
    return seeds[kept], np.eye(classes.max() + 1)[classes[kept]]


def column_weights(columns: np.ndarray, seeds: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Above 1 where the seeds of one class are more alike than rows at large. `known` is seeds by classes."""
    rows, spreads = columns[seeds], columns[:1000].var(axis=0) + 1e-9
    means = known.T @ rows / known.sum(axis=0)[:, None]
    within = ((rows - known @ means) ** 2).sum(axis=0) + _PRIOR_ROWS * spreads
    return spreads * (len(seeds) - known.shape[1] + _PRIOR_ROWS) / within


def _columns_kernel(columns: np.ndarray, points: np.ndarray, known: np.ndarray, is_flat: bool) -> np.ndarray:
    """Of the points with the first of them, which are the seeds."""
    rows = columns[points] * np.sqrt(column_weights(columns, points[: len(known)], known))
    rows -= rows.mean(axis=0)
    lengths = np.einsum("ij,ij->i", rows, rows)
    spread = lengths.mean() or 1
    products, lengths = rows @ rows[: len(known)].T / spread, lengths / spread
    radial = np.exp(2 * products - lengths[:, None] - lengths[: len(known)])
    return _FLAT_RADIAL * radial if is_flat else _LINEAR * products + _RADIAL * radial


def _discriminant(X: np.ndarray, memberships: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A few rounds of EM with one covariance for all classes. The first rows are the seeds."""
    for _ in range(_ROUNDS):
        memberships[: len(known)] = known * max(1, _SEEDS_SHARE * len(X) / len(known))
        sizes = memberships.sum(axis=0)
        means = memberships.T @ X / sizes[:, None]
        covariance = ((X.T * memberships.sum(axis=1)) @ X - (means.T * sizes) @ means) / sizes.sum()
        covariance += np.eye(len(covariance)) * (_SHRINKAGE * np.trace(covariance) / len(covariance) + 1e-9)
        directions = np.linalg.solve(covariance, means.T)
        memberships = softmax(X @ directions - (means * directions.T).sum(axis=1) / 2 + np.log(sizes), axis=1)
    return memberships
