"""The modes of a density on a neighbour graph, and the saddles between them."""

import numpy as np

from covey.kernels.disjoint_set import root_of
from covey.kernels.jit import kernel


@kernel
def climb(
    order: np.ndarray, density: np.ndarray, weights: np.ndarray, near: np.ndarray, count: int, basins: np.ndarray
) -> np.ndarray:
    """Visit rows densest first. Each joins the basin of its nearest denser neighbour, or starts one.

    Where two modes first meet, the lesser gives a line of the result: the basins on both sides of the saddle, then the
    mode's weight and its mean height above the saddle.
    """
    parents, saddles = np.empty(len(order), np.int64), np.empty((len(order), 4))
    sizes, sums = np.zeros(len(order)), np.zeros(len(order))
    started = met = 0
    for row in order:
        level = density[row]
        for place in range(count):
            other = basins[near[row, place]]
            if other < 0:
                continue
            if basins[row] < 0:
                basins[row] = other
                continue
            a, b = root_of(parents, basins[row]), root_of(parents, other)
            if a != b:
                if sums[a] - sizes[a] * level < sums[b] - sizes[b] * level:
                    a, b = b, a
                saddles[met, 0], saddles[met, 1], saddles[met, 2] = basins[row], other, sizes[b]
                saddles[met, 3] = sums[b] / sizes[b] - level
                parents[b], met = a, met + 1
                sizes[a], sums[a] = sizes[a] + sizes[b], sums[a] + sums[b]
        if basins[row] < 0:
            basins[row], parents[started], started = started, started, started + 1
        mode = root_of(parents, basins[row])
        sizes[mode] += weights[row]
        sums[mode] += weights[row] * level
    return saddles[:met]
