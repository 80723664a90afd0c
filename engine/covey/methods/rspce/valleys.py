"""The test that parts two clusters: is the density lower between them than at both?"""

from typing import NamedTuple

import numpy as np

from covey.kernels.lanes import LANES
from covey.kernels.tiles import distances_to, to_tiles
from covey.kernels.valley import valley_depth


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
        self._steps = _rounding_steps(block)
        self._jitter = random.standard_normal(len(block))

    def look_from(self, point: np.ndarray, members: np.ndarray | None = None) -> End:
        """`members` marks the rows that `point` is the mean of. Each is measured to the mean of the others."""
        distances = np.empty((1, len(self._tiles) * LANES))
        distances_to(self._tiles, point[None].copy(), distances)
        to_rows = distances[0, : self._rows]
        if members is not None and (count := members.sum()) > 1:
            to_rows[members] *= (count / (count - 1)) ** 2
        return End(point, to_rows, np.partition(to_rows, self._n_neighbours)[self._n_neighbours])

    def depth(self, a: End, b: End) -> float:
        """In Poisson standard deviations."""
        gap = np.abs(a.point - b.point)
        length = gap @ gap
        if length == 0:
            return 0.0
        # The empty space between two ratings, or two levels of a category (two columns), is no valley: blur it away.
        blur = np.sort(gap * self._steps)[-2:].sum() / (2 * length)
        return valley_depth(a.to_rows, b.to_rows, length, max(a.reach, b.reach), blur * self._jitter)


def _rounding_steps(block: np.ndarray) -> np.ndarray:
    """The usual gap between a column's distinct values: 1 for counts, next to nothing for measurements."""
    gaps = np.diff(np.sort(block, axis=0), axis=0).T
    return np.array([np.sort(column[column > 0])[(column > 0).sum() // 2] if column.any() else 0.0 for column in gaps])
