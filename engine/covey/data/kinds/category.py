"""Levels with no order."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from covey.data.aspects import Aspect, Levels
from covey.data.cells.values import TYPES, WORDS, type_of
from covey.data.cells.words import BOOLEANS, level_keys
from covey.data.kinds.base import FLAG_STEP, Kind, Scaling, Values

_MOST_INDICATORS = 24
_MOST_DESCRIBED = 200
_MEANT_BLANKS = 0.2  # of the rows


@dataclass(frozen=True)
class Category(Kind):
    """Any two levels lie the same distance apart, so a category weighs as one column however many it has."""

    key = "category"
    title = "Category"
    reason = "Its values repeat, as categories do"
    reads = ("category", *(each for each in TYPES if each != "vector"))

    levels: tuple[str, ...] = ("",)  # "" is the blank

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        return cls((name,)) if type_of(values) in WORDS else None

    def fit(self, values: Values, scaling: Scaling) -> Self:
        """A common blank means something, as a box left empty does. A rare one is an accident."""
        codes, levels = levels_of(values[self.name])
        if len(levels) > 2 and not levels[-1] and np.mean(codes == len(levels) - 1) < _MEANT_BLANKS:
            levels.pop()
        return replace(self, levels=tuple(levels))

    def stand_ins(self, values: Values) -> np.ndarray | None:
        return None if "" in self.levels else super().stand_ins(values)

    def encode(self, values: Values) -> np.ndarray:
        return self._points[places_among(self.levels, values[self.name])]

    def names(self) -> list[str]:
        if len(self.levels) > _MOST_INDICATORS:
            return [f"{self.name} (code {number + 1})" for number in range(_MOST_INDICATORS)]
        return [f"{self.name} = {level or '(blank)'}" for level in self.levels[len(self.levels) == 2 :]]

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        codes, levels = levels_of(values[self.name])
        is_fitted = self.levels != Category.levels
        return [Levels(self.name, codes, levels)] if is_fitted or len(levels) <= _MOST_DESCRIBED else []

    def unseen(self, values: Values) -> dict[str, int]:
        return unseen_among(self.levels, values[self.name])

    @cached_property
    def _points(self) -> np.ndarray:
        """One for each level, and last the point of an unseen level, which favours none."""
        count = len(self.levels)
        if count > _MOST_INDICATORS:
            # A column per level would not fit in memory. Random corners of a cube are nearly as far apart.
            corners = np.random.default_rng(0).integers(2, size=(count, _MOST_INDICATORS))
            points = (2 * corners - 1) / np.sqrt(_MOST_INDICATORS)
        else:
            points = np.array([[0.0], [FLAG_STEP]]) if count == 2 else np.eye(count)
        return np.vstack([points, points.mean(axis=0)])


def level_text(level: object) -> str:
    """3 and 3.0 are one level."""
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def levels_of(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's code, and the levels. The last is "" if any row is blank."""
    codes, found = pd.factorize(values, sort=True)
    levels = list(map(level_text, found))
    return (np.where(codes < 0, len(levels), codes), [*levels, ""]) if (codes < 0).any() else (codes, levels)


def places_among(levels: tuple[str, ...], values: pd.Series) -> np.ndarray:
    """Each row's place among the levels, however it is spelled, or -1."""
    codes, spellings = levels_of(values)
    places = {level: place for place, level in enumerate(levels)}
    if places.keys() >= set(spellings):
        return np.array([places[each] for each in spellings], int)[codes]
    places = {key: place for place, key in enumerate(level_keys(pd.Series(levels, dtype=str)))}
    if type_of(values) == "boolean":  # a few rows of yes, no and maybe can look like that
        places = {str(BOOLEANS[key]).lower(): place for key, place in places.items() if key in BOOLEANS} | places
    return np.array([places.get(key, -1) for key in level_keys(pd.Series(spellings, dtype=str))], int)[codes]


def unseen_among(levels: tuple[str, ...], values: pd.Series) -> dict[str, int]:
    counts = values[places_among(levels, values) < 0].value_counts()
    return {str(level): int(count) for level, count in counts[counts > 0].items()}
