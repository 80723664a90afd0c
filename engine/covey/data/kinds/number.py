"""A quantity. Dates, durations, yes or no and ordered levels are quantities with another notation."""

import re
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from covey.data.aspects import Amounts, Aspect, Levels
from covey.data.cells.values import as_numbers, type_of
from covey.data.kinds.base import Axis, Kind, Scaling, Values
from covey.data.kinds.category import levels_of
from covey.data.kinds.transform import Transform, capped, transform_for
from covey.data.names import words_of
from covey.data.notation import Notation

_YEAR = re.compile(r"\b(year|yr|born|built|founded|vintage|season)\b")
_FIRST_YEAR, _LAST_YEAR = 1000, 2200


@dataclass(frozen=True)
class Quantity(Kind):
    may_log: ClassVar[bool] = True

    transform: Transform = field(default_factory=Transform)

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        return cls((name,)) if type_of(values) == cls.reads[0] else None

    def numbers(self, values: Values) -> np.ndarray:
        return as_numbers(values[self.name])

    def notation(self, unit: str = "") -> Notation:
        return Notation(unit)

    def spread(self, values: Values) -> tuple[float, float] | None:
        numbers = self.numbers(values)
        numbers = capped(numbers).bend(numbers)
        return float(numbers.std()), float(np.ptp(numbers))

    def fit(self, values: Values, scaling: Scaling) -> Self:
        scaling = scaling._replace(log=scaling.log and self.may_log)
        return replace(self, transform=transform_for(self.numbers(values), scaling))

    def encode(self, values: Values) -> np.ndarray:
        return self.transform.encode(self.numbers(values))[:, None]

    def blanks(self, values: Values) -> dict[str, np.ndarray]:
        return {self.name: np.isnan(self.numbers(values))}

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        return [Amounts(self.name, self.numbers(values), self.notation(unit))]

    def axes(self) -> list[Axis]:
        unit = None if self.transform.log_unit else self.transform.unit
        return [Axis(self.name, lambda block: block[:, 0], self.transform.decode, self.notation(), unit)]

    def remarks(self) -> list[str]:
        return ["Took the logarithm of {}."] if self.transform.log_unit else []

    def pulled_in(self, values: Values) -> int:
        return self.transform.pulled_in(self.numbers(values))


@dataclass(frozen=True)
class Number(Quantity):
    key = "number"
    title = "Number"
    reason = "A quantity that varies"
    reads = ("number", "date")

    def numbers(self, values: Values) -> np.ndarray:
        column = values[self.name]
        if type_of(column) == "date":  # the user says that 19970101 is a number after all
            return as_numbers(column.dt.year * 10_000.0 + column.dt.month * 100 + column.dt.day)
        return as_numbers(column)

    def notation(self, unit: str = "") -> Notation:
        low, high = self.transform.usual or (_FIRST_YEAR, _LAST_YEAR)
        is_year = not unit and _YEAR.search(words_of(self.name)) and low >= _FIRST_YEAR and high <= _LAST_YEAR
        return Notation(unit, is_year=bool(is_year))

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        column = values[self.name]
        if column.iloc[:200].nunique() <= 2 and column.nunique() <= 2:
            return [Levels(self.name, *levels_of(column))]
        return super().aspects(values, unit)

    def shift(self, values: Values) -> tuple[float, float] | None:
        return self.transform.shift(self.numbers(values))


@dataclass(frozen=True)
class YesNo(Quantity):
    key = "yes-no"
    title = "Yes or no"
    reason = "Splits the rows in two"
    reads = ("boolean",)

    def notation(self, unit: str = "") -> Notation:
        return _YesNoNotation()

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        return [Levels(self.name, *levels_of(values[self.name]))]


class _YesNoNotation(Notation):
    def ticks(self, low: float, high: float) -> tuple[list[float], list[str]]:
        return [0, 1], ["no", "yes"]
