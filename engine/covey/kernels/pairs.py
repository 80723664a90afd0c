"""Passes over all pairs of rows, in linear memory."""

import numpy as np

from covey.kernels.jit import kernel
from covey.kernels.lanes import LANES, bits_below, greater, lesser, load, root, spread, store, sum_of
from covey.kernels.tiles import aligned, fill_tile, squared_distances


@kernel
def pair_summaries(X: np.ndarray, count: int, ends: np.ndarray, out: np.ndarray, toward: np.ndarray) -> None:
    """Measure the first `count` rows of X against all of X, whose clusters stop at `ends`. They are in the first.

    Each row of `out` gets: the summed distance to its own cluster, the least mean distance to another, and the
    squared distances to the farthest row of its own and to the nearest of another. `toward` gets every row's summed
    distance to those rows, so that no pair has to be measured twice.
    """
    tile, found = aligned(X.shape[1] * LANES), aligned(4 * LANES)
    for start in range(0, count, LANES):
        filled = fill_tile(tile, X[:count], start)
        for lane in range(LANES):
            found[lane] = lane < filled
        is_filled = load(found, 0)
        total, farthest = spread(0.0), spread(0.0)
        for other in range(ends[0]):
            squared = squared_distances(tile, X, other)
            distance = root(squared) * is_filled
            total, farthest = total + distance, greater(farthest, squared)
            toward[other] += sum_of(distance)
        store(found, 0, total)
        store(found, 2 * LANES, farthest)
        between, nearest = spread(np.inf), spread(np.inf)
        for cluster in range(1, len(ends)):
            total = spread(0.0)
            for other in range(ends[cluster - 1], ends[cluster]):
                squared = squared_distances(tile, X, other)
                distance = root(squared) * is_filled
                total, nearest = total + distance, lesser(nearest, squared)
                toward[np.uint64(other)] += sum_of(distance)
            between = lesser(between, total * spread(1 / (ends[cluster] - ends[cluster - 1])))
        store(found, LANES, between)
        store(found, 3 * LANES, nearest)
        for lane in range(filled):
            for part in range(4):
                out[start + lane, part] = found[part * LANES + lane]


@kernel
def summed_distances(rows: np.ndarray, X: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    """Set out[g, i] to the summed distance from row i to group g of X. `out` has a column for every lane."""
    tile = aligned(X.shape[1] * LANES)
    for start in range(0, len(rows), LANES):
        fill_tile(tile, rows, start)
        for group in range(len(ends)):
            total = spread(0.0)
            for other in range(ends[group - 1] if group else 0, ends[group]):
                total = total + root(squared_distances(tile, X, np.uint64(other)))
            store(out, group * out.shape[1] + start, total)


@kernel
def closest_pairs(X: np.ndarray, ends: np.ndarray, lengths: np.ndarray, pairs: np.ndarray) -> None:
    """For groups a < b of X, which stop at `ends`: the closest two rows, and their squared distance."""
    tile, found = aligned(X.shape[1] * LANES), aligned(LANES)
    for a in range(len(ends)):
        for start in range(ends[a - 1] if a else 0, ends[a], LANES):
            count = fill_tile(tile, X[: ends[a]], start)
            for b in range(a + 1, len(ends)):
                for other in range(ends[b - 1], ends[b]):
                    distance = squared_distances(tile, X, other)
                    if bits_below(distance, spread(lengths[a, b])):
                        store(found, 0, distance)
                        for lane in range(count):
                            if found[lane] < lengths[a, b]:
                                lengths[a, b], pairs[a, b, 0], pairs[a, b, 1] = found[lane], start + lane, other
