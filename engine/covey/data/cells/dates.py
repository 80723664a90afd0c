"""Dates as people write them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from covey.data.cells.shapes import Shape, shape_of

_MONTH_NAMES = (
    "january januar janvier enero|february februar février febrero|march märz mars marzo|april avril abril|"
    "may mai mayo|june juni juin junio|july juli juillet julio|august août agosto|september septembre septiembre|"
    "october oktober octobre octubre|november novembre noviembre|december dezember décembre diciembre"
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES.split("|"), start=1)
    for name in names.split()
    for length in (3, 4, 99)
}
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>9999|99)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?:(?:t|,? | at )(?P<hour>99?):(?P<minute>99)(?::(?P<second>99)(?:[.,]9+)?)? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<zone>[+-])(?P<zone_hour>99?):?(?P<zone_minute>99)?)?)?"
)
_PATTERNS = [
    re.compile(_WEEKDAY + pattern + _TIME)
    for pattern in (
        r"(?P<year>9999)([-/.])(?P<month>99?)\2(?P<day>99?)",
        r"(?P<year>9999)年(?P<month>99?)月(?P<day>99?)日",
        r"(?P<year>9999)-(?P<month>99)",
        r"(?P<year>9999)[-/ ]?q(?P<quarter>9)",
        r"q(?P<quarter>9)[-/ ](?P<year>9999)",
        r"(?P<year>9999)(?P<month>99)(?P<day>99)(?=[t ])",
        rf"(?P<first>99?)([-/.]) ?(?P<middle>99?)\2 ?{_YEAR}",
        rf"{_DAY}[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_NAME}[- ]{_DAY},?[- ]{_YEAR}",
        rf"{_NAME}[- ](?P<year>9999)",
    )
]
_COMPACT_RANGE = (1900_01_01, 2099_12_31)
_UNIX_RANGE = (631_152_000, 2_524_608_000)  # 1990 to 2049
_UNIX_SCALES = (1, 1e3, 1e6, 1e9)
_EXCEL_DAY_OF_1970 = 25_569
_CENTURY_TURNS = 50  # two-digit years from here on are 19xx


class Dates(NamedTuple):
    values: np.ndarray  # NaT where a cell is no date
    day_first: bool | None  # None if the spelling leaves no doubt
    is_guess: bool


@lru_cache(4096)
def _parts(shape: str) -> re.Match[str] | None:
    for pattern in _PATTERNS if len(shape) < 60 else []:
        parts = pattern.fullmatch(shape.lower())
        if parts and parts.groupdict().get("name", "may") in _MONTHS:
            return parts
    return None


def is_date(cell: str) -> bool:
    return _parts(shape_of(cell.strip())) is not None


def read_dates(shapes: list[Shape], day_first: bool | None, likely: bool) -> Dates:
    """Cells like 04/09/2012 take the given order, or that of the column's other cells, or else the likely one."""
    dated = [(shape, parts, shape.fields(parts)) for shape in shapes if (parts := _parts(shape.text))]
    unordered = [fields for _, _, fields in dated if "first" in fields]
    is_guess = False
    if not unordered:
        day_first = None
    elif day_first is None:
        lead = sum(int((fields["first"] > 12).sum() - (fields["middle"] > 12).sum()) for fields in unordered)
        is_guess, day_first = lead == 0, lead > 0 if lead else likely
    values = np.full(len(shapes[0].cells), "NaT", "datetime64[s]")
    for shape, parts, fields in dated:
        if "first" in fields:
            fields["day" if day_first else "month"] = fields["first"]
            fields["month" if day_first else "day"] = fields["middle"]
        values[shape.rows] = _assemble(parts.groupdict(), fields)
    return Dates(values, day_first, is_guess)


def compact_dates(numbers: np.ndarray) -> np.ndarray:
    """Numbers like 19970101 as dates. Any other is NaT."""
    is_candidate = (numbers >= _COMPACT_RANGE[0]) & (numbers <= _COMPACT_RANGE[1]) & (numbers == np.rint(numbers))
    digits = np.where(is_candidate, numbers, 0).astype(np.int64)
    fields = {"year": digits // 10_000, "month": digits // 100 % 100, "day": digits % 100}
    return _assemble({"year": "9999", "half": "", "zone": ""}, fields)


def numbered_dates(numbers: np.ndarray) -> np.ndarray:
    """Numbers like 19970101, Excel's counts of days, and Unix times from seconds down to nanoseconds."""
    dates = compact_dates(numbers)
    for seconds in _unix_readings(numbers, with_excel=True):
        is_likely = _is_likely(seconds)
        dates[is_likely] = seconds[is_likely].astype(np.int64).astype("datetime64[s]")
    return dates


def count_moments(numbers: np.ndarray, with_excel: bool) -> bool:
    known = numbers[~np.isnan(numbers) & (numbers != 0)]
    return len(known) > 0 and any(_is_likely(seconds).all() for seconds in _unix_readings(known, with_excel))


def _unix_readings(numbers: np.ndarray, with_excel: bool) -> Iterator[np.ndarray]:
    """In seconds, for each way that the numbers may count time. No number is likely in two of them."""
    yield from (numbers / per_second for per_second in _UNIX_SCALES)
    if with_excel:
        yield np.rint((numbers - _EXCEL_DAY_OF_1970) * 86_400)


def _is_likely(seconds: np.ndarray) -> np.ndarray:
    return (seconds >= _UNIX_RANGE[0]) & (seconds < _UNIX_RANGE[1])


def are_compact_dates(numbers: np.ndarray) -> bool:
    """Databases that store dates so write 0 for none."""
    if ((numbers[:100] != 0) & (numbers[:100] < _COMPACT_RANGE[0])).any():
        return False
    known = numbers[numbers > 0]
    if not len(known) or not _COMPACT_RANGE[0] <= known[0] <= _COMPACT_RANGE[1] or (numbers < 0).any():
        return False
    return not np.isnat(compact_dates(known)).any()


def _assemble(words: dict[str, str], fields: dict[str, np.ndarray]) -> np.ndarray:
    year = fields["year"]
    if len(words["year"]) == 2:
        year = year + np.where(year < _CENTURY_TURNS, 2000, 1900)
    if "quarter" in fields:
        fields = fields | {"month": 3 * fields["quarter"] - 2}
    month = fields["month"] if "month" in fields else _MONTHS[words["name"]]
    hour, minute, second, zone_hour, zone_minute = (
        fields.get(name, 0) for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    if words["half"]:
        hour = hour % 12 + 12 * (words["half"] == "pm")
    ahead = (zone_hour * 60 + zone_minute) * (-1 if words["zone"] == "-" else 1)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (fields.get("day", 1) - 1) * np.timedelta64(1, "D")
    exists = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months) & (year > 0)
    moments = days + ((hour * 60 + minute - ahead) * 60 + second) * np.timedelta64(1, "s")
    return np.where(exists, moments, np.datetime64("NaT", "s"))
