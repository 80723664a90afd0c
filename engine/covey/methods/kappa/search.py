"""The subset of members that agree best."""

import numpy as np

from covey.kernels.subsets import best_subset

_MOST_FOR_ALL_SUBSETS = 20


def search(gains: np.ndarray) -> np.ndarray:
    """Which members make the subset whose pairs have the largest summed gain (Eq. 3)."""
    if len(gains) <= _MOST_FOR_ALL_SUBSETS:
        return (best_subset(gains) >> np.arange(len(gains)) & 1).astype(bool)
    return local_search(gains)


def quality(gains: np.ndarray, subset: np.ndarray) -> float:
    return float(np.triu(gains[np.ix_(subset, subset)], 1).sum())


def local_search(gains: np.ndarray) -> np.ndarray:
    """From each member and its best partner, flip the member that gains most until none does."""
    gains = gains - np.diag(np.diag(gains))
    found = []
    for member, partner in enumerate((gains - np.diag(np.full(len(gains), np.inf))).argmax(axis=1)):
        subset = np.isin(np.arange(len(gains)), [member, partner])
        while True:
            changes = np.where(subset, -1, 1) * (gains @ subset)
            changes[subset & (subset.sum() <= 2)] = 0
            if changes.max() <= 1e-12:
                break
            subset[changes.argmax()] ^= True
        found.append(subset)
    return max(found, key=lambda subset: quality(gains, subset))
