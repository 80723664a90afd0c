"""Columns that form a sequence: the hours of a day, the years, or the wavelengths of a spectrum."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import Self

import numpy as np
import pandas as pd

from covey.data.aspects import Amounts, Aspect, Condition, Lines, Trait, Traits
from covey.data.cells.clock import is_clock
from covey.data.cells.dates import is_date
from covey.data.cells.values import as_numbers
from covey.data.idioms import in_words
from covey.data.kinds.base import HEAD, Kind, Scaling, Values, block_unit
from covey.data.kinds.number import Number
from covey.data.kinds.transform import Transform, transform_for
from covey.data.matrix import sample_rows
from covey.data.notation import Notation

_FEWEST_PERIODS = 4
_FEWEST_UNNAMED = 8  # where only their smoothness shows a sequence
_STRETCHES = 6
_FITTED_CELLS = 2_000_000
_CALENDAR = "|".join([*calendar.month_name[1:], *calendar.month_abbr[1:], *calendar.day_name, *calendar.day_abbr])
_PLACES = {
    name.lower(): place for names in (calendar.month_abbr, calendar.day_abbr) for place, name in enumerate(names)
}
_STEP = re.compile(rf"(?<![a-z])({_CALENDAR})(?![a-z])|\d+(\.\d+)?", re.IGNORECASE)
_PERIOD = re.compile(
    rf"(?<![a-z])(hour|hr|h|day|week|wk|month|year|quarter|period|minute|time|t|{_CALENDAR})(?![a-z])|(?<!\d)(19|20)\d\d(?!\d)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Curve(Kind):
    """All its points are scaled alike, so the shape survives and a quiet hour's noise is not blown up."""

    key = "curve"
    title = "Curve"
    reason = "A point of a curve, scaled with the others"
    reads = ("number",)

    transform: Transform = field(default_factory=Transform)
    fills: tuple[float, ...] = ()  # for a row with no point at all

    @property
    def name(self) -> str:
        return f"{self.columns[0]} to {self.columns[-1]}"

    @classmethod
    def gather(cls, features: list[Kind], values: Values) -> Iterator[Self]:
        """Neighbouring columns whose names differ only in a step."""
        for pattern, run in groupby(features, lambda each: isinstance(each, Number) and _STEP.sub("#", each.name)):
            names = tuple(each.name for each in run)
            if pattern and len(names) >= _FEWEST_PERIODS and (_are_periods(names) or _is_smooth(names, values)):
                yield cls(_in_sequence(names))

    @classmethod
    def chosen(cls, names: list[str], values: Values) -> list[Self]:
        return [cls(_in_sequence(tuple(names)))]

    def fit(self, values: Values, scaling: Scaling) -> Self:
        points = self._points(values)
        points = points[sample_rows(len(points), _FITTED_CELLS // len(self.columns) + 100)]
        fills = pd.DataFrame(points).median().fillna(0).to_numpy()
        transform = transform_for(points.ravel(), scaling)
        bent = transform.bend(np.where(np.isnan(points), fills, points))
        transform = replace(transform, unit=block_unit(bent, scaling, len(self.columns)))
        return replace(self, transform=transform, fills=tuple(fills.tolist()))

    def encode(self, values: Values) -> np.ndarray:
        """A gap is bridged by the row's own points on both sides."""
        points = self._points(values)
        has_gap = np.isnan(points).any(axis=1)
        if has_gap.any():
            bridged = pd.DataFrame(points[has_gap]).interpolate(axis=1, limit_direction="both").to_numpy()
            points[has_gap] = np.where(np.isnan(bridged), self.fills, bridged)
        return self.transform.encode(points)

    def stand_ins(self, values: Values) -> None:
        return None  # its own points are the better guide

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        return [_Shape(self.name, pd.DataFrame(self._points(values), columns=self.columns), Notation(unit))]

    def remarks(self) -> list[str]:
        logged = ["Took the logarithm of {}."] if self.transform.log_unit else []
        return ["Scaled {} as one curve.", *logged]

    def pulled_in(self, values: Values) -> int:
        return self.transform.pulled_in(self._points(values))

    def shift(self, values: Values) -> tuple[float, float] | None:
        return self.transform.shift(self._points(values).ravel())

    def _points(self, values: Values) -> np.ndarray:
        return np.column_stack([as_numbers(values[name]) for name in self.columns])


def _in_sequence(names: tuple[str, ...]) -> tuple[str, ...]:
    """A pivot table sorts its columns as text, which puts Apr first, and week 10 before week 2."""

    def position(name: str) -> tuple[list[float], ...]:
        steps = [step[0].lower() for step in _STEP.finditer(name)]
        numbers = [float(step) for step in steps if not step.isalpha()]
        places = [float(_PLACES[step[:3]]) for step in steps if step.isalpha()]
        years = [number for number in numbers if number >= 1900] if len(steps) > 1 else []
        return years, places, numbers

    is_sorted_as_text = list(names) == sorted(names)
    is_one_pattern = len({_STEP.sub("#", name) for name in names}) == 1
    return tuple(sorted(names, key=position)) if is_sorted_as_text and is_one_pattern else names


def _are_periods(names: tuple[str, ...]) -> bool:
    return all(is_clock(name) or is_date(name) or _PERIOD.search(name) for name in names)


def _is_smooth(names: tuple[str, ...], values: Values) -> bool:
    """Neighbours move together, and more so than columns further apart. Ratings have too few values to tell."""
    if len(names) < _FEWEST_UNNAMED or values[names[len(names) // 2]].iloc[:HEAD].nunique() <= 12:
        return False
    start = max(0, len(names) // 2 - 30)
    points = pd.DataFrame({name: values[name].iloc[:HEAD] for name in names[start : start + 60]}, dtype=float)
    correlations = points.corr().fillna(0).to_numpy()
    near, far = (np.median(1 - np.diag(correlations, step)) for step in (1, len(correlations) // 2))
    return bool(near < 0.15 and far > 3 * near)


@dataclass(frozen=True, eq=False)
class _Shape(Aspect):
    points: pd.DataFrame
    notation: Notation

    def traits(self, labels: np.ndarray) -> Traits:
        """Its level, and then each stretch against that level, in order."""
        traits = _Level(self.name, self._means(self.points), self.notation).traits(labels)
        for name, means in self._stretches():
            for title, own in _Stretch(name, means - self._means(self.points), self.notation).traits(labels).items():
                traits[title] = {cluster: trait._replace(column=self.name) for cluster, trait in own.items()}
        return traits

    def conditions(self) -> Iterator[Condition]:
        for name, means in [(self.name, self._means(self.points)), *self._stretches()]:
            yield from Amounts(f"mean of {name}" if " to " in name else name, means, self.notation).conditions()

    def distribution(self, labels: np.ndarray, clusters: list[int]) -> Lines:
        groups = self.points.groupby(labels)
        means, lows, highs = (
            each.reindex(clusters).to_numpy() for each in (groups.mean(), *map(groups.quantile, (0.25, 0.75)))
        )
        return Lines(list(self.points), means, np.array([lows, highs]))

    def _stretches(self) -> Iterator[tuple[str, np.ndarray]]:
        names = self.points.columns
        for start, end in pairwise(np.unique(np.linspace(0, len(names), _STRETCHES + 1).astype(int))):
            title = names[start] if end == start + 1 else f"{names[start]} to {names[end - 1]}"
            if title != self.name:
                yield title, self._means(self.points.iloc[:, start:end])

    @staticmethod
    def _means(points: pd.DataFrame) -> np.ndarray:
        return points.mean(axis=1).to_numpy()


def _span(name: str) -> str:
    """Makes "Sales 2020 to 2024" of "Sales 2020 to Sales 2024"."""
    return re.sub(r"^(.+ )(\S+ to )\1", r"\1\2", name)


class _Level(Amounts):
    def trait(self, lead: float, group: np.ndarray, numbers: np.ndarray) -> Trait:
        height = self.notation.adjectives[lead > 0]
        return (
            super()
            .trait(lead, group, numbers)
            ._replace(phrase=f"{height} over {_span(self.name)}", brief=f"{height} {self._what}")
        )

    def in_the_middle(self, trait: Trait) -> Trait:
        return trait._replace(phrase=f"mid over {_span(self.name)}", brief=f"mid {self._what}")

    @property
    def _what(self) -> str:
        """What the points of "Sales 2020 to Sales 2024" measure, where their names say."""
        stem = _PERIOD.sub("", _STEP.sub("", self.name.partition(" to ")[0]).replace("_", " ")).strip(" -:.")
        return in_words(stem) if len(stem) > 2 else "level"


class _Stretch(Amounts):
    def trait(self, lead: float, group: np.ndarray, numbers: np.ndarray) -> Trait:
        brief = f"{'higher' if lead > 0 else 'lower'} at {_span(self.name)}"
        return super().trait(lead, group, numbers)._replace(phrase=f"{brief}, for its level", brief=brief)

    def in_the_middle(self, trait: Trait) -> Trait:
        return trait._replace(phrase=f"mid at {_span(self.name)}, for its level", brief=f"mid at {_span(self.name)}")

    def typical(self, group: np.ndarray, numbers: np.ndarray) -> str:
        difference = float(np.median(group))
        return ("+" if difference >= 0 else "-") + self.notation.show(abs(difference))
