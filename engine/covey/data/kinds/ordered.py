"""Levels with an order. They count as 1, 2, 3 and so on, just as their codes would."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from covey.data.aspects import Amounts, Aspect, Levels, Shares, Trait
from covey.data.cells.values import WORDS, type_of
from covey.data.cells.words import level_keys
from covey.data.kinds.base import Kind, Values
from covey.data.kinds.category import levels_of, places_among, unseen_among
from covey.data.kinds.number import Quantity
from covey.data.kinds.scales import NO_ANSWER, order_of
from covey.data.notation import Notation, Ticks
from covey.wording import spoken

_MOST_LEVELS = 20


@dataclass(frozen=True)
class Ordered(Quantity):
    key = "ordered"
    title = "Ordered levels"
    reason = "Its levels run from low to high"
    reads = (*WORDS, "number", "boolean")

    levels: tuple[str, ...] = ()  # lowest first; any other counts as blank
    is_guessed: bool = False

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        if type_of(values) not in WORDS:
            return None
        if type_of(values) == "category" and values.cat.ordered:
            return cls((name,), levels=tuple(map(str, values.cat.categories)))
        if values.iloc[:200].nunique() > 2 * _MOST_LEVELS:
            return None
        levels = _in_order(list(map(str, values.dropna().unique())))
        return cls((name,), levels=levels, is_guessed=True) if levels else None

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
        return np.where(places < 0, np.nan, places + 1.0)

    def notation(self, unit: str = "") -> Notation:
        return _LevelNotation(levels=self.levels)

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        return [_Answers(self.name, self.numbers(values), self.notation(), self.levels)]

    def order(self, column: str) -> tuple[str, ...]:
        return self.levels

    def remarks(self) -> list[str]:
        ends = [level[:40].replace("{", "{{").replace("}", "}}") for level in self.levels[:1] + self.levels[-1:]]
        return [f"Ordered {{}} from “{ends[0]}” to “{ends[1]}”.", *super().remarks()] if ends else []

    def unseen(self, values: Values) -> dict[str, int]:
        others = unseen_among(self.levels, values[self.name])
        return {level: count for level, count in others.items() if not NO_ANSWER.fullmatch(_key(level))}


def _key(level: str) -> str:
    return level.lower().replace("’", "'").replace("_", " ")


def _in_order(spellings: list[str]) -> tuple[str, ...]:
    """Empty unless they lie on a known scale. An answer like "Don't know" is no level."""
    if len(spellings) > 2 * _MOST_LEVELS:
        return ()
    by_key = dict(zip(map(_key, level_keys(pd.Series(spellings, dtype=str))), spellings, strict=True))
    answers = [key for key in by_key if not NO_ANSWER.fullmatch(key)]
    is_initials = len(answers) < 3 and all(len(key) == 1 for key in answers)  # S and M may be single and married
    order = None if is_initials or len(answers) > _MOST_LEVELS else order_of(answers)
    return tuple(by_key[key] for key in order or ())


def _in_natural_order(values: pd.Series) -> tuple[str, ...]:
    """Grade 2 comes before grade 10."""
    levels = [level for level in levels_of(values)[1] if level]
    if type_of(values) in WORDS:
        levels.sort(key=lambda level: re.sub(r"\d+", lambda digits: digits[0].zfill(20), level.lower()))
    return tuple(levels)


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

    def typical(self, group: np.ndarray, numbers: np.ndarray) -> str:
        """The level nearest to the mean, and the mean itself, which shows smaller differences."""
        level = self.notation.show(group.mean())
        return super().typical(group, numbers) if level == f"{group.mean():.0f}" else f"{level} ({group.mean():.1f})"

    def distribution(self, labels: np.ndarray, clusters: list[int]) -> Shares:
        codes = np.nan_to_num(self.numbers - 1, nan=len(self.levels)).astype(int)
        levels = [*self.levels, ""] if np.isnan(self.numbers).any() else list(self.levels)
        return Levels(self.name, codes, levels).distribution(labels, clusters)
