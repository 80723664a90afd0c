"""The order of bands like "18-24", "Under $500k" and "1-2 times a week"."""

import re
from collections.abc import Collection
from typing import NamedTuple

from covey.data.cells.numbers import MULTIPLES
from covey.wording import singular

_DAYS = {
    **dict.fromkeys(("second", "sec"), 1 / 86_400),
    **dict.fromkeys(("minute", "min"), 1 / 1440),
    **dict.fromkeys(("hour", "hr", "h"), 1 / 24),
    "day": 1.0,
    **dict.fromkeys(("week", "wk"), 7.0),
    **dict.fromkeys(("month", "mo"), 365 / 12),
    **dict.fromkeys(("year", "yr"), 365.0),
}
_PARAPHRASES = {
    r"^(daily|every day)$": "once a day",
    r"^(week|month|year)ly$": r"once a \1",
    r"\bonce\b": "1 time",
    r"\btwice\b": "2 times",
    r"\b(than|under|over|to) (an?|one) ": r"\1 1 ",
}
_AMOUNT = r"[$€£]? ?(?P<{0}>\d[\d,]*(?:\.\d+)?) ?(?P<{0}_unit>%|(?!(?:to|or|and|a|per)\b)[a-z]+)?"
_BAND = re.compile(
    r"(?P<under>(?:under|less than|below|fewer than|up to|<=?|≤) ?)?(?P<over>(?:over|more than|above|>=?|≥) ?)?"
    + _AMOUNT.format("start")
    + rf"(?: ?(?:-|–|to) ?{_AMOUNT.format('end')})?(?P<rest>[a-z %+/]*)"
)
_OPEN_END = re.compile(r"\+|\b(?:or|and) (?:(?P<down>less|fewer|under|below|younger)|[a-z]+)")
_PER = re.compile(rf"(?:\b(?:a|an|per|each|every) |/ ?)({'|'.join(_DAYS)})\b")
_NOTHING = ("none", "never")
_NUDGE = 1e-9  # "under 5" comes just before "5-9"


class _Band(NamedTuple):
    start: float
    unit: str  # "" if it has none
    per: str  # the "week" of "times a week"
    side: int  # -1 for "under", and 1 for "over"
    is_range: bool


def band_ranks(levels: Collection[str]) -> dict[str, float]:
    """Empty unless all are bands, in one unit or in units that convert."""
    has_multiples = any(re.search(r"[$€£]|\d ?(k|bn|million|billion)\b", level) for level in levels)
    bands = {}
    for level in set(levels).difference(_NOTHING):
        band = _band(level, has_multiples)
        if band is None:
            return {}
        bands[level] = band
    nonzero = [band for band in bands.values() if band.start or band.unit]
    units, periods = {band.unit for band in nonzero}, {band.per for band in nonzero}
    is_one_unit, are_times = len(units - {""}) <= 1, units <= _DAYS.keys()
    is_one_period = len(periods - {""}) <= 1
    if not (is_one_unit or are_times) or not (is_one_period or "" not in periods):
        return {}
    if not (any(band.is_range for band in bands.values()) or (units and (are_times or "" not in periods))):
        return {}
    ranks = dict.fromkeys(_NOTHING, -1.0)
    for level, band in bands.items():
        size = (1 if is_one_unit else _DAYS.get(band.unit, 1)) / (1 if is_one_period else _DAYS.get(band.per, 1))
        ranks[level] = band.start * size + band.side * _NUDGE * (1 + band.start * size)
    return ranks


def _band(level: str, has_multiples: bool) -> _Band | None:
    for pattern, plain in _PARAPHRASES.items():
        level = re.sub(pattern, plain, level)
    parts = _BAND.fullmatch(level)
    if not parts:
        return None
    start, end = (float((parts[each] or "inf").replace(",", "")) for each in ("start", "end"))
    open_end, per = _OPEN_END.search(parts["rest"]), _PER.search(parts["rest"])
    # The end lends its unit to the start in "6-12 months" and "$10-20k", but not in "$500-1k".
    words = [parts["start_unit"] or (parts["end_unit"] if start <= end else None)]
    words += re.findall(r"[a-z%]+", _PER.sub("", _OPEN_END.sub("", parts["rest"])))
    unit, next_word, *_ = [word for word in words if word] + ["", ""]
    if has_multiples and unit in MULTIPLES:
        start, unit = start * 10 ** MULTIPLES[unit], next_word
    elif start > end and not parts["start_unit"] and parts["end_unit"] not in (None, *MULTIPLES):
        return None  # "30-1 hour" does not say what the 30 is
    unit = "time" if per and singular(unit) in ("day", "x") else singular(unit)
    is_under = parts["under"] or (open_end and open_end["down"])
    side = -1 if is_under else 1 if parts["over"] else 0
    return _Band(start, unit, per[1] if per else "", side, bool(side or open_end or parts["end"]))
