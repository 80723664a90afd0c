"""A time of day, on a circle: 23:50 lies next to 00:10."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Self

import numpy as np
import pandas as pd

from covey.data.aspects import Aspect, Condition, Levels, Shares, Trait, Traits
from covey.data.cells.clock import DAY
from covey.data.cells.values import as_numbers, type_of
from covey.data.kinds.base import Axis, Kind, Scaling, Values, block_unit
from covey.data.leads import rank_leads
from covey.data.notation import Notation, Ticks, emptiest_point, unwrapped
from covey.wording import spoken

_HOUR = 3600
_RADIUS = 24 / (2 * np.pi)  # unscaled, times lie their hours apart


@dataclass(frozen=True)
class TimeOfDay(Kind):
    key = "time"
    title = "Time of day"
    reason = "Counts round the clock"
    reads = ("time",)

    fill: tuple[float, float] = (0.0, 0.0)
    unit: float = 1.0
    start: float = 0.0  # where a chart cuts the day, in seconds

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        return cls((name,)) if type_of(values) == "time" else None

    def fit(self, values: Values, scaling: Scaling) -> Self:
        seconds = as_numbers(values[self.name].dropna())
        if not len(seconds):
            return self
        points = _on_the_clock(seconds)
        across, up = points.mean(axis=0).tolist()
        start = emptiest_point(seconds, DAY, 0.0)
        return replace(self, fill=(across, up), unit=block_unit(points, scaling, 1), start=start)

    def encode(self, values: Values) -> np.ndarray:
        points = _on_the_clock(as_numbers(values[self.name]))
        return np.where(np.isnan(points), self.fill, points) / self.unit

    def names(self) -> list[str]:
        return [f"{self.name} (night or day)", f"{self.name} (morning or evening)"]

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        return [_Times(self.name, as_numbers(values[self.name]))]

    def axes(self) -> list[Axis]:
        seconds_per_unit = _HOUR * self.unit

        def flatten(block: np.ndarray) -> np.ndarray:
            return unwrapped(_seconds_of(block), self.start, DAY) / seconds_per_unit

        return [Axis(self.name, flatten, lambda flat: flat * seconds_per_unit, _ClockNotation())]

    def remarks(self) -> list[str]:
        return ["Read {} round the clock, so 23:50 is near 00:10."]


def _on_the_clock(seconds: np.ndarray) -> np.ndarray:
    angles = seconds / DAY * 2 * np.pi
    return _RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])


def _seconds_of(points: np.ndarray) -> np.ndarray:
    return np.arctan2(points[..., 1], points[..., 0]) / (2 * np.pi) * DAY


class _ClockNotation(Notation):
    def show(self, number: float) -> str:
        hours, minutes = divmod(round(number / 60) % (24 * 60), 60)
        return f"{hours:02}:{minutes:02}"

    def ticks(self, low: float, high: float) -> Ticks:
        return self._ticks_at((300, 900, 1800, _HOUR, 2 * _HOUR, 3 * _HOUR), low, high)


@dataclass(frozen=True, eq=False)
class _Times(Aspect):
    seconds: np.ndarray

    def traits(self, labels: np.ndarray) -> Traits:
        """How much nearer a cluster's rows are to its own mean time than the others are."""
        is_known, clock = ~np.isnan(self.seconds), _ClockNotation()
        points, labels, traits = _on_the_clock(self.seconds[is_known]), labels[is_known], {}
        for cluster in np.unique(labels[labels >= 0]).tolist():
            is_own = labels == cluster
            middle = points[is_own].mean(axis=0)
            hour = np.rint(_seconds_of(middle) / _HOUR) * _HOUR
            is_near = np.abs(unwrapped(self.seconds[is_known] - hour, -DAY / 2, DAY)) <= 2 * _HOUR
            lead = float(rank_leads(points @ middle, np.where(is_own, 0, -1))[0])
            phrase = f"{spoken(self.name)} {clock.show(hour - 2 * _HOUR)} to {clock.show(hour + 2 * _HOUR)}"
            inside, brief = f"{is_near[is_own].mean():.0%}", f"{spoken(self.name)} around {clock.show(hour)}"
            overall, cell = f"{is_near.mean():.0%}", f"around {clock.show(hour)}"
            traits[cluster] = Trait(self.name, max(lead, 0), phrase, inside, overall, brief=brief, cell=cell)
        return {self.name: traits}

    def conditions(self) -> Iterator[Condition]:
        hours = np.floor(self.seconds / _HOUR)
        for start, end in permutations(range(24), 2):
            is_within = (hours - start) % 24 < (end - start) % 24
            yield Condition(f"{self.name} from {start:02}:00 to {end:02}:00", False, is_within)

    def distribution(self, labels: np.ndarray, clusters: list[int]) -> Shares:
        codes = np.nan_to_num(self.seconds // (2 * _HOUR), nan=12).astype(int)
        titles = [f"{hour:02}–{hour + 2:02} h" for hour in range(0, 24, 2)]
        return Levels(self.name, codes, [*titles, ""]).distribution(labels, clusters)
