"""Rows against centres: the nearest one, Lloyd's two steps and the k-means++ start."""

import numpy as np

from covey.kernels.jit import helper, kernel
from covey.kernels.lanes import LANES, greater, if_below, lesser, load, root, spread, store, sum_of
from covey.kernels.tiles import (
    aligned,
    distances_to,
    fill_tile,
    gather_tile,
    squared_distances,
    squared_distances_to_two,
)

_SWEEP = 4096


@helper
def _two_nearest(tile: np.ndarray, centres: np.ndarray, found: np.ndarray) -> None:
    """Write each lane's nearest centre to `found`, and after those its lead over the runner-up."""
    best, second, winner = spread(np.inf), spread(np.inf), spread(0.0)
    odd = len(centres) % 2
    if odd:
        best = squared_distances(tile, centres, 0)
    for centre in range(odd, len(centres), 2):
        one, other = squared_distances_to_two(tile, centres, centre, centre + 1)
        low, high = lesser(one, other), greater(one, other)
        winner = if_below(low, best, if_below(other, one, spread(centre + 1), spread(centre)), winner)
        second = lesser(lesser(second, high), greater(best, low))
        best = lesser(low, best)
    store(found, 0, winner)
    store(found, LANES, root(second) - root(best))


@kernel
def nearest_centres(X: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> None:
    tile, found = aligned(X.shape[1] * LANES), aligned(2 * LANES)
    for start in range(0, len(X), LANES):
        count = fill_tile(tile, X, start)
        _two_nearest(tile, centres, found)
        for lane in range(count):
            labels[start + lane] = int(found[lane])


@kernel
def reassign(
    X: np.ndarray,
    centres: np.ndarray,
    origin: np.ndarray,
    centre_shift: np.ndarray,
    labels: np.ndarray,
    lower_bounds: np.ndarray,
    totals: np.ndarray,
) -> int:
    """Lloyd's assignment step with Hamerly's bound. Returns how many rows changed cluster.

    A row is measured again only when the centres' moves (`centre_shift`, by label) have used up the lower bound
    on its lead over the runner-up. `totals` keeps
    each cluster's sum about `origin`, with the count in its last column. The label len(centres) means "none yet".
    """
    columns = X.shape[1]
    tile, found = aligned(columns * LANES), aligned(2 * LANES)
    doubtful = np.empty(_SWEEP, np.int64)
    changed = 0
    for sweep in range(0, len(X), _SWEEP):
        count = 0
        for row in range(sweep, min(sweep + _SWEEP, len(X))):
            bound = lower_bounds[np.uint64(row)] - centre_shift[np.uint32(labels[np.uint64(row)])]
            lower_bounds[np.uint64(row)] = bound
            doubtful[np.uint64(count)] = row
            count += bound <= 0
        for start in range(0, count, LANES):
            gather_tile(tile, X, doubtful, start, count)
            _two_nearest(tile, centres, found)
            for lane in range(min(LANES, count - start)):
                row = doubtful[start + lane]
                old, new = labels[row], int(found[lane])
                lower_bounds[row] = found[LANES + lane]
                if new != old:
                    changed += 1
                    labels[row] = new
                    totals[new, columns] += 1
                    for column in range(columns):
                        totals[new, column] += X[row, column] - origin[column]
                    if old < len(centres):
                        totals[old, columns] -= 1
                        for column in range(columns):
                            totals[old, column] -= X[row, column] - origin[column]
    return changed


@kernel
def move_centres(
    totals: np.ndarray, origin: np.ndarray, centres: np.ndarray, centre_shift: np.ndarray
) -> tuple[float, int]:
    """Lloyd's update step, from the totals of all chunks. Returns the summed squared move and the empty clusters."""
    k, columns = centres.shape
    shift, empty, farthest, runner_up = 0.0, 0, 0.0, 0.0
    for centre in range(k):
        total = np.zeros(columns + 1)
        for chunk in range(len(totals)):
            for column in range(columns + 1):
                total[column] += totals[chunk, centre, column]
        move = 0.0
        if total[columns] == 0:
            empty += 1
        else:
            for column in range(columns):
                mean = origin[column] + total[column] / total[columns]
                move += (mean - centres[centre, column]) ** 2
                centres[centre, column] = mean
        shift += move
        centre_shift[centre] = np.sqrt(move)
        runner_up = max(runner_up, min(farthest, centre_shift[centre]))
        farthest = max(farthest, centre_shift[centre])
    for centre in range(k):
        centre_shift[centre] += runner_up if centre_shift[centre] == farthest else farthest
    return shift, empty


@kernel
def squared_residuals(X: np.ndarray, centres: np.ndarray, labels: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(X)):
        total, centre = 0.0, labels[row]
        for column in range(X.shape[1]):
            total += (X[row, column] - centres[centre, column]) ** 2
        out[row] = total


@kernel
def cluster_sums(X: np.ndarray, origin: np.ndarray, labels: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(X)):
        for column in range(X.shape[1]):
            sums[labels[row], column] += X[row, column] - origin[column]


@kernel
def add_seed(X: np.ndarray, tiles: np.ndarray, draws: np.ndarray, closest: np.ndarray, trials: np.ndarray) -> int:
    """One step of greedy k-means++: try a row per draw, and return the best, or -1 once every row is a seed.

    `closest` holds each row's squared distance to the seeds so far, and is 0 in the spare lanes. `trials` is scratch.
    """
    running = np.empty(len(X))
    total = 0.0
    for row in range(len(X)):
        total += closest[row]
        running[row] = total
    if total == 0:
        return -1
    rows, points = np.empty(len(draws), np.int64), np.empty((len(draws), X.shape[1]))
    for trial in range(len(draws)):
        low, high = 0, len(X) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if running[middle] > draws[trial] * total else (middle + 1, high)
        rows[trial] = low
        for column in range(X.shape[1]):
            points[trial, column] = X[low, column]
    distances_to(tiles, points, trials)
    best, least = 0, np.inf
    for trial in range(len(draws)):
        partial = spread(0.0)
        for start in range(0, len(closest), LANES):
            partial = partial + lesser(load(closest, start), load(trials, trial * len(closest) + start))
        cost = sum_of(partial)
        if cost < least:
            best, least = trial, cost
    for start in range(0, len(closest), LANES):
        store(closest, start, lesser(load(closest, start), load(trials, best * len(closest) + start)))
    return rows[best]
