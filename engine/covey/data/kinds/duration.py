"""A length of time."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from covey.data.cells.clock import DAY, STOPWATCH_HOURS
from covey.data.cells.values import as_numbers, type_of
from covey.data.kinds.base import Values
from covey.data.kinds.number import Quantity
from covey.data.names import DURATION, words_of
from covey.data.notation import Notation, Ticks

_RACE = re.compile(r"\b(finish|finishing|gun|race|official) time\b")
_RACE_HOURS = 10  # a working day has a finish time too, but a later one


@dataclass(frozen=True)
class Duration(Quantity):
    key = "duration"
    title = "Duration"
    reason = "Counts as a length of time"
    reads = ("duration", "time")

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        """0:03:25 is spelled as a time of day is."""
        if type_of(values) == "time":
            words = words_of(name)
            hours = _RACE_HOURS if _RACE.search(words) else STOPWATCH_HOURS
            is_short = not (as_numbers(values) >= 3600 * hours).any()
            return cls((name,)) if is_short or DURATION.search(words) else None
        return super().recognise(name, values)

    def notation(self, unit: str = "") -> Notation:
        return _DurationNotation()

    def spread(self, values: Values) -> None:
        return None

    def shift(self, values: Values) -> tuple[float, float] | None:
        return self.transform.shift(self.numbers(values))


class _DurationNotation(Notation):
    adjectives = ("short", "long")

    def show(self, number: float) -> str:
        """In its two largest units."""
        seconds, sign = abs(self.rounded(number)), "-" if number < 0 else ""
        for size, unit, smaller_size, smaller in _UNITS:
            if seconds >= size:
                rest = round(seconds % size / smaller_size)
                return f"{sign}{seconds // size:.0f} {unit}" + (f" {rest} {smaller}" if rest else "")
        return f"{sign}{seconds:g} s"

    def rounded(self, number: float) -> float:
        step = next((smaller_size for size, _, smaller_size, _ in _UNITS if abs(number) >= size), 0)
        return float(np.rint(number / step) * step) if step else super().rounded(number)

    def ticks(self, low: float, high: float) -> Ticks:
        steps = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, DAY, 7 * DAY, 30 * DAY)
        return self._ticks_at(steps, low, high)


_UNITS = ((DAY, "d", 3600, "h"), (3600, "h", 60, "min"), (60, "min", 1, "s"))
