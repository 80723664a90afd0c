"""Questions on one scale, with each respondent's own mean taken away. What is left is what they prefer."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from covey.data.aspects import Aspect
from covey.data.cells.values import are_whole
from covey.data.kinds.base import Kind, Scaling, Values, block_unit
from covey.data.kinds.number import Number
from covey.data.kinds.ordered import Ordered

_FEWEST_QUESTIONS = 3
_HIGHEST = 11


@dataclass(frozen=True)
class Ratings(Kind):
    key = "centred-ratings"
    title = "Centred rating"
    reason = "Counts against the respondent's own mean"
    reads = Ordered.reads

    questions: tuple[Ordered, ...] = ()
    fills: tuple[float, ...] = ()
    unit: float = 1.0

    @property
    def name(self) -> str:
        return f"{self.columns[0]} to {self.columns[-1]}"

    @classmethod
    def among(cls, features: list[Kind], values: Values) -> list[Self]:
        """One for each scale that several features share."""
        questions = [each for each in features if isinstance(each, Ordered)] + _in_numbers(features, values)
        by_scale: dict[tuple[str, ...], list[Ordered]] = {}
        for question in questions:
            by_scale.setdefault(question.levels, []).append(question)
        return [
            cls(tuple(each.name for each in group), tuple(group))
            for levels, group in by_scale.items()
            if len(group) >= _FEWEST_QUESTIONS and len(levels) > 2
        ]

    def fit(self, values: Values, scaling: Scaling) -> Self:
        centred = self._centred(values)
        fills = np.nansum(centred, axis=0) / (~np.isnan(centred)).sum(axis=0).clip(1)
        filled = np.where(np.isnan(centred), fills, centred)
        return replace(self, fills=tuple(fills.tolist()), unit=block_unit(filled, scaling, len(self.columns)))

    def encode(self, values: Values) -> np.ndarray:
        centred = self._centred(values)
        return np.where(np.isnan(centred), self.fills, centred) / self.unit

    def blanks(self, values: Values) -> dict[str, np.ndarray]:
        return {each.name: np.isnan(each.numbers(values)) for each in self.questions}

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        return [aspect for each in self.questions for aspect in each.aspects(values, unit)]

    def order(self, column: str) -> tuple[str, ...]:
        return self.questions[self.columns.index(column)].levels

    def remarks(self) -> list[str]:
        return ["Took each respondent's own mean from {}."]

    def unseen(self, values: Values) -> dict[str, int]:
        return sum((Counter(each.unseen(values)) for each in self.questions), Counter())

    def _centred(self, values: Values) -> np.ndarray:
        codes = np.column_stack([each.numbers(values) for each in self.questions])
        return codes - np.nansum(codes, axis=1, keepdims=True) / (~np.isnan(codes)).sum(axis=1, keepdims=True).clip(1)


def _in_numbers(features: list[Kind], values: Values) -> list[Ordered]:
    """Whole numbers on the commonest short scale. A question may lack one of its ends."""
    ranges = {}
    for each in features:
        if isinstance(each, Number) and are_whole(each.numbers(values)):
            numbers = each.numbers(values)
            low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
            if -_HIGHEST <= low < high - 1 < _HIGHEST:
                ranges[each.name] = int(low), int(high)
    if not ranges:
        return []
    (low, high), _ = Counter(ranges.values()).most_common(1)[0]
    levels = tuple(map(str, range(low, high + 1)))
    return [
        Ordered((name,), levels=levels)
        for name, (own_low, own_high) in ranges.items()
        if low <= own_low and own_high <= high and own_high - own_low >= high - low - 1
    ]
