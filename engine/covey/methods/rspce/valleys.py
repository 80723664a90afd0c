"""The test that parts two clusters: is the density lower between them than at both?"""

from typing import NamedTuple

import numpy as np

from covey.data.matrix import rounding_steps
from covey.kernels.lanes import LANES
from covey.kernels.tiles import distances_to, to_tiles
from covey.kernels.valley import kth_least, parted_points, valley_depth

_WIDE = 10  # in this many columns, a mean lies noticeably nearer to the rows that made it


class End(NamedTuple):
    point: np.ndarray
    to_rows: np.ndarray  # squared distances
    reach: float  # the squared distance to its last neighbour


class Valleys:
    """Valley depths between points, by the rows of one block."""

    def __init__(self, block: np.ndarray, n_neighbours: int, random: np.random.Generator) -> None:
        self._tiles = to_tiles(block)
        self._rows = len(block)
        self._n_neighbours = n_neighbours
        self._steps = rounding_steps(block)
        self._jitter = random.standard_normal(len(block))

    def parted(self, points: np.ndarray, rivals: int, dip: float) -> np.ndarray:
        """The places of the points that a valley parts from the nearest earlier ones that were kept."""
        return parted_points(self._tiles, points, self._n_neighbours, self._steps, self._jitter, rivals, dip)

    def look_from(self, point: np.ndarray, members: np.ndarray) -> End:
        """`members` marks the rows that `point` is the mean of. Each is measured to the mean of the others."""
        distances = np.empty((1, len(self._tiles) * LANES))
        distances_to(self._tiles, point[None].copy(), distances)
        to_rows = distances[0, : self._rows]
        count = np.count_nonzero(members) if len(point) >= _WIDE else 0
        if count > 1:
            to_rows[members] *= (count / (count - 1)) ** 2
        return End(point, to_rows, kth_least(to_rows, self._n_neighbours))

    def depth(self, a: End, b: End) -> float:
        """In Poisson standard deviations."""
        return valley_depth(a.point, b.point, a.to_rows, b.to_rows, max(a.reach, b.reach), self._steps, self._jitter)
