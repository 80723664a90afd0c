"""Is there a valley of low density between two points?"""

import math

import numpy as np

from covey.kernels.jit import kernel
from covey.kernels.lanes import LANES
from covey.kernels.tiles import distances_to

_STEPS = 24  # bins along the segment
_MARGIN = 6  # bins past each end
_TUBES = 6
_HALF_WINDOWS = (2, 4)
_DEEP_ENOUGH = 0.75  # of the lower end's count


@kernel
def kth_least(values: np.ndarray, k: int) -> float:
    """Counted from 0, for small k."""
    least = np.full(k + 1, np.inf)
    for value in values:
        if value < least[k]:
            place = k
            while place > 0 and least[place - 1] > value:
                least[place] = least[place - 1]
                place -= 1
            least[place] = value
    return least[k]


@kernel
def parted_points(
    tiles: np.ndarray, points: np.ndarray, k: int, steps: np.ndarray, jitter: np.ndarray, rivals: int, dip: float
) -> np.ndarray:
    """Visit the points in order, and keep those that a valley parts from each of the nearest few kept."""
    to_rows, reach = np.empty((len(points), len(tiles) * LANES)), np.empty(len(points))
    kept, gaps, count = np.empty(len(points), np.int64), np.empty(len(points)), 0
    for point in range(len(points)):
        distances_to(tiles, points[point : point + 1], to_rows[count : count + 1])
        reach[count] = kth_least(to_rows[count, : len(jitter)], k)
        for other in range(count):
            gaps[other] = 0.0
            for column in range(points.shape[1]):
                gaps[other] += (points[point, column] - points[kept[other], column]) ** 2
        for _ in range(min(rivals, count)):
            rival = np.argmin(gaps[:count])
            gaps[rival], wider = np.inf, max(reach[count], reach[rival])
            if (
                valley_depth(points[point], points[kept[rival]], to_rows[count], to_rows[rival], wider, steps, jitter)
                < dip
            ):
                break
        else:
            kept[count] = point
            count += 1
    return kept[:count]


@kernel
def valley_depth(
    a: np.ndarray,
    b: np.ndarray,
    to_a: np.ndarray,
    to_b: np.ndarray,
    reach: float,
    steps: np.ndarray,
    jitter: np.ndarray,
) -> float:
    """The dip in the count of rows along the segment from a to b, in Poisson standard deviations.

    `to_a` and `to_b` are the rows' distances to its ends, and `reach` is the neighbourhood radius of the sparser end,
    all squared. Rows are counted in tubes of several widths: a narrow one shuts out other clusters, and a wide one
    has more rows to go by. The empty space between two ratings, or two levels of a category (two columns), is no
    valley, so each row is shifted by its `jitter` times the columns' rounding `steps`.
    """
    length, coarsest, runner_up = 0.0, 0.0, 0.0
    for column in range(len(a)):
        length += (a[column] - b[column]) ** 2
        rounding = abs(a[column] - b[column]) * steps[column]
        coarsest, runner_up = max(coarsest, rounding), max(runner_up, min(coarsest, rounding))
    if length <= 0:
        return 0.0
    blur = (coarsest + runner_up) / (2 * length)
    bins = _STEPS + 2 * _MARGIN
    counts = np.zeros((_TUBES, bins + 1))
    widening = (0.3 * reach + length / 4) / (_TUBES - 1)
    widest, half = reach + widening * (_TUBES - 1), 0.5 / length
    for row in range(len(jitter)):
        along = (to_a[row] - to_b[row]) * half + 0.5
        across = to_a[row] - along * along * length
        if across < widest:
            place = (along + blur * jitter[row]) * _STEPS + _MARGIN
            if 0 <= place < bins:
                counts[min(_TUBES - 1, max(0, math.ceil((across - reach) / widening))), int(place) + 1] += 1
    deepest = 0.0
    before = np.zeros(bins + 1)  # the rows of this tube before each bin
    for tube in range(_TUBES):
        running = 0.0
        for place in range(bins + 1):
            running += counts[tube, place]
            before[place] += running
        for window in _HALF_WINDOWS:
            first, last = _MARGIN, _MARGIN + _STEPS
            end = min(before[first + window] - before[first - window], before[last + window] - before[last - window])
            for place in range(first + 2 * window, last - 2 * window + 1):
                floor = before[place + window] - before[place - window]
                if floor < _DEEP_ENOUGH * end:
                    deepest = max(deepest, (end - floor) / math.sqrt(end + floor))
    return deepest
