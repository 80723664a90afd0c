"""Fill blanks from the nearest rows."""

import numpy as np

from covey.kernels.jit import kernel

_NEAREST = 5


@kernel
def fill_from_donors(X: np.ndarray, is_blank: np.ndarray, donors: np.ndarray, lacks: np.ndarray) -> None:
    """Each blank becomes the median of the nearest donors that have its column. `donors` and `lacks` are transposed.

    Distances are over the row's own filled columns.
    """
    width, count = donors.shape
    distances, best, values = np.empty(count), np.empty(_NEAREST), np.empty(_NEAREST)
    for row in range(len(X)):
        distances[:] = 0
        for column in range(width):
            if not is_blank[row, column]:
                value = X[row, column]
                for donor in range(count):
                    distances[donor] += (donors[column, donor] - value) ** 2
        for column in range(width):
            if not is_blank[row, column]:
                continue
            best[:], found = np.inf, 0
            for donor in range(count):
                # The margin lets the earlier of two equally near donors win, whatever the rounding.
                if distances[donor] * (1 + 1e-9) + 1e-18 < best[-1] and not lacks[column, donor]:
                    place, found = _NEAREST - 1, min(found + 1, _NEAREST)
                    while place and distances[donor] * (1 + 1e-9) + 1e-18 < best[place - 1]:
                        best[place], values[place] = best[place - 1], values[place - 1]
                        place -= 1
                    best[place], values[place] = distances[donor], donors[column, donor]
            for last in range(1, found):  # an insertion sort compiles far sooner than numpy's
                for place in range(last, 0, -1):
                    if values[place] < values[place - 1]:
                        values[place], values[place - 1] = values[place - 1], values[place]
            if found:
                X[row, column] = values[(found - 1) // 2]
