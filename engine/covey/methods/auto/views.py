"""The sample as Auto's methods see it."""

from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from covey.data.matrix import unrounded

_WIDEST = 40
_DIGITS = 6  # rounding to these removes what a change of unit does to the last bits
_COARSE = (
    0.1 / 12
)  # the share of a column's variance that rounding accounts for, where its step is a third of a deviation
_COARSE_BLUR = 1.3  # steps; a whole step alone would still leave ripples
_SHARP_BLUR = 0.1
_MOST_BLURRED = 14  # coarse columns
_MOSTLY_COARSE = 0.7
_FLAT_COLUMNS = 3


class Views(NamedTuple):
    columns: np.ndarray  # centred, and at unit scale
    X: np.ndarray  # their principal components, 40 at most
    blurred: np.ndarray  # the same with rounding undone, since the gaps between ratings or flags are no valleys
    axes: np.ndarray  # columns by components
    rounding: np.ndarray  # by column: the variance that undoing it adds
    is_coarse: np.ndarray  # by column: whether it has few values

    @property
    def coarseness(self) -> float:
        """The share of the spread that is in columns of few values."""
        spreads = self.columns.var(axis=0)
        return float(spreads[self.is_coarse].sum() / (spreads.sum() or 1))

    @property
    def is_flat(self) -> bool:
        """Whether it is a picture, where shapes and valleys decide."""
        return 1 < self.columns.shape[1] <= _FLAT_COLUMNS and not self.is_coarse.any()


def views_of(rows: np.ndarray) -> Views:
    random = np.random.default_rng(0)  # the blur is no part of the answer, so no seed should change it
    columns = rows - rows.mean(axis=0)
    columns = (columns / (np.sqrt(columns.var(axis=0).mean()) or 1)).round(_DIGITS)
    spreads, shifts = columns.var(axis=0), np.zeros(columns.shape)
    for place in np.flatnonzero(_has_repeats(columns)):
        shifts[:, place] = unrounded(columns[:, place], random) - columns[:, place]
    is_coarse = (shifts**2).mean(axis=0) > _COARSE * spreads
    # A table of little else but flags has all its structure in them, and is left sharp.
    is_sharp = is_coarse.sum() > _MOST_BLURRED and spreads[is_coarse].sum() > _MOSTLY_COARSE * spreads.sum()
    shifts *= np.where(is_coarse, _SHARP_BLUR if is_sharp else _COARSE_BLUR, 1)
    shifts += (random.random(columns.shape) - 0.5) * 10.0**-_DIGITS  # no two rows are then equal
    if columns.shape[1] <= _FLAT_COLUMNS:
        axes = np.eye(columns.shape[1])
    else:
        axes = randomized_svd(columns, min(_WIDEST, *columns.shape), n_iter=3, random_state=0)[2].T
    return Views(columns, columns @ axes, (columns + shifts) @ axes, axes, (shifts**2).mean(axis=0), is_coarse)


def _has_repeats(columns: np.ndarray) -> np.ndarray:
    ordered = np.sort(columns, axis=0)
    return (ordered[1:] == ordered[:-1]).mean(axis=0) > 0.2
