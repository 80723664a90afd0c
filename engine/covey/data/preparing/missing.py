"""Codes for "no answer", such as 99 among ratings of 1 to 5.

To blank a real value is worse than to miss a code, so a doubtful code needs other columns to vouch for it.
"""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from covey.data.cells.values import WORDS, as_numbers, type_of
from covey.data.cells.words import level_keys
from covey.data.kinds.category import level_text

_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)] + [99.9, 999.9, 9999.9, 99.99, 999.99]
_HIGH_CODES = np.array([7, 8, 9, 66, 77, 88, 666, 777, 888, 7777, 8888, *_NINES])
_LOW_CODES = -np.array([1, 2, 3, 4, 5, 6, *_HIGH_CODES])
_CODES = frozenset([*_HIGH_CODES.tolist(), *_LOW_CODES.tolist()])
_LONGEST_SCALE = 11
_THIN = 0.05  # of the rows
_SEVERAL = 3  # columns
_BY_CHANCE = 0.05  # of the columns: among thousands of counts, a few have any gap


class _Suspects(NamedTuple):
    sure: tuple[float, ...] = ()
    doubtful: tuple[float, ...] = ()
    scale: tuple[float, ...] = ()  # the other values, if they are a short scale


def missing_codes(columns: Mapping[str, pd.Series]) -> dict[str, tuple[float, ...]]:
    """By column. A usual code counts only if it lies well apart from all true values, so an age of 99 stays."""
    suspects = {name: _suspects(values) for name, values in columns.items()}
    uses = Counter((code, each.scale) for each in suspects.values() for code in each.sure + each.doubtful)
    enough = max(_SEVERAL, _BY_CHANCE * len(columns))
    return {
        name: tuple(sorted([*each.sure, *(code for code in each.doubtful if uses[code, each.scale] >= enough)]))
        for name, each in suspects.items()
    }


def without_codes(values: pd.Series, codes: tuple[float | str, ...]) -> pd.Series:
    if not codes:
        return values
    if type_of(values) == "number":
        return values.mask(values.isin(pd.to_numeric(pd.Series(codes), errors="coerce").dropna()))
    spelled = pd.Series(map(level_text, codes), dtype=str)
    if type_of(values) in WORDS:
        return values.mask(level_keys(values.astype(str)).isin(level_keys(spelled)))
    return values.mask(values.astype(str).isin(spelled))


def _suspects(values: pd.Series) -> _Suspects:
    if type_of(values) != "number":
        return _Suspects()
    numbers = as_numbers(values)
    if not {np.fmin.reduce(numbers), np.fmax.reduce(numbers)} & _CODES:
        return _Suspects()
    found, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    low_run = int(np.argmin(np.append(np.isin(found, _LOW_CODES), False)))
    high_run = int(np.argmin(np.append(np.isin(found[::-1], _HIGH_CODES), False)))
    inner_end = max(len(found) - high_run, low_run + 2)
    start = next(
        (at for at in range(low_run, 0, -1) if _are_low_codes(found[:at], counts[:at], found[at:inner_end])), 0
    )
    ends = range(max(len(found) - high_run, low_run + 2), len(found))
    end = next((at for at in ends if _are_high_codes(found[start:], counts[start:], at - start)), len(found))
    sure = (*found[:start].tolist(), *found[end:].tolist())
    # The run of steps of 1 that starts at 0 or 1. Whatever else there is may be codes.
    rest = found[low_run:end]
    scale = rest[rest - rest[:1] == np.arange(len(rest))]
    if not _is_short_scale(scale) or not np.isin(rest[len(scale) :], _HIGH_CODES).all():
        return _Suspects(sure)
    low, high = found[start:low_run].tolist(), rest[len(scale) :].tolist()
    if _mirror(found[start:low_run], scale):
        low = []
    if high == [7] or counts[low_run + len(scale) - 1] < _THIN * counts.sum():  # a week's days, or a count's tail
        high = []
    return _Suspects(sure, (*low, *high), tuple(scale.tolist()))


def _is_short_scale(values: np.ndarray) -> bool:
    return bool(2 <= len(values) <= _LONGEST_SCALE and values[0] in (0, 1) and (np.diff(values) == 1).all())


def _mirror(negatives: np.ndarray, scale: np.ndarray) -> bool:
    """Whether they are the lower half of a scale like -2 to 2."""
    return len(scale) <= 2 or bool(np.isin(-negatives, scale[-len(negatives) - 1 :]).any())


def _are_low_codes(codes: np.ndarray, counts: np.ndarray, rest: np.ndarray) -> bool:
    if len(rest) < 2:
        return False
    gap = rest[0] - codes[-1]
    if codes[-1] <= -66 and gap > 2 * np.ptp(rest):
        return True
    if rest[0] < 0 or counts.sum() < 2:
        return False
    # Nothing else is negative. But a frost or a return may be, so the code must be out of character too.
    if codes[-1] <= -66 or (codes[-1] <= -7 and codes[0] <= -9 and counts.sum() >= 3):
        return True
    if _is_short_scale(rest):
        return bool(codes[-1] <= -7 or (rest[0] == 1 and not _mirror(codes, rest)))
    return bool(gap >= 10 - codes[-1] or np.median(rest) >= -1000 * codes[-1])


def _are_high_codes(found: np.ndarray, counts: np.ndarray, at: int) -> bool:
    """Whether the values from `at` up are codes."""
    rest, code = found[:at], found[at]
    if code < 10:  # 7 nights and packs of 8 are real. A count can reach 9 too, but thins out first
        is_full = _is_short_scale(rest) and (at == 2 or counts[at - 1] >= _THIN * counts.sum())
        return bool(is_full and found[-1] >= 9 and code >= rest[-1] + 3 and counts[at:].sum() >= 3)
    are_prices = np.mean(np.floor(rest) % 10 == 9) > 0.5
    is_apart = code - rest[-1] > 2 * np.ptp(rest) and code > 2 * rest[-1]
    is_dense = (rest % 1 == 0).all() and len(rest) > np.ptp(rest) / 2
    is_far = code > 4 * rest[-1] if len(rest) >= 20 else code > max(100, 10 * rest[-1])
    return bool(is_apart and not are_prices and (is_dense or is_far))
