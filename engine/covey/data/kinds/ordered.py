"""Levels with an order. They count as 1, 2, 3 and so on, just as their codes would."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from covey.data.aspects import Amounts, Aspect, Shares, Trait
from covey.data.cells.answers import is_no_answer
from covey.data.cells.values import WORDS, type_of
from covey.data.cells.words import level_keys
from covey.data.kinds.base import Kind, Values
from covey.data.kinds.category import levels_of, places_among, unseen_among
from covey.data.kinds.number import Quantity
from covey.data.kinds.scales import order_of
from covey.data.notation import Notation, Ticks
from covey.wording import spoken

_MOST_LEVELS = 20
_RARE = 0.02  # of the answers


@dataclass(frozen=True)
class Ordered(Quantity):
    key = "ordered"
    title = "Ordered levels"
    reason = "Its levels run from low to high"
    reads = (*WORDS, "number", "boolean")

    levels: tuple[str, ...] = ()  # lowest first; any other counts as blank, unless it is on their scale
    is_guessed: bool = False
    stray: str = ""  # a rare answer that is not on the scale, such as a typo

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        if type_of(values) not in WORDS:
            return None
        if type_of(values) == "category" and values.cat.ordered:
            return cls((name,), levels=_answers(map(str, values.cat.categories)))
        if values.iloc[:200].nunique() > 2 * _MOST_LEVELS:
            return None
        spellings = list(map(str, values.dropna().unique()))
        if levels := _in_order(spellings):
            return cls((name,), levels=levels, is_guessed=True)
        if not 3 < len(spellings) <= _MOST_LEVELS:
            return None
        counts = values.value_counts(ascending=True)
        rare = counts.index[counts.between(1, max(1, _RARE * counts.sum()))]
        for stray in map(str, rare[:3]):  # a true level may be as rare
            levels = _in_order([each for each in spellings if each != stray])
            if len(levels) >= 3 and counts.sum() >= _MOST_LEVELS:
                return cls((name,), levels=levels, is_guessed=True, stray=stray)
        return None

    @classmethod
    def gather(cls, features: list[Kind], values: Values) -> Iterator[Self]:
        """Questions on one scale share its steps, though one of them may never have had some answer."""
        guessed = [each for each in features if isinstance(each, cls) and each.is_guessed]
        scales = sorted({each.levels for each in guessed}, key=lambda levels: (-len(levels), levels))
        keys = {levels: set(map(str.lower, levels)) for levels in scales}
        for each in guessed:
            fullest = next(levels for levels in scales if keys[each.levels] <= keys[levels])
            yield replace(each, levels=fullest)

    @classmethod
    def chosen(cls, names: list[str], values: Values) -> list[Self]:
        return [
            cls.recognise(name, values[name]) or cls((name,), levels=_in_natural_order(values[name])) for name in names
        ]

    def numbers(self, values: Values) -> np.ndarray:
        places = places_among(self.levels, values[self.name])
        numbers = np.where(places < 0, np.nan, places + 1.0)
        if self.is_guessed and (places < 0).any():
            codes, others = levels_of(values[self.name][places < 0])
            numbers[places < 0] = np.array([_place_on_scale(level, self.levels) for level in others])[codes]
        return numbers

    def notation(self, unit: str = "") -> Notation:
        return _LevelNotation(levels=self.levels)

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        return [_Answers(self.name, self.numbers(values), self.notation(), self.levels)]

    def order(self, column: str) -> tuple[str, ...]:
        return self.levels

    def remarks(self) -> list[str]:
        if not self.levels:
            return []
        low, high, stray = (
            each[:40].replace("{", "{{").replace("}", "}}") for each in (self.levels[0], self.levels[-1], self.stray)
        )
        strays = [f"The rare answer “{stray}” is not on the scale of {{}}, so it counts as blank."] if stray else []
        return [f"Ordered {{}} from “{low}” to “{high}”.", *strays, *super().remarks()]

    def unseen(self, values: Values) -> dict[str, int]:
        others = unseen_among(self.levels, values[self.name])
        return {level: count for level, count in others.items() if not is_no_answer(level)}


def _key(level: str) -> str:
    return level.lower().replace("’", "'").replace("_", " ")


def _answers(levels: Iterable[str]) -> tuple[str, ...]:
    return tuple(level for level in levels if not is_no_answer(level))


@lru_cache(4096)
def _place_on_scale(level: str, levels: tuple[str, ...]) -> float:
    """For a level that the fitted rows lacked: a step beyond an end, or halfway between two others."""
    order = _in_order([*levels, level]) if level else ()
    if tuple(each for each in order if each != level) != levels or level not in order:
        return np.nan
    place = order.index(level)
    return 0.0 if place == 0 else place + 1.0 if place == len(levels) else place + 0.5


def _in_order(spellings: list[str]) -> tuple[str, ...]:
    """Empty unless they lie on a known scale. An answer like "Don't know" is no level."""
    if len(spellings) > 2 * _MOST_LEVELS:
        return ()
    by_key = dict(zip(map(_key, level_keys(pd.Series(spellings, dtype=str))), spellings, strict=True))
    answers = _answers(by_key)
    is_initials = len(answers) < 3 and all(len(key) == 1 for key in answers)  # S and M may be single and married
    order = None if is_initials or len(answers) > _MOST_LEVELS else order_of(answers)
    return tuple(by_key[key] for key in order or ())


def _in_natural_order(values: pd.Series) -> tuple[str, ...]:
    """Grade 2 comes before grade 10."""
    levels = [level for level in levels_of(values)[1] if level]
    if type_of(values) in WORDS:
        levels.sort(key=lambda level: re.sub(r"\d+", lambda digits: digits[0].zfill(20), level.lower()))
    return _answers(levels)


@dataclass(frozen=True)
class _LevelNotation(Notation):
    levels: tuple[str, ...] = ()

    def show(self, number: float) -> str:
        return self.levels[int(np.clip(round(number), 1, len(self.levels))) - 1]

    def ticks(self, low: float, high: float) -> Ticks:
        return list(range(1, len(self.levels) + 1)), list(self.levels)


@dataclass(frozen=True, eq=False)
class _Answers(Amounts):
    levels: tuple[str, ...]

    def trait(self, lead: float, group: np.ndarray, numbers: np.ndarray) -> Trait:
        trait, own = super().trait(lead, group, numbers), self.notation.show(group.mean())
        if own == self.notation.show(numbers.mean()) or own.isdecimal():
            return trait
        return trait._replace(brief=f"{spoken(self.name)}: {own}")

    def in_the_middle(self, trait: Trait) -> Trait:
        return super().in_the_middle(trait)._replace(brief=trait.brief if ": " in trait.brief else "")

    def typical(self, group: np.ndarray, numbers: np.ndarray) -> str:
        """The level nearest to the mean, and the mean itself, which shows smaller differences."""
        level = self.notation.show(group.mean())
        if level == f"{group.mean():.0f}":
            return super().typical(group, numbers)
        return f"{level} (mean {group.mean():.1f})"

    def distribution(self, labels: np.ndarray, clusters: list[int]) -> Shares:
        return self._on_a_scale(list(self.levels), np.nan_to_num(self.numbers - 1).astype(int), labels, clusters)
