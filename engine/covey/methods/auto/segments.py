"""Where no groups show, a table of related columns can still be cut into useful segments. One of noise cannot."""

from math import comb

import numpy as np
from scipy.special import chdtrc
from scipy.stats import kurtosis, rankdata, skew

from covey.methods.auto.candidates import Candidates
from covey.methods.auto.pool import FAMILIES, Pool

_RELATED = 0.3  # how far the correlations' leading eigenvalue must pass what chance gives
_ENOUGH_TO_TEST = 200  # rows, to tell a single Gaussian from overlapping groups
_WEAK = 0.1  # a correlation
_BEYOND_CHANCE = 4.5  # standard errors
_KURTOSIS_TAIL = 1.5  # chance makes large kurtoses more often than their standard error says
_UNLIKELY = 1e-4
_TESTED_COLUMNS = 100
_TESTED_COMPONENTS = 5
_FEW_ROWS = 50  # the scorer has seen no table this small, and a neighbour graph says little of one
_PLAIN_SILHOUETTE = 0.65
_MANY_ROWS = 1000  # these can bear more than two segments
_HANDY_KS = range(3, 7)
_MOST_TO_ACT_ON = 7
_DOMINANT = 2 / 3  # of the rows
_BLENDED = 0.35  # a silhouette
_CLOSE_ODDS = 1.5  # where "one cluster" comes within these log odds of the best, the table has no plain groups
_SLICE_ODDS, _PER_RANK = -3.0, 0.2  # log odds against the chosen slices


def second_opinion(candidates: Candidates, pool: Pool, silhouettes: np.ndarray) -> Candidates:
    """For a table in which the scorer sees one cluster."""
    rows, width = pool.views.columns.shape
    is_plain = (silhouettes >= _PLAIN_SILHOUETTE) & (
        np.array([np.bincount(each).min() for each in candidates.labels]) > 2
    )
    if rows < _FEW_ROWS and width > 1 and not pool.views.is_coarse.all() and is_plain.any():
        best = np.argmax(np.where(is_plain, silhouettes, -np.inf))
        scores = candidates.scores - candidates.scores.max() + 2 * _SLICE_ODDS
        return candidates._replace(scores=np.where(np.arange(len(scores)) == best, 0, scores))
    return _as_segments(candidates, pool, silhouettes) if _has_segments(pool) else candidates


def handy_split(candidates: Candidates, silhouettes: np.ndarray) -> int | None:
    """The candidate by k-means, of 3 to 6 clusters, with the best silhouette."""
    is_handy = candidates.families[:, FAMILIES.index("round")] & np.isin(candidates.ks, _HANDY_KS)
    return int(np.argmax(np.where(is_handy, silhouettes, -np.inf))) if is_handy.any() else None


def needs_a_handy_split(candidates: Candidates, silhouettes: np.ndarray, best: int, only_if_unsure: bool) -> bool:
    """Whether the best has too few or too many clusters to act on, or one that holds most of the rows."""
    ks, sizes = candidates.ks, np.bincount(candidates.labels[best])
    if 3 <= ks[best] <= _MOST_TO_ACT_ON and sizes.max() <= _DOMINANT * sizes.sum():
        return False
    is_unsure = ks[best] > 1 and candidates.scores[ks == 1].max() > candidates.scores.max() - _CLOSE_ODDS
    return bool(is_unsure and silhouettes[best] < _BLENDED) or not only_if_unsure


def _has_segments(pool: Pool) -> bool:
    """Its columns are related, and it is not plainly one Gaussian. A picture in two columns is one shape."""
    columns = pool.views.columns
    is_flag = ((columns == columns.min(axis=0)) | (columns == columns.max(axis=0))).all(axis=0)
    quantities = columns[:, ~is_flag]  # a category's flags are related whatever the rows are like
    if quantities.shape[1] < 2 or (pool.is_flat and quantities.shape[1] == 2):
        return False
    widest = quantities[:, np.argsort(-quantities.var(axis=0).round(4), kind="stable")[:_TESTED_COLUMNS]]
    if not _are_related(widest):
        return False
    return len(columns) < _ENOUGH_TO_TEST or not _is_gaussian(widest, pool.X[:, :_TESTED_COMPONENTS])


def _as_segments(candidates: Candidates, pool: Pool, silhouettes: np.ndarray) -> Candidates:
    """ "One cluster" hands its odds on: in a large table to a handy split by k-means, and else to all the others."""
    scores, ks = candidates.scores.copy(), candidates.ks
    is_round = candidates.families[:, FAMILIES.index("round")]
    handy = handy_split(candidates, silhouettes)
    if len(pool.X) >= _MANY_ROWS and handy is not None:
        # The other slices follow in order of their silhouettes, to be its coarser and finer levels.
        ranks = np.argsort(np.argsort(-np.where(is_round, silhouettes, -np.inf)))
        scores = np.where(is_round, _SLICE_ODDS - _PER_RANK * ranks, scores - scores.max() + 2 * _SLICE_ODDS)
        scores[handy] = 0
    scores[ks == 1] = scores.min()
    return candidates._replace(scores=scores)


def _are_related(columns: np.ndarray) -> bool:
    """Many a little, or two clearly. Ranks keep a few far rows from seeming to relate them."""
    (rows, width), correlations = columns.shape, np.corrcoef(rankdata(columns, axis=0).T)
    leading, strongest = np.linalg.eigvalsh(correlations)[-1], np.abs(correlations - np.eye(width)).max()
    return bool(
        leading > (1 + np.sqrt(width / rows)) ** 2 + _RELATED or strongest > _WEAK + _BEYOND_CHANCE / np.sqrt(rows)
    )


def _is_gaussian(columns: np.ndarray, components: np.ndarray) -> bool:
    """By each one's skewness and kurtosis, and by Mardia's skewness of the components together."""
    directions, spreads, _ = np.linalg.svd(components, full_matrices=False)
    white = directions[:, spreads > 1e-3 * spreads[0]] * np.sqrt(len(components))
    both, rows = np.hstack([columns, white]), len(columns)
    errors = np.append(skew(both) / np.sqrt(6 / rows), kurtosis(both) / np.sqrt(24 / rows) / _KURTOSIS_TAIL)
    moments = np.einsum("ri,rj,rk->ijk", white, white, white, optimize=True) / rows
    chance = chdtrc(comb(white.shape[1] + 2, 3), rows * (moments**2).sum() / 6)
    return bool(np.abs(errors).max() < _BEYOND_CHANCE and chance > _UNLIKELY)
