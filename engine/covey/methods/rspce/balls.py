"""Cluster balls, and the ensemble that merges them (the paper's Algorithms 3 and 4)."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from covey.methods.centres.lloyd import Partition
from covey.metrics.centres import mean_radii


class Balls(NamedTuple):
    """The clusters of all blocks, an entry each."""

    centres: np.ndarray
    radii: np.ndarray  # the mean distance to the centre
    clearances: np.ndarray  # half the distance to the nearest other centre of the same block
    sizes: np.ndarray
    blocks: np.ndarray

    def of_blocks(self, blocks: np.ndarray) -> Balls:
        chosen = np.isin(self.blocks, blocks)
        return Balls(*(array[chosen] for array in self))


class Ensemble(NamedTuple):
    centres: np.ndarray  # of the groups that were kept, largest first
    support: np.ndarray  # the share of the blocks that found each
    groups: np.ndarray  # each ball's group, or -1 if that had too little support


def balls_of(block: np.ndarray, partition: Partition, number: int) -> Balls:
    centres, labels = partition.centres, partition.labels
    gaps = cdist(centres, centres)
    np.fill_diagonal(gaps, np.inf)
    radii = mean_radii(block, centres, labels)
    return Balls(centres, radii, gaps.min(axis=1) / 2, np.bincount(labels), np.full(len(centres), number))


def merge_balls(balls: Balls, threshold: float, support: float, trim: bool) -> Ensemble:
    """Each seed ball absorbs the free balls within `threshold` times their summed radii."""
    radii = np.minimum(balls.radii, balls.clearances) if trim else balls.radii
    counts = np.bincount(balls.blocks)
    n_blocks = np.count_nonzero(counts)
    # The paper draws seeds at random. Blocks of the usual k go first here, so that an odd block cannot lead.
    oddness = np.abs(counts[balls.blocks] - np.median(counts[counts > 0]))
    groups, members = np.full(len(radii), -1), []
    for seed in np.argsort(oddness, kind="stable"):
        if groups[seed] < 0:
            free = np.flatnonzero(groups < 0)
            gaps = cdist(balls.centres[seed][None], balls.centres[free])[0]
            members.append(free[gaps <= threshold * (radii[seed] + radii[free])])
            groups[members[-1]] = len(members) - 1
    shares = np.array([len(set(balls.blocks[group])) for group in members]) / n_blocks
    kept = np.flatnonzero(shares >= min(support - 1e-9, shares.max()))
    kept = kept[np.argsort(-np.bincount(groups, balls.sizes)[kept], kind="stable")]
    numbers = np.full(len(members), -1)
    numbers[kept] = np.arange(len(kept))
    centres = np.array([balls.centres[members[group]].mean(axis=0) for group in kept])
    return Ensemble(centres, shares[kept], numbers[groups])
