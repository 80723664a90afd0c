"""The k-means variants that move the centres after every single row."""

import numpy as np

from covey.kernels.jit import kernel

_PASSES = 20


@kernel
def transfer_rows(X: np.ndarray, centres: np.ndarray, labels: np.ndarray, exact: bool) -> None:
    """MacQueen's iteration or, if `exact`, Hartigan and Wong's, which counts how the two centres would shift.

    `centres` comes in as the means of `labels`.
    """
    sizes = np.zeros(len(centres))
    for label in labels:
        sizes[label] += 1
    for _ in range(_PASSES):
        moved = 0
        for row in range(len(X)):
            old = labels[row]
            if sizes[old] < 2:
                continue
            new, least = old, np.inf
            for centre in range(len(centres)):
                cost = 0.0
                for column in range(X.shape[1]):
                    cost += (X[row, column] - centres[centre, column]) ** 2
                if exact:
                    cost *= sizes[centre] / (sizes[centre] + (-1 if centre == old else 1))
                if cost < least:
                    new, least = centre, cost
            if new != old:
                labels[row], sizes[old], sizes[new], moved = new, sizes[old] - 1, sizes[new] + 1, moved + 1
                for column in range(X.shape[1]):
                    centres[old, column] -= (X[row, column] - centres[old, column]) / sizes[old]
                    centres[new, column] += (X[row, column] - centres[new, column]) / sizes[new]
        if not moved:
            break
