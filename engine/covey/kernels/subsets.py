"""The best subset of an ensemble, by Gray code."""

import numpy as np

from covey.kernels.jit import kernel
from covey.kernels.lanes import lowest_bit


@kernel
def best_subset(gains: np.ndarray) -> int:
    """As bits: the two or more members whose pairs have the largest summed gain. Each step flips one member."""
    towards = np.zeros(len(gains))  # each member's gain with the current subset
    subset, size, quality, best, most = 0, 0, 0.0, 3, -np.inf
    for step in range(1, 1 << len(gains)):
        member = lowest_bit(step)
        subset ^= 1 << member
        sign = 1 if subset >> member & 1 else -1
        size, quality = size + sign, quality + sign * towards[member]
        for other in range(len(gains)):
            if other != member:
                towards[other] += sign * gains[member, other]
        if size >= 2 and quality > most + 1e-12:
            best, most = subset, quality
    return best
