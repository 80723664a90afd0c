"""A point in time."""

from dataclasses import dataclass

import numpy as np

from covey.data.aspects import Amounts, Aspect, Compared
from covey.data.kinds.base import Axis, Values
from covey.data.kinds.number import Quantity
from covey.data.notation import Notation


@dataclass(frozen=True)
class Date(Quantity):
    key = "date"
    title = "Date"
    reason = "Counts as a point in time"
    reads = ("date",)
    may_log = False

    def notation(self, unit: str = "") -> Notation:
        return _DateNotation()

    def spread(self, values: Values) -> None:
        return None

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        return [_Dates(self.name, self.numbers(values), self.notation())]

    def axes(self) -> list[Axis]:
        return [axis._replace(unit=None) for axis in super().axes()]


class _Dates(Amounts):
    def typical(self, group: np.ndarray, numbers: np.ndarray) -> str:
        return self.notation.show(float(np.median(group)))

    def quantities(self) -> list[Compared]:
        return []


class _DateNotation(Notation):
    adjectives = ("early", "late")
    axis_type = "date"
    axis_factor = 86_400_000.0  # milliseconds in a day

    def show(self, number: float) -> str:
        return str(np.datetime64(int(np.floor(number)), "D"))

    def rounded(self, number: float) -> float:
        return float(np.floor(number))
