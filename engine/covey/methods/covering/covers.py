"""Stage 1: cover the rows with balls, by maps over blocks."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from covey.methods.centres.blocks import Blocks
from covey.progress import checkpoint

_GATHERED_CELLS = 1_000_000  # once so little is left, it is fetched rather than passed over again and again
_SLACK = 1 + 1e-9
_STEP = "Covering the rows"


class Covers(NamedTuple):
    centres: np.ndarray
    radii: np.ndarray
    means: np.ndarray  # of the rows that each took

    def labels_of(self, X: np.ndarray) -> np.ndarray:
        """The first cover that holds each row."""
        return (cdist(X, self.centres) <= self.radii * _SLACK).argmax(axis=1).astype(np.int32)


def cover(left: Blocks) -> Covers:
    """Each cover starts at the row nearest the mean of those left, and moves to its own mean while it grows."""
    found = []
    while (counted := _count_and_mean(left, lambda X: X))[0]:
        count, mean = counted
        if left.held is None and count * len(mean) <= _GATHERED_CELLS:
            left = Blocks.of(np.vstack(list(left.each(lambda X: X, _STEP))))
        centre, size = _nearest_row(np.vstack(list(left.each(partial(_nearest_row, point=mean), _STEP))), mean)[0], 0
        while True:
            checkpoint()
            radius = left.total(partial(_summed_distance, centre), _STEP)[0] / count
            grown, mean = _count_and_mean(left, partial(_side, centre, radius, True))
            if grown <= size:
                break
            ball, centre, size = (centre, radius, mean), mean, grown
        found.append(ball)
        left = left.narrowed(partial(_side, *ball[:2], False))
    return Covers(*map(np.array, zip(*found, strict=True)))


def _count_and_mean(blocks: Blocks, keep: Callable[[np.ndarray], np.ndarray]) -> tuple[int, np.ndarray]:
    def count_and_sums(X: np.ndarray) -> np.ndarray:
        rows = keep(X)
        return np.append(len(rows), rows.sum(axis=0))

    total = blocks.total(count_and_sums, _STEP)
    return int(total[0]), total[1:] / max(1, total[0])


def _nearest_row(X: np.ndarray, point: np.ndarray) -> np.ndarray:
    """As a table of one row, or of none."""
    return X[[cdist([point], X).argmin()]] if len(X) else X


def _summed_distance(centre: np.ndarray, X: np.ndarray) -> np.ndarray:
    return cdist([centre], X).sum(axis=1)


def _side(centre: np.ndarray, radius: float, inside: bool, X: np.ndarray) -> np.ndarray:
    return X[(cdist([centre], X)[0] <= radius * _SLACK) == inside]
