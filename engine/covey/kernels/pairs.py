"""Passes over all pairs of rows, in linear memory."""

import numpy as np

from covey.kernels.jit import kernel
from covey.kernels.lanes import LANES, bits_below, greater, lesser, load, lowest_bit, root, spread, store
from covey.kernels.tiles import aligned, fill_tile, squared_distances


@kernel
def pair_summaries(rows: np.ndarray, own: int, X: np.ndarray, starts: np.ndarray, out: np.ndarray) -> None:
    """Measure rows of cluster `own` against all of X, whose clusters begin at `starts`.

    Each row of `out` gets: the summed distance to its own cluster, the least mean distance to another, and the
    squared distances to the farthest row of its own and to the nearest of another.
    """
    tile, found = aligned(X.shape[1] * LANES), aligned(4 * LANES)
    for start in range(0, len(rows), LANES):
        count = fill_tile(tile, rows, start)
        total, farthest = spread(0.0), spread(0.0)
        for other in range(starts[own], starts[own + 1]):
            distance = squared_distances(tile, X, other)
            total, farthest = total + root(distance), greater(farthest, distance)
        store(found, 0, total)
        store(found, 2 * LANES, farthest)
        between, nearest = spread(np.inf), spread(np.inf)
        for cluster in range(len(starts) - 1):
            if cluster != own:
                total = spread(0.0)
                for other in range(starts[cluster], starts[cluster + 1]):
                    distance = squared_distances(tile, X, other)
                    total, nearest = total + root(distance), lesser(nearest, distance)
                between = lesser(between, total * spread(1 / (starts[cluster + 1] - starts[cluster])))
        store(found, LANES, between)
        store(found, 3 * LANES, nearest)
        for lane in range(count):
            for part in range(4):
                out[start + lane, part] = found[part * LANES + lane]


@kernel
def nearest_rows(queries: np.ndarray, X: np.ndarray, indices: np.ndarray, distances: np.ndarray) -> None:
    """Each query's nearest rows of X and their squared distances, nearest first. `distances` comes in infinite."""
    last = indices.shape[1] - 1
    tile, reach, found = aligned(X.shape[1] * LANES), aligned(LANES), aligned(LANES)
    for start in range(0, len(queries), LANES):
        count = fill_tile(tile, queries, start)
        for lane in range(LANES):
            reach[lane] = np.inf if lane < count else -1.0
        for row in range(len(X)):
            distance = squared_distances(tile, X, row)
            closer = bits_below(distance, load(reach, 0))
            if closer:
                store(found, 0, distance)
            while closer:
                lane = lowest_bit(closer)
                closer &= closer - 1
                query, place = start + lane, last
                while place > 0 and distances[query, place - 1] > found[lane]:
                    distances[query, place] = distances[query, place - 1]
                    indices[query, place] = indices[query, place - 1]
                    place -= 1
                distances[query, place], indices[query, place] = found[lane], row
                reach[lane] = distances[query, last]
