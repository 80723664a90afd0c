"""Keep only the rows with some values, in a range or in a period."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from covey.data.cells.values import as_numbers, type_of
from covey.data.kinds.category import places_among
from covey.errors import CoveyError
from covey.wording import listed

_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Keep:
    """Either `values`, or one or both ends. An end is a number or an ISO date, and is itself kept."""

    column: str
    values: tuple[str, ...] = ()  # "" is the blank
    low: float | str | None = None
    high: float | str | None = None
    inverted: bool = False  # keep the other rows

    @property
    def is_period(self) -> bool:
        return isinstance(self.low, str) or isinstance(self.high, str)

    def passes(self, values: pd.Series) -> np.ndarray:
        if self.values:
            is_kept = places_among(self.values, values) >= 0
            if type_of(values) == "boolean":
                is_kept |= places_among(self.values, values.map({True: "yes", False: "no"})) >= 0
            return is_kept != self.inverted
        wanted = "date" if self.is_period else "number"
        if type_of(values) != wanted:
            raise CoveyError(f"“{self.column}” holds no {wanted}s, so it cannot be kept by a range of them.")
        numbers = np.floor(as_numbers(values)) if self.is_period else as_numbers(values)
        return ((numbers >= _number(self.low, -np.inf)) & (numbers <= _number(self.high, np.inf))) != self.inverted

    def in_words(self) -> str:
        verb = "is not" if self.inverted else "is"
        if self.values:
            return f"{self.column} {verb} {listed([each or 'blank' for each in self.values], last='or')}"
        low, high = (
            each if each is None or isinstance(each, str) else f"{each:,.15g}" for each in (self.low, self.high)
        )
        if low is not None and high is not None:
            return f"{self.column} {verb} from {low} to {high}"
        if low is not None:
            return f"{self.column} {verb} {low} or {'later' if self.is_period else 'more'}"
        return f"{self.column} {verb} {high} or {'earlier' if self.is_period else 'less'}"


def day_of(days: float) -> str:
    return str(np.datetime64(int(np.floor(days)), "D"))


def _number(end: float | str | None, open_end: float) -> float:
    if not isinstance(end, str):
        return open_end if end is None else end
    try:
        return (date.fromisoformat(end) - _EPOCH).days
    except ValueError:
        raise CoveyError(f"Write a date like 2026-12-31, not “{end[:30]}”.") from None
