"""I-niceDP (the paper's Algorithm 2): the clusters of one block."""

import numpy as np
from scipy.spatial.distance import cdist

from covey.kernels.tree import build_tree
from covey.methods.centres.lloyd import Partition, lloyd
from covey.methods.neighbours.components import narrowed
from covey.methods.neighbours.search import neighbours
from covey.methods.rspce.shells import shells
from covey.methods.rspce.valleys import Valleys

_OBSERVERS = 3
_NEIGHBOURS = 15
_RIVALS = 3  # a centre must be parted from this many of the nearest others
_DIP = 3.0  # Poisson standard deviations
_SMALL_BLOCK_DIP = 2.0
_FIRST_PASS_DIP = 0.7


def cluster_block(block: np.ndarray, random: np.random.Generator) -> Partition:
    if len(block) < 4:
        return lloyd(block, block[:1])
    n_neighbours = int(np.clip(np.sqrt(len(block)) * 0.6, 2, _NEIGHBOURS))
    dip = float(np.interp(np.log10(len(block)), [2, 3], [_SMALL_BLOCK_DIP, _DIP]))
    view = narrowed(block)
    neighbourhoods, valleys = _density_peaks(view, n_neighbours, random), Valleys(block, n_neighbours, random)
    in_view = valleys if view is block else Valleys(view, n_neighbours, random)
    peaks = block[
        neighbourhoods[in_view.parted(view[neighbourhoods].mean(axis=1), _RIVALS, dip * _FIRST_PASS_DIP)]
    ].mean(axis=1)
    # Peaks were picked for being dense, which fakes valleys between them. Centres after k-means were not.
    while True:
        partition = lloyd(block, peaks)
        peaks = _join_unparted(partition, valleys, dip)
        if len(peaks) == len(partition.centres):
            return partition


def _density_peaks(block: np.ndarray, n_neighbours: int, random: np.random.Generator) -> np.ndarray:
    """The neighbourhoods of the rows with no denser neighbour in their own shell, densest first.

    In many columns even the densest row is far from its cluster's middle. Its neighbourhood's mean is not.
    """
    near, distances = neighbours(build_tree(block), n_neighbours + 1)
    order = np.argsort(distances.mean(axis=1), kind="stable")
    rank = np.argsort(order)
    denser = rank[near] < rank[:, None]
    is_peak = np.zeros(len(block), dtype=bool)
    for observer in random.uniform(block.min(axis=0), block.max(axis=0), (_OBSERVERS, block.shape[1])):
        shell = shells(cdist(observer[None], block)[0]).of_row
        is_peak |= ~(denser & (shell[near] == shell[:, None])).any(axis=1)
    return near[order[is_peak[order]]]


def _join_unparted(partition: Partition, valleys: Valleys, dip: float) -> np.ndarray:
    """The centres after joining neighbours with no valley between them, shallowest first and each at most once."""
    centres, sizes = partition.centres.copy(), np.bincount(partition.labels)
    ends = [valleys.look_from(centre, partition.labels == index) for index, centre in enumerate(partition.centres)]
    rivals = np.argsort(cdist(centres, centres), axis=1)[:, 1 : _RIVALS + 1]
    pairs = {(min(a, b), max(a, b)) for a, row in enumerate(rivals.tolist()) for b in row if a != b}
    gone: list[int] = []
    touched: set[int] = set()
    for depth, _, a, b in sorted(
        (valleys.depth(ends[a], ends[b]), np.linalg.norm(centres[a] - centres[b]), a, b) for a, b in pairs
    ):
        if depth < dip and not touched & {a, b}:
            centres[a] = np.average(centres[[a, b]], axis=0, weights=sizes[[a, b]])
            gone.append(b)
            touched |= {a, b} | set(rivals[a]) | set(rivals[b])
    return np.delete(centres, gone, axis=0)
