"""Find the features that say nothing about groups: unrelated to every other, and with no groups of their own.

Such a column adds only noise, or else cuts every real group in pieces along its own levels.
"""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc
from scipy.stats import rankdata

from covey.data.kinds.base import Kind
from covey.data.kinds.category import Category
from covey.data.kinds.number import Quantity
from covey.data.matrix import canonical_rows, unrounded
from covey.data.preparing.copies import without_copies

_FEWEST_ROWS = 100  # among fewer, a real relation is too easily missed
_MOST_FEATURES = 100  # among more, one idle column does no harm
_TESTED_ROWS = 3000
_COMPARED_ROWS = 1000
_FALSE_ALARMS = 0.004  # the chance that each test keeps an idle column
_LENIENT_BELOW = 400  # rows; a small table gives the tests less power, so they ask for less
_BINS = 5
_MOST_LEVELS = 20
_ROWS_PER_LEVEL = 15
_FINE_BINS = 96
_WINDOWS = (3, 6, 12, 24)  # in those
_VALLEY = 3.8  # standard deviations of a count
_HEAP = 0.15  # of the rows
_REPEAT = 0.99  # a rank correlation
_FEWEST_TO_COMPARE = 30
_FEWEST_APART = 8  # rows beyond a gap
_GAP = 0.6  # standard deviations


def repeating_features(kinds: list[Kind], blocks: list[slice], X: np.ndarray, is_blank: np.ndarray) -> dict[str, str]:
    """Quantities that only repeat an earlier one, as a year of birth does an age, each with that one's name.

    The pair would seem related, and its thin line would be chopped at every chance gap.
    """
    single = [(kind.name, block.start) for kind, block in zip(kinds, blocks, strict=True) if isinstance(kind, Quantity)]
    if len(X) < _FEWEST_TO_COMPARE or not 1 < len(single) <= _MOST_FEATURES:
        return {}
    names, places = zip(*single, strict=True)
    cells = np.ix_(canonical_rows(X, _COMPARED_ROWS), places)
    ranks = pd.DataFrame(X[cells].round(9)).mask(is_blank[cells]).rank()
    correlations, varies = ranks.corr(min_periods=_FEWEST_TO_COMPARE).abs().to_numpy(), ranks.nunique() > _MOST_LEVELS
    is_repeat = np.tril(correlations >= _REPEAT, -1) & np.outer(varies, varies)
    return {names[later]: names[is_repeat[later].argmax()] for later in np.flatnonzero(is_repeat.any(axis=1))}


def idle_features(kinds: list[Kind], blocks: list[slice], X: np.ndarray, is_blank: np.ndarray) -> list[Kind]:
    """Only a single quantity or category can be idle. A curve, a text or a place has structure of its own."""
    if not 1 < len(kinds) <= _MOST_FEATURES:
        return []
    rows = without_copies(X, canonical_rows(X, _TESTED_ROWS))
    if len(rows) < _FEWEST_ROWS:
        return []
    sample, is_missing = X[rows], is_blank[rows]
    variables, owners = [], []
    for place, (kind, block) in enumerate(zip(kinds, blocks, strict=True)):
        for values in _variables(kind, sample[:, block]):
            variables.append(np.where(is_missing[:, block].any(axis=1), np.nan, values))
            owners.append(place)
    are_levels = [isinstance(kinds[owner], Category) for owner in owners]
    level = _FALSE_ALARMS * max(1, _LENIENT_BELOW / len(rows)) ** 1.5
    is_related = np.minimum(_pairwise_chances(variables, are_levels), _joint_chances(variables, are_levels)) < level
    is_related &= is_related.sum() > 1  # it takes two, so one alone is a false alarm
    idle = []
    for place, (kind, block) in enumerate(zip(kinds, blocks, strict=True)):
        if owners.count(place) > 1 or is_related[owners.index(place)]:
            continue
        if isinstance(kind, Category) or not _has_groups(kind, X[:, block], ~is_blank[:, block.start], rows):
            idle.append(kind)
    return idle


def _variables(kind: Kind, block: np.ndarray) -> list[np.ndarray]:
    """A category's codes, a quantity's values, or else a block's two principal components."""
    if isinstance(kind, Category):
        return [np.unique(block @ np.sqrt(np.arange(2, block.shape[1] + 2)), return_inverse=True)[1].astype(float)]
    axes = kind.axes()
    if len(axes) == 1:
        return [axes[0].flatten(block).round(9)]
    centred = block[:, :500] - block[:, :500].mean(axis=0)
    components = centred @ np.linalg.eigh(centred.T @ centred)[1]
    return [components[:, -1], components[:, max(0, components.shape[1] - 2)]]


def _indicators(values: np.ndarray, are_levels: bool) -> np.ndarray:
    """Rows by bins of about equal size, or by common levels. A blank is in none."""
    is_known = ~np.isnan(values)
    found, codes, counts = np.unique(values[is_known], return_inverse=True, return_counts=True)
    if are_levels:
        common = np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, max(1, (counts >= _ROWS_PER_LEVEL).sum()))]
        bins = np.full(len(found), len(common))
        bins[common] = np.arange(len(common))
    else:
        count = _BINS if len(values) >= _LENIENT_BELOW / 2 else _BINS - 2
        middles = (counts.cumsum() - counts / 2) / max(1, int(counts.sum()))
        bins = np.arange(len(found)) if len(found) <= count else (middles * count).astype(int)
    indicators = np.zeros((len(values), bins.max(initial=0) + 1), np.float32)
    indicators[is_known, bins[codes]] = 1
    return indicators


def _pairwise_chances(variables: list[np.ndarray], are_levels: list[bool]) -> np.ndarray:
    """For each: the chance that its strongest relation with any other is luck, by chi-squared."""
    parts = list(map(_indicators, variables, are_levels, strict=True))
    starts = np.cumsum([0, *(each.shape[1] for each in parts[:-1])])
    owner = np.repeat(np.arange(len(parts)), [each.shape[1] for each in parts])
    stacked = np.hstack(parts)
    counts = (stacked.T @ stacked).astype(float)
    margins = np.add.reduceat(counts, starts, axis=1)  # bins by variables: the rows where that variable is known
    totals = np.add.reduceat(margins, starts, axis=0)
    expected = margins[:, owner] * margins[:, owner].T / totals[np.ix_(owner, owner)].clip(1)
    excess = (np.abs(counts - expected) - 0.5 * (expected < 5)).clip(0) ** 2 / expected.clip(1)  # rare cells are tamed
    statistics = np.add.reduceat(np.add.reduceat(excess, starts, axis=0), starts, axis=1)
    used = (np.add.reduceat((margins > 0).astype(int), starts, axis=0) - 1).clip(1)
    chances = chdtrc(used * used.T, statistics)
    np.fill_diagonal(chances, 1)
    return chances.min(axis=1) * (len(parts) - 1)


def _joint_chances(variables: list[np.ndarray], are_levels: list[bool]) -> np.ndarray:
    """The same for a regression of its ranks on all the others', which sees many weak relations at once."""
    chances, rows = np.ones(len(variables)), len(variables[0])
    ordered = [place for place, each in enumerate(variables) if not are_levels[place] or np.nanmax(each, initial=0) < 2]
    if not 1 < len(ordered) < rows / 3:
        return chances
    ranks = rankdata(np.column_stack([variables[place] for place in ordered]), axis=0, nan_policy="omit")
    scores = np.nan_to_num(ranks - (np.isfinite(ranks).sum(axis=0) + 1) / 2)
    scores /= np.linalg.norm(scores, axis=0).clip(1e-9)
    inflation = np.diag(np.linalg.inv(scores.T @ scores + 1e-6 * np.eye(len(ordered))))
    others, spare = len(ordered) - 1, rows - len(ordered)
    statistics = np.where(scores.any(axis=0), inflation - 1, 0).clip(0) * spare / others
    chances[ordered] = fdtrc(others, spare, statistics)
    return chances


def _has_groups(kind: Kind, block: np.ndarray, is_known: np.ndarray, rows: np.ndarray) -> bool:
    """Whether a quantity has two modes in the sample, or a few rows far apart among all."""
    values = kind.axes()[0].flatten(block)
    is_known = is_known & ~_is_in_a_heap_at_the_bottom(values, is_known)
    sample = values[rows][is_known[rows]].round(9)
    steps = len(np.unique(sample))
    if steps <= 2:
        return False  # a flag has two modes whatever the rows are like
    return _has_valley(unrounded(sample, np.random.default_rng(0)), steps) or _has_gap(np.sort(values[is_known]))


def _is_in_a_heap_at_the_bottom(values: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """The zeros of an amount like a refund are a flag, and no mode."""
    is_least = is_known & (values == values[is_known].min(initial=np.inf))
    return is_least & (
        is_least.sum() >= _HEAP * is_known.sum() and len(np.unique(values[:_TESTED_ROWS])) > _MOST_LEVELS
    )


def _has_valley(values: np.ndarray, steps: int) -> bool:
    """In windows of several widths. One far narrower than a step of the values would see only chance."""
    low, high = np.quantile(values, [0.002, 0.998])
    fine = np.histogram(values, _FINE_BINS, (low, high))[0]
    for width in {max(each, _FINE_BINS // steps) for each in _WINDOWS}:
        counts = np.convolve(fine, np.ones(width), "valid")
        peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
        is_deep = counts < 0.7 * peaks  # ratings and weekdays have ripples
        if (is_deep & (peaks - counts > _VALLEY * np.sqrt(peaks + counts + 1))).any():
            return True
    return False


def _has_gap(ordered: np.ndarray) -> bool:
    gaps = np.diff(ordered)
    inner = gaps[_FEWEST_APART - 1 : len(gaps) - _FEWEST_APART + 1]
    step = np.median(gaps[gaps > 1e-9])
    return bool(inner.max(initial=0) > max(_GAP * ordered.std(), 4 * step))
