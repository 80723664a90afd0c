"""Gaussian mixtures like DS1 to DS5 of the RSPCE paper."""

import numpy as np

from covey.errors import CoveyError

_TRIES_PER_BOX = 100


def make_mixture(
    rows: int = 20_000,
    columns: int = 2,
    k: int = 10,
    separation: float = 6.0,
    imbalance: float = 3.0,
    noise: float = 0.0,
    random_state: int | None = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled rows from `k` round Gaussians of deviation 1, and their labels.

    Parameters
    ----------
    rows : int
        How many rows to make.
    columns, k : int
        How many columns and clusters.
    separation : float
        No two centres are closer than this.
    imbalance : float
        The largest cluster has this many times the rows of the smallest.
    noise : float
        The share of the rows that is spread evenly over the clusters' box, with the label -1.
    random_state : int or None
        The seed.

    Returns
    -------
    X : array of shape (rows, columns)
        The rows.
    labels : array of int
        Each row's true cluster.

    Examples
    --------
    >>> X, labels = covey.make_mixture(rows=500, columns=3, k=4)
    >>> X.shape, int(labels.max())
    ((500, 3), 3)
    """
    if min(columns, k) < 1 or rows < k or separation < 0 or imbalance < 1 or not 0 <= noise < 1:
        raise CoveyError("A mixture needs a column, a row per cluster, an imbalance of 1 or more and noise below 1.")
    random = np.random.default_rng(random_state)
    centres = _place_centres(k, columns, random) * separation
    labels = with_strays(rows, np.linspace(imbalance, 1, k), noise, random)
    X = random.standard_normal((rows, columns))
    X += centres[labels]
    X[labels < 0] = random.uniform(centres.min(axis=0) - 4, centres.max(axis=0) + 4, ((labels < 0).sum(), columns))
    return X, labels


def with_strays(rows: int, weights: np.ndarray, noise: float, random: np.random.Generator) -> np.ndarray:
    """Shuffled labels, in proportion to the weights, of which a share `noise` is -1."""
    strays, shares = round(rows * noise), weights.cumsum()
    sizes = np.diff(np.round(shares / shares[-1] * (rows - strays)).astype(int), prepend=0)
    return random.permutation(np.repeat(np.arange(-1, len(weights)), [strays, *sizes]))


def _place_centres(k: int, columns: int, random: np.random.Generator) -> np.ndarray:
    """Centres at least 1 apart in a box that grows only when it is full, so that many pairs are nearly that close."""
    side = 1.3 * k ** (1 / columns) * min(1.0, np.sqrt(3 / columns))
    centres = np.zeros((1, columns))
    while len(centres) < k:
        for centre in random.uniform(-side / 2, side / 2, (_TRIES_PER_BOX, columns)):
            if np.linalg.norm(centres - centre, axis=1).min() >= 1:
                centres = np.vstack([centres, centre])
                break
        else:
            side *= 1.05
    return centres
