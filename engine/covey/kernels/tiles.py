"""Tiles: a row per lane, stored column by column, so that one pass gives all their distances to a point."""

from typing import Any

import numpy as np

from covey.kernels.jit import helper, kernel
from covey.kernels.lanes import LANES, load, multiply_add, spread, store

_CACHE_LINE = 64


@helper
def aligned(size: int) -> np.ndarray:
    """Room for `size` floats that starts on a cache line: a load across two lines costs double."""
    room = np.empty(size + _CACHE_LINE // 8)
    skip = (-np.int64(room.ctypes.data) % _CACHE_LINE) // 8
    return room[skip : skip + size]


@helper
def gather_tile(tile: np.ndarray, X: np.ndarray, rows: np.ndarray, start: int, stop: int) -> None:
    """Load X[rows[start:stop]]. Spare lanes repeat the last row."""
    for lane in range(0, LANES, 4):  # four rows at a time: wide rows then stream from memory side by side
        a, b = rows[min(start + lane, stop - 1)], rows[min(start + lane + 1, stop - 1)]
        c, d = rows[min(start + lane + 2, stop - 1)], rows[min(start + lane + 3, stop - 1)]
        for column in range(X.shape[1]):
            place = np.uint64(column * LANES + lane)  # unsigned indices spare numba its check for negative ones
            tile[place] = X[np.uint64(a), column]
            tile[place + np.uint64(1)] = X[np.uint64(b), column]
            tile[place + np.uint64(2)] = X[np.uint64(c), column]
            tile[place + np.uint64(3)] = X[np.uint64(d), column]


@helper
def fill_tile(tile: np.ndarray, X: np.ndarray, start: int) -> int:
    """Load the rows from `start` on, and return how many there were. Spare lanes repeat the last row."""
    for lane in range(LANES):
        row = np.uint64(min(start + lane, len(X) - 1))
        for column in range(X.shape[1]):
            tile[np.uint64(column * LANES + lane)] = X[row, column]
    return min(LANES, len(X) - start)


@helper
def squared_distances(tile: np.ndarray, points: np.ndarray, point: Any) -> Any:
    """From each row of the tile to `points[point]`. Plain differences stay exact far from the origin."""
    total = spread(0.0)
    for column in range(points.shape[1]):
        gap = load(tile, column * LANES) - spread(points[point, column])
        total = multiply_add(gap, gap, total)
    return total


@helper
def squared_distances_to_two(tile: np.ndarray, points: np.ndarray, first: int, second: int) -> tuple[Any, Any]:
    """As `squared_distances`, but reads the tile once for two points."""
    one, other = spread(0.0), spread(0.0)
    for column in range(points.shape[1]):
        values = load(tile, column * LANES)
        gap, other_gap = values - spread(points[first, column]), values - spread(points[second, column])
        one, other = multiply_add(gap, gap, one), multiply_add(other_gap, other_gap, other)
    return one, other


@kernel
def to_tiles(X: np.ndarray) -> np.ndarray:
    """All of X as tiles, for rows that are measured again and again."""
    count, size = -(-len(X) // LANES), X.shape[1] * LANES
    tiles = aligned(count * size).reshape(count, size)
    for tile in range(count):
        fill_tile(tiles[tile], X, tile * LANES)
    return tiles


@kernel
def distances_to(tiles: np.ndarray, points: np.ndarray, out: np.ndarray) -> None:
    """Set out[p, i] to the squared distance from point p to row i. `out` has a column for every lane."""
    for index in range(len(tiles)):
        tile = tiles[index]
        for point in range(len(points)):
            store(out, point * out.shape[1] + index * LANES, squared_distances(tile, points, point))
