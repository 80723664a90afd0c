"""Codes for "no answer", such as 99 among ratings of 1 to 5."""

import numpy as np
import pandas as pd

from covey.data.cells.values import WORDS, as_numbers, type_of
from covey.data.cells.words import level_keys
from covey.data.kinds.category import level_text

_NINES = [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)] + [99.9, 999.9, 9999.9, 99.99, 999.99]
_HIGH_CODES = np.array([7, 8, 9, 66, 77, 88, 666, 777, 888, 7777, 8888, *_NINES])
_LOW_CODES = -np.array([1, 2, 3, 4, 5, 6, *_HIGH_CODES])
_CODES = frozenset([*_HIGH_CODES.tolist(), *_LOW_CODES.tolist()])


def missing_codes(values: pd.Series) -> tuple[float, ...]:
    """A usual code counts only if it lies well apart from all true values, so an age of 99 stays."""
    if type_of(values) != "number":
        return ()
    numbers = as_numbers(values)
    if not {np.fmin.reduce(numbers), np.fmax.reduce(numbers)} & _CODES:
        return ()
    found, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    low_run = int(np.argmin(np.append(np.isin(found, _LOW_CODES), False)))
    high_run = int(np.argmin(np.append(np.isin(found[::-1], _HIGH_CODES), False)))
    inner_end = max(len(found) - high_run, low_run + 2)
    start = next(
        (at for at in range(low_run, 0, -1) if _are_low_codes(found[:at], counts[:at], found[at:inner_end])), 0
    )
    found_above, counts = found[start:], counts[start:]
    ends = range(len(found_above) - high_run, len(found_above))
    end = next((at for at in ends if _are_high_codes(found_above, counts, at)), len(found_above))
    return (*found[:start].tolist(), *found_above[end:].tolist())


def without_codes(values: pd.Series, codes: tuple[float | str, ...]) -> pd.Series:
    if not codes:
        return values
    if type_of(values) == "number":
        return values.mask(values.isin(pd.to_numeric(pd.Series(codes), errors="coerce").dropna()))
    spelled = pd.Series(map(level_text, codes), dtype=str)
    if type_of(values) in WORDS:
        return values.mask(level_keys(values.astype(str)).isin(level_keys(spelled)))
    return values.mask(values.astype(str).isin(spelled))


def _are_low_codes(codes: np.ndarray, counts: np.ndarray, rest: np.ndarray) -> bool:
    if len(rest) < 2:
        return False
    if codes[-1] <= -66 and rest[0] - codes[-1] > 2 * np.ptp(rest):
        return True
    if rest[0] < 0 or counts.sum() < 2:
        return False
    # Where nothing else is negative. A balance that runs through -1 and 0 has no code.
    return bool(
        codes[-1] <= -7 or (len(rest) > 2 and rest[0] > 0 and not np.isin(-codes, rest[-len(codes) - 1 :]).any())
    )


def _are_high_codes(found: np.ndarray, counts: np.ndarray, at: int) -> bool:
    """Whether the values from `at` up are codes."""
    if at < 2:
        return False
    rest, code = found[:at], found[at]
    is_scale = (rest % 1 == 0).all() and len(rest) > np.ptp(rest) / 2
    if code < 10:  # a count can reach 9, but thins out first
        is_full = is_scale and rest[0] == 1 and counts[at - 1] >= 0.05 * counts.sum()
        return bool(is_full and code >= rest[-1] + 3 and counts[at:].sum() >= 3)
    are_prices = np.mean(np.floor(rest) % 10 == 9) > 0.5
    is_apart = code - rest[-1] > 2 * np.ptp(rest) and code > 2 * rest[-1]
    return bool(is_apart and not are_prices and (is_scale or code > 100 or len(rest) >= 20))
