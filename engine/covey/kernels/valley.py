"""Is there a valley of low density between two points?"""

import math

import numpy as np

from covey.kernels.jit import kernel

_STEPS = 24  # bins along the segment
_MARGIN = 6  # bins past each end
_TUBES = 6
_HALF_WINDOWS = (2, 4)
_DEEP_ENOUGH = 0.75  # of the lower end's count


@kernel
def valley_depth(to_a: np.ndarray, to_b: np.ndarray, length: float, reach: float, blur: np.ndarray) -> float:
    """The dip in the count of rows along a segment, in Poisson standard deviations.

    `to_a` and `to_b` are the rows' distances to its ends, and `reach` is the neighbourhood radius of the sparser end.
    They and `length` are all squared. `blur` shifts each row along the segment, in lengths. Rows are counted in
    tubes of several widths: a narrow one shuts out other clusters, and a wide one has more rows to go by.
    """
    if length <= 0:
        return 0.0
    bins = _STEPS + 2 * _MARGIN
    counts = np.zeros((_TUBES, bins + 1))
    widening = (0.3 * reach + length / 4) / (_TUBES - 1)
    widest, half = reach + widening * (_TUBES - 1), 0.5 / length
    for row in range(len(blur)):
        along = (to_a[row] - to_b[row]) * half + 0.5
        across = to_a[row] - along * along * length
        if across < widest:
            place = (along + blur[row]) * _STEPS + _MARGIN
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
