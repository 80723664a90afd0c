"""Times of day and durations as people write them."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from covey.data.cells.shapes import Shape, shape_of

DAY = 86_400  # seconds
STOPWATCH_HOURS = 4  # times that all lie before 04:00 come from a stopwatch
_SECONDS = {"weeks": 7 * DAY, "days": DAY, "hours": 3600, "minutes": 60, "seconds": 1}
_WORDS = {
    "weeks": "weeks?|wks?|w",
    "days": "days?|d",
    "hours": "hours?|hrs?|h",
    "minutes": "minutes?|mins?|m",
    "seconds": "seconds?|secs?|s",
}
_ON_A_CLOCK = re.compile(
    r"(?P<minus>-)?(?:(?P<days>9{1,6}) ?(?:days?|d),? ?)?(?P<first>9{1,6})"
    r"(?:(?P<mark>[:h]|\.(?=99 ?[ap]\.?m))(?P<middle>99)(?::(?P<last>99))?"
    r"(?:[.,](?P<seconds_part>9{1,9}))?|(?= ?[ap]\.?m))"
    r" ?(?:(?P<half>[ap])\.?m\.?|h|uhr|z|utc)?"
)
_IN_WORDS = re.compile(
    "(?P<minus>-)?p?"
    + "".join(
        rf"(?:t?(?P<{unit}>9{{1,9}})(?:[.,](?P<{unit}_part>9{{1,9}}))? ?(?:{words})\.?,? ?(?:and )?)?"
        for unit, words in _WORDS.items()
    )
)


class Clock(NamedTuple):
    seconds: np.ndarray  # NaN where a cell is neither
    is_time_of_day: bool
    minutes_first: bool | None  # in cells like 12:30; None if there are none
    is_guess: bool = False  # that their minutes come first


@lru_cache(4096)
def _parts(shape: str) -> re.Match[str] | None:
    if len(shape) > 60 or "9" not in shape:
        return None
    return _ON_A_CLOCK.fullmatch(shape.lower()) or _IN_WORDS.fullmatch(shape.lower())


def is_clock(cell: str) -> bool:
    return _parts(shape_of(cell.strip())) is not None


def read_clock(shapes: list[Shape], minutes_first: bool | None = None, likely_minutes_first: bool = False) -> Clock:
    """12:30 is hours and minutes, unless the column's other cells show a stopwatch, or that is likely."""
    timed = [(shape, parts.groupdict(), shape.fields(parts)) for shape in shapes if (parts := _parts(shape.text))]
    short = [fields for _, words, fields in timed if words.get("mark") == ":" and "last" not in fields]
    has_half = any(words.get("half") for _, words, _ in timed)
    is_guess = False
    if minutes_first is None and short:
        beyond_a_day = np.mean(np.concatenate([fields["first"] for fields in short]) > 24)
        is_under_an_hour = max(fields["first"].max() for fields in short) < 60
        has_fractions = any("seconds_part" in fields for fields in short)
        is_shown = bool(has_fractions or (beyond_a_day > 0.02 and is_under_an_hour))
        # A stopwatch shows its hours only once it has some.
        hours = {hour for _, _, fields in timed if "last" in fields for hour in np.unique(fields["first"]).tolist()}
        gains_hours = bool(hours) and is_under_an_hour and hours <= set(range(1, STOPWATCH_HOURS))
        minutes_first = (is_shown or gains_hours or likely_minutes_first) and not has_half
        is_guess = minutes_first and not is_shown
    seconds = np.full(len(shapes[0].cells), np.nan)
    for shape, words, fields in timed:
        seconds[shape.rows] = _seconds(words, fields, bool(minutes_first))
    known = seconds[~np.isnan(seconds)]
    is_on_a_clock = all("first" in fields and "days" not in fields for _, _, fields in timed)
    is_within_a_day = bool(len(known) and np.mean((known >= 0) & (known <= DAY)) >= 0.98)
    return Clock(seconds, is_on_a_clock and is_within_a_day and not minutes_first, minutes_first, is_guess)


def _seconds(words: dict[str, str], fields: dict[str, np.ndarray], minutes_first: bool) -> np.ndarray:
    is_valid = np.maximum(fields.get("middle", 0), fields.get("last", 0)) <= 60
    if "first" in fields:
        is_stopwatch = minutes_first and words["mark"] == ":" and "last" not in fields
        units = ("minutes", "seconds") if is_stopwatch else ("hours", "minutes", "seconds")
        fields = fields | {
            unit: fields[part] for unit, part in zip(units, ("first", "middle", "last"), strict=False) if part in fields
        }
        if words["half"]:
            fields["hours"] = fields["first"] % 12 + 12 * (words["half"] == "p")
    total = np.zeros(1)
    for unit, size in _SECONDS.items():
        total = total + size * fields.get(unit, 0)
        if f"{unit}_part" in fields:
            total = total + size * fields[f"{unit}_part"] / 10 ** len(words[f"{unit}_part"])
    return np.where(is_valid, -total if words["minus"] else total, np.nan)
