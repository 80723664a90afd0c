"""A place on the Earth: a latitude and a longitude together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from covey.data.aspects import Amounts, Aspect, Boxes, Condition, Lines, Shares, Trait, Traits
from covey.data.cells.values import as_numbers, type_of
from covey.data.kinds.base import Axis, Kind, Scaling, Values, block_unit
from covey.data.kinds.number import Number
from covey.data.kinds.vector import block_of, usual_length
from covey.data.leads import rank_leads
from covey.data.names import LATITUDE, LONGITUDE, words_of
from covey.data.notation import Notation, Ticks, emptiest_point, unwrapped
from covey.errors import CoveyError
from covey.wording import figure, listed, share

_EARTH_RADIUS = 6371.0  # km
_BEARING_SHARE = 0.8  # of its lead, so that a name starts with where the cluster is
_LOCATION = re.compile(r"\b(geo ?)?(location|loc|coordinates?|coords?|gps|geo|point|place|lat ?(lon|long|lng))\b")
_NEAR = 0.8  # the share of a cluster that its radius holds, before rounding


@dataclass(frozen=True)
class Place(Kind):
    """A point of the globe in kilometres, so neither the date line nor a pole tears or stretches it."""

    key = "place"
    title = "Place"
    reason = "Counts as a place, in kilometres"
    reads = ("number", "vector")
    keeps_its_unit_alone = True

    middle: tuple[float, float] = (0.0, 0.0)  # latitude and longitude
    west: float = -180.0  # the longitude at which a chart begins
    unit: float = 1.0
    in_one_cell: bool = False
    longitude_first: bool = False  # in that cell

    @property
    def name(self) -> str:
        return " and ".join(self.columns)

    @property
    def is_whole(self) -> bool:
        return self.in_one_cell or len(self.columns) == 2

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        """Cells like "40.713, -74.006", under a name that says what they are."""
        if type_of(values) != "vector" or usual_length(values) != 2:
            return None
        words = words_of(name)
        is_named = _LOCATION.search(words) or (LATITUDE.search(words) and LONGITUDE.search(words))
        place = cls._in_one_cell(name, values)
        return place if is_named and place._is_in_degrees({name: values}) else None

    @classmethod
    def gather(cls, features: list[Kind], values: Values) -> Iterator[Self]:
        for pair in _pairs([each.name for each in features if isinstance(each, Number)]):
            if cls(pair)._is_in_degrees(values):
                yield cls(pair)

    @classmethod
    def chosen(cls, names: list[str], values: Values) -> list[Self]:
        """Where their names do not tell, the latitude comes first."""
        whole = [cls._in_one_cell(name, values[name]) for name in names if type_of(values[name]) == "vector"]
        halves = [name for name in names if type_of(values[name]) != "vector"]
        pairs = _pairs(halves)
        rest = [name for name in halves if not any(name in pair for pair in pairs)]
        return [*whole, *map(cls, pairs), *(cls(tuple(rest[at : at + 2])) for at in range(0, len(rest), 2))]

    @classmethod
    def _in_one_cell(cls, name: str, values: pd.Series) -> Self:
        """GeoJSON puts the longitude first. Only the name, or a number beyond 90, can show that."""
        latitude, longitude = LATITUDE.search(words_of(name)), LONGITUDE.search(words_of(name))
        is_named_so = bool(latitude and longitude and longitude.start() < latitude.start())
        first, second = (np.abs(block_of(values, 2)) > 90).sum(axis=0)
        return cls((name,), in_one_cell=True, longitude_first=is_named_so or bool(first > second))

    def fit(self, values: Values, scaling: Scaling) -> Self:
        if not self.is_whole:
            raise CoveyError(f"A place needs a latitude and a longitude. Give the partner of “{self.name}” that kind.")
        latitudes, longitudes = self._degrees(values)
        is_known = ~np.isnan(latitudes)
        if not is_known.any():
            raise CoveyError(f"{listed(self.columns)} hold no latitudes and longitudes in degrees.")
        points = _on_the_globe(latitudes[is_known], longitudes[is_known])
        (latitude,), (longitude,) = _degrees_of(points.mean(axis=0, keepdims=True))
        west = emptiest_point(longitudes[is_known], 360, -180.0)
        return replace(self, middle=(float(latitude), float(longitude)), west=west, unit=block_unit(points, scaling, 2))

    def encode(self, values: Values) -> np.ndarray:
        """East, north and up from the middle, where a blank goes."""
        points = _on_the_globe(*self._degrees(values)) @ self._frame.T - [0, 0, _EARTH_RADIUS]
        return np.nan_to_num(points) / self.unit

    def names(self) -> list[str]:
        return [f"{self.columns[-1]} (east)", f"{self.columns[0]} (north)", f"{self.name} (curvature)"]

    def blanks(self, values: Values) -> dict[str, np.ndarray]:
        return {self.columns[0]: np.isnan(self._degrees(values)[0])}

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        if not self.is_whole:
            return []
        latitudes, longitudes = self._degrees(values)
        return [
            _Vicinity(self.name, latitudes, longitudes),
            _Bearings(self._titles[0], latitudes, _Latitudes()),
            _Bearings(self._titles[1], unwrapped(longitudes, self.west, 360), _Longitudes()),
        ]

    def axes(self) -> list[Axis]:
        """A map in degrees, true to scale at the middle latitude."""
        northwards = self.unit / np.radians(_EARTH_RADIUS)  # degrees in a unit of the matrix
        eastwards = northwards / max(0.2, np.cos(np.radians(self.middle[0])))

        def degrees(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return _degrees_of((block * self.unit + [0, 0, _EARTH_RADIUS]) @ self._frame)

        def east(block: np.ndarray) -> np.ndarray:
            return unwrapped(degrees(block)[1], self.west, 360) / eastwards

        def north(block: np.ndarray) -> np.ndarray:
            return degrees(block)[0] / northwards

        return [
            Axis(self._titles[1], east, lambda flat: flat * eastwards, _Longitudes(), eastwards, True),
            Axis(self._titles[0], north, lambda flat: flat * northwards, _Latitudes(), northwards, True),
        ]

    def remarks(self) -> list[str]:
        order = f"the {'longitude' if self.longitude_first else 'latitude'} first and " if self.in_one_cell else ""
        return [f"Read {{}} as a place, with {order}distances in kilometres."]

    @property
    def _titles(self) -> tuple[str, ...]:
        return (f"{self.name} latitude", f"{self.name} longitude") if self.in_one_cell else self.columns

    def _degrees(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        """Both are blank where either is blank or impossible."""
        if self.in_one_cell:
            latitudes, longitudes = block_of(values[self.name], 2).T[:: -1 if self.longitude_first else 1]
        else:
            latitudes, longitudes = (as_numbers(values[name]) for name in self.columns)
        is_possible = (np.abs(latitudes) <= 90) & (np.abs(longitudes) <= 360)
        return np.where(is_possible, latitudes, np.nan), np.where(is_possible, longitudes, np.nan)

    def _is_in_degrees(self, values: Values) -> bool:
        filled = np.all([values[name].notna() for name in self.columns], axis=0).sum()
        return bool(filled and (~np.isnan(self._degrees(values)[0])).sum() >= 0.9 * filled)

    @cached_property
    def _frame(self) -> np.ndarray:
        """The directions east, north and up, at the middle."""
        latitude, longitude = self.middle
        up = _on_the_globe(np.array([latitude]), np.array([longitude]))[0] / _EARTH_RADIUS
        east = np.array([-np.sin(np.radians(longitude)), np.cos(np.radians(longitude)), 0])
        return np.array([east, np.cross(up, east), up])


def _pairs(names: list[str]) -> list[tuple[str, str]]:
    """Latitudes with the longitudes whose names are otherwise the same: pickup_lat and pickup_lon."""
    named = [name for name in names if "l" in name.lower() or "breit" in name.lower()]
    latitudes, longitudes = (
        {pattern.sub("", words_of(name)): name for name in named if pattern.search(words_of(name))}
        for pattern in (LATITUDE, LONGITUDE)
    )
    return [(name, longitudes[rest]) for rest, name in latitudes.items() if rest in longitudes]


def _on_the_globe(latitudes: np.ndarray, longitudes: np.ndarray) -> np.ndarray:
    up, around = np.radians(latitudes), np.radians(longitudes)
    return _EARTH_RADIUS * np.column_stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])


def _degrees_of(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y, z = points.T
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


class _Latitudes(Notation):
    adjectives = ("south", "north")
    comparisons = ("south of", "north of")

    def show(self, number: float) -> str:
        degrees = (self.rounded(number) + 180) % 360 - 180
        return f"{abs(degrees):.6g}°{self.adjectives[degrees >= 0][0].upper()}"

    def rounded(self, number: float) -> float:
        return round(float(number), 2)

    def ticks(self, low: float, high: float) -> Ticks:
        return self._ticks_at((0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 45), low, high)


class _Longitudes(_Latitudes):
    adjectives = ("west", "east")
    comparisons = ("west of", "east of")


class _Bearings(Amounts):
    def trait(self, lead: float, group: np.ndarray, numbers: np.ndarray) -> Trait:
        """ "Further north", or "pickup further north" where the name says more than latitude."""
        stem, bearing = _stem(self.name), self.notation.adjectives[lead > 0]
        phrase, brief = f"{stem} further {bearing}".strip(), f"{stem} {bearing}".strip()
        return super().trait(lead * _BEARING_SHARE, group, numbers)._replace(phrase=phrase, brief=brief)


@dataclass(frozen=True, eq=False)
class _Vicinity(Aspect):
    """Where a cluster's middle is, and how far its rows are from there."""

    latitudes: np.ndarray
    longitudes: np.ndarray

    def traits(self, labels: np.ndarray) -> Traits:
        is_known = ~np.isnan(self.latitudes)
        points, labels = _on_the_globe(self.latitudes[is_known], self.longitudes[is_known]), labels[is_known]
        digits = int(np.clip(np.ceil(np.log10(2000 / max(1e-3, np.sqrt(points.var(axis=0).sum())))) - 1, 0, 3))
        traits = {}
        for cluster in np.unique(labels[labels >= 0]).tolist():
            is_own = labels == cluster
            latitude, longitude = _degrees_of(points[is_own].mean(axis=0, keepdims=True))
            distances = _kilometres(points, _on_the_globe(latitude, longitude)[0])
            where = f"{_Latitudes().show(latitude[0].round(digits))} {_Longitudes().show(longitude[0].round(digits))}"
            stem, lead = _stem(self.name.partition(" and ")[0]), -rank_leads(distances, np.where(is_own, 0, -1))[0]
            radius = float(f"{np.quantile(distances[is_own], _NEAR):.2g}")
            inside, overall = (share(float(np.mean(each <= radius))) for each in (distances[is_own], distances))
            phrase, brief = f"{stem} within {figure(radius)} km of {where}".strip(), f"{stem} near {where}".strip()
            traits[cluster] = Trait(self.name, max(0.0, float(lead)), phrase, inside, overall, brief=brief, cell=where)
        return {self.name: traits}

    def conditions(self) -> Iterator[Condition]:
        yield from ()  # the bearings have them

    def distribution(self, labels: np.ndarray, clusters: list[int]) -> Boxes | Shares | Lines:
        """Of the distance to the cluster's own middle."""
        points, distances = _on_the_globe(self.latitudes, self.longitudes), np.full(len(labels), np.nan)
        for cluster in clusters:
            is_own = (labels == cluster) & ~np.isnan(self.latitudes)
            distances[is_own] = _kilometres(points[is_own], points[is_own].sum(axis=0))
        return Amounts(self.name, distances, Notation("km")).distribution(labels, clusters)


def _kilometres(points: np.ndarray, towards: np.ndarray) -> np.ndarray:
    """Along the surface, to the place in that direction from the Earth's centre."""
    return _EARTH_RADIUS * np.arctan2(np.linalg.norm(np.cross(points, towards), axis=1), points @ towards)


def _stem(name: str) -> str:
    return LONGITUDE.sub("", LATITUDE.sub("", words_of(name))).strip()
