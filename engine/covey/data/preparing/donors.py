"""Blanks are filled from the rows most like their own. A column's median would put them all on one sheet."""

import numpy as np
from scipy.spatial.distance import cdist

from covey.data.matrix import canonical_rows
from covey.kernels.donors import fill_from_donors
from covey.threads import parallel_map, spans

_MOST_DONORS = 1000
_FEWEST_DONORS = 50
_DONOR_CELLS = 200_000


def choose_donors(X: np.ndarray, is_blank: np.ndarray) -> np.ndarray:
    """A sample of the rows, with NaN for their own blanks."""
    rows = canonical_rows(X, int(np.clip(_DONOR_CELLS // X.shape[1], _FEWEST_DONORS, _MOST_DONORS)))
    rows = rows[~is_blank[rows].all(axis=1)]
    return np.where(is_blank[rows], np.nan, X[rows])


def fill_blanks(X: np.ndarray, is_blank: np.ndarray, donors: np.ndarray) -> None:
    """In place. A blank keeps its stand-in where no donor has the column."""
    if not len(donors) or not is_blank.any():
        return
    rows = np.flatnonzero(is_blank.any(axis=1))
    lacks = np.isnan(donors)
    means = np.nansum(donors, axis=0) / (~lacks).sum(axis=0).clip(1)
    columns, lacking = np.ascontiguousarray(np.where(lacks, means, donors).T), np.ascontiguousarray(lacks.T)
    is_empty = is_blank[rows].all(axis=1)
    if is_empty.any():  # nothing says where they belong, and anywhere thinner they would seem a group
        X[rows[is_empty]], rows = (
            _most_typical(columns.T[lacks.sum(axis=1) <= np.median(lacks.sum(axis=1))]),
            rows[~is_empty],
        )

    def fill(span: slice) -> None:
        own = X[rows[span]]
        fill_from_donors(own, is_blank[rows[span]], columns, lacking)
        X[rows[span]] = own

    parallel_map(fill, spans(len(rows), donors.size), "Filling blanks")


def _most_typical(donors: np.ndarray) -> np.ndarray:
    """The one whose neighbours are nearest."""
    distances = np.sort(cdist(donors, donors), axis=1)[:, : len(donors) // 20 + 2]
    return donors[distances.sum(axis=1).round(9).argmin()]
