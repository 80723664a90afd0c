"""Where no groups show, a table of related columns can still be cut into useful segments. One of noise cannot."""

import numpy as np
from scipy.special import logsumexp

from covey.methods.auto.pool import FAMILIES, Pool
from covey.methods.auto.steering import Candidates

_RELATED = 0.3  # how far the correlations' leading eigenvalue must pass what chance gives
_ENOUGH_TO_TEST = 200  # rows, to tell a single Gaussian from overlapping groups
_UNLIKE_A_GAUSSIAN = 4.5  # standard errors of a skewness or a kurtosis
_TESTED_COMPONENTS = 5
_MANY_ROWS = 1000  # these can bear more than two segments
_HANDY_KS = range(3, 7)


def has_segments(pool: Pool) -> bool:
    """Its columns are related, and it is not plainly one Gaussian. A picture in two columns is one shape."""
    columns = pool.views.columns
    is_flag = ((columns == columns.min(axis=0)) | (columns == columns.max(axis=0))).all(axis=0)
    quantities = columns[:, ~is_flag]  # a category's flags are related whatever the rows are like
    rows, width = quantities.shape
    if width < 2 or (pool.is_flat and width == 2):
        return False
    scores = quantities / quantities.std(axis=0)
    leading = np.linalg.norm(scores, 2) ** 2 / rows if width < 200 else pool.X[:, 0].var() / columns.var(axis=0).mean()
    if leading < (1 + np.sqrt(width / rows)) ** 2 + _RELATED:
        return False
    return rows < _ENOUGH_TO_TEST or not _is_gaussian(np.hstack([scores, pool.X[:, :_TESTED_COMPONENTS]]))


def as_segments(candidates: Candidates, pool: Pool, silhouettes: np.ndarray) -> Candidates:
    """ "One cluster" hands its odds on: in a large table to a handy split by k-means, and else to all the others."""
    scores, ks = candidates.scores.copy(), candidates.ks
    is_handy = candidates.families[:, FAMILIES.index("round")] & np.isin(ks, _HANDY_KS)
    if len(pool.X) >= _MANY_ROWS and is_handy.any():
        scores[np.argmax(np.where(is_handy, silhouettes, -np.inf))] = logsumexp(scores) + np.log(10)
    scores[ks == 1] = scores.min()
    return candidates._replace(scores=scores)


def _is_gaussian(columns: np.ndarray) -> bool:
    spreads = columns.std(axis=0)
    scores = columns[:, spreads > 1e-4] / spreads[spreads > 1e-4]
    skewness, kurtosis = (scores**3).mean(axis=0), (scores**4).mean(axis=0) - 3
    errors = np.append(
        skewness / np.sqrt(6 / len(scores)), kurtosis / np.sqrt(24 / len(scores)) / 1.5
    )  # its tail is long
    return bool(np.abs(errors).max() < _UNLIKE_A_GAUSSIAN)
