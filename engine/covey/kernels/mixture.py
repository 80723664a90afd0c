"""EM for Gaussian mixtures. Data is columns by rows, so that the loops over rows are vectorised."""

import numpy as np

from covey.kernels.jit import helper, kernel
from covey.kernels.lanes import LANES, load, multiply_add, spread, store, sum_of

_NEGLIGIBLE = -12.0  # a log share below this is taken as none
LOG_ROOT_TWO_PI = 0.9189385332


def as_columns(X: np.ndarray) -> np.ndarray:
    """X as these kernels take it: transposed, and padded to whole lanes."""
    columns = np.zeros((X.shape[1], -(-len(X) // LANES) * LANES))
    columns[:, : len(X)] = X.T
    return columns


@helper
def _dot(a: np.ndarray, b: np.ndarray, count: int) -> float:
    total = spread(0.0)
    for start in range(0, count, LANES):
        total = multiply_add(load(a, start), load(b, start), total)
    return sum_of(total)


@kernel
def moments(columns: np.ndarray, shares: np.ndarray, work: np.ndarray, mean: np.ndarray, scatter: np.ndarray) -> float:
    """One component's weight, mean and scatter (its lower triangle), from just the rows that have a share in it.

    `work` has one row, and one set of lanes, more than `columns`.
    """
    count, size, roots = 0, 0.0, work[-1]
    for row in range(len(shares)):
        if shares[row] > 0:
            roots[count], size = np.sqrt(shares[row]), size + shares[row]
            for column in range(len(mean)):
                work[column, count] = columns[column, row] * roots[count]
            count += 1
    work[:, count : count + LANES] = 0
    for a in range(len(mean)):
        mean[a] = _dot(work[a], roots, count) / max(size, 1e-9)
        for b in range(a + 1):
            scatter[a, b] = _dot(work[a], work[b], count) - size * mean[a] * mean[b]
    return size


@helper
def _cholesky(root: np.ndarray) -> None:
    """`root` comes in as a covariance's lower triangle, and leaves as its Cholesky factor."""
    for a in range(len(root)):
        for b in range(a + 1):
            for c in range(b):
                root[a, b] -= root[a, c] * root[b, c]
            root[a, b] = np.sqrt(max(root[a, a], 1e-12)) if a == b else root[a, b] / root[b, b]


@kernel
def log_density(columns: np.ndarray, mean: np.ndarray, root: np.ndarray, base: float, out: np.ndarray) -> None:
    """Of each row, plus `base`, under the Gaussian whose covariance has the Cholesky factor `root`."""
    tile = np.empty(len(mean) * LANES)
    for a in range(len(mean)):
        base -= np.log(root[a, a]) + LOG_ROOT_TWO_PI
    for start in range(0, columns.shape[1], LANES):
        total = spread(0.0)
        for a in range(len(mean)):
            white = load(columns, a * columns.shape[1] + start) - spread(mean[a])
            for b in range(a):
                white = multiply_add(load(tile, b * LANES), spread(-root[a, b]), white)
            white = white * spread(1 / root[a, a])
            store(tile, a * LANES, white)
            total = multiply_add(white, white, total)
        store(out, start, multiply_add(total, spread(-0.5), spread(base)))


@kernel
def to_shares(shares: np.ndarray, labels: np.ndarray, doubt: np.ndarray) -> float:
    """Turn log densities, by component and row, into shares. Returns the log likelihood."""
    likelihood = 0.0
    for row in range(len(labels)):
        best, total = 0, 0.0
        for part in range(len(shares)):
            if shares[part, row] > shares[best, row]:
                best = part
        top = shares[best, row]
        for part in range(len(shares)):
            gap = shares[part, row] - top
            shares[part, row] = np.exp(gap) if gap > _NEGLIGIBLE else 0.0
            total += shares[part, row]
        labels[row], doubt[row], likelihood = best, 1 - 1 / total, likelihood + top + np.log(total)
        for part in range(len(shares)):
            shares[part, row] *= 1 / total
    return likelihood


@kernel
def fit_mixture(
    columns: np.ndarray, labels: np.ndarray, k: int, floor: np.ndarray, pooling: float, rounds: int, doubt: np.ndarray
) -> float:
    """Start from `labels`, update them, and return the log likelihood.

    Each covariance is drawn towards the pooled one by `pooling` rows' worth, and has the matrix `floor` added,
    so none can collapse. `doubt` gets each row's share outside its own component.
    """
    width, count = len(columns), len(labels)
    shares, work = np.zeros((k, columns.shape[1])), np.empty((width + 1, columns.shape[1] + LANES))
    sizes, means, scatters = np.empty(k), np.empty((k, width)), np.zeros((k, width, width))
    pooled, root = np.empty((width, width)), np.empty((width, width))
    for row in range(count):
        shares[labels[row], row] = 1
    likelihood = -np.inf
    for _ in range(rounds):
        pooled[:] = 0
        for part in range(k):
            sizes[part] = moments(columns, shares[part, :count], work, means[part], scatters[part])
            for a in range(width):
                for b in range(a + 1):
                    pooled[a, b] += scatters[part, a, b] / count
        for part in range(k):
            for a in range(width):
                for b in range(a + 1):
                    root[a, b] = (scatters[part, a, b] + pooling * pooled[a, b]) / (sizes[part] + pooling) + floor[a, b]
            _cholesky(root)
            log_density(columns, means[part], root, np.log(sizes[part] / count + 1e-300), shares[part])
        before, likelihood = likelihood, to_shares(shares, labels, doubt)
        if likelihood - before < 1e-3 * count:
            break
    return likelihood
