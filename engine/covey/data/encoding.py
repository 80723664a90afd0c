"""How one column becomes columns of the matrix. An encoding is plain data."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from covey.data.cells.column import kind_of, level_keys
from covey.errors import CoveyError

_MOST_INDICATORS = 24
_SKEWED = 1.0
_FAR_SHARE = 500  # up to one row in this many can be an outlier at each end
_SECONDS_PER_DAY = 86_400
FLAG_STEP = np.sqrt(2)  # as far as two categories are apart, and as two standardised values are on average


def as_numbers(values: pd.Series) -> np.ndarray:
    """Numbers, booleans or dates (in days) as floats. What is not finite is blank."""
    if kind_of(values) == "date":
        return (values.dt.as_unit("s") - pd.Timestamp(0).as_unit("s")).dt.total_seconds().to_numpy() / _SECONDS_PER_DAY
    numbers = values.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(np.isinf(numbers), np.nan, numbers) if np.isinf(numbers).any() else numbers


class NumberEncoding(NamedTuple):
    """Fill, cap, take the logarithm if `log_unit` is set, then shift and divide."""

    name: str
    kind: str
    fill: float
    low: float = -np.inf
    high: float = np.inf
    log_from: float = 0.0
    log_unit: float = 0.0
    centre: float = 0.0
    unit: float = 1.0

    def names(self) -> list[str]:
        return [self.name]

    def bend(self, numbers: np.ndarray) -> np.ndarray:
        numbers = np.clip(numbers, self.low, self.high)
        numbers[np.isnan(numbers)] = self.fill
        if self.log_unit:
            above = (numbers - self.log_from) / self.log_unit
            return np.sign(above) * np.log1p(np.abs(above))
        return numbers

    def decode(self, prepared: np.ndarray) -> np.ndarray:
        """Back to the column's own units."""
        numbers = prepared * self.unit + self.centre
        return (
            np.sign(numbers) * np.expm1(np.abs(numbers)) * self.log_unit + self.log_from if self.log_unit else numbers
        )

    def encode(self, values: pd.Series) -> np.ndarray:
        is_other = kind_of(values) in ("category", "text") or (kind_of(values) == "date") != (self.kind == "date")
        if is_other and values.notna().any():
            raise CoveyError(
                f"“{self.name}” should hold {self.kind}s, but holds values like “{values.dropna().iloc[0]}”."
            )
        numbers = self.bend(np.full(len(values), np.nan) if is_other else as_numbers(values))
        numbers -= self.centre
        numbers /= self.unit
        return numbers[:, None]


class LevelEncoding(NamedTuple):
    """Any two levels lie the same distance apart, so a category weighs as one column however many it has."""

    name: str
    levels: list[str]  # "" is the blank
    weight: float = 1.0
    kind: str = "category"

    def names(self) -> list[str]:
        if len(self.levels) > _MOST_INDICATORS:
            return [f"{self.name} (code {number + 1})" for number in range(_MOST_INDICATORS)]
        return [f"{self.name} = {level or '(blank)'}" for level in self.levels[len(self.levels) == 2 :]]

    def encode(self, values: pd.Series) -> np.ndarray:
        count = len(self.levels)
        if count > _MOST_INDICATORS:
            # A column per level would not fit in memory. Random corners of a cube are nearly as far apart.
            corners = np.random.default_rng(0).integers(2, size=(count, _MOST_INDICATORS))
            points = (2 * corners - 1) / np.sqrt(_MOST_INDICATORS)
        else:
            points = np.array([[0.0], [FLAG_STEP]]) if count == 2 else np.eye(count)
        points = np.vstack([points, points.mean(axis=0)]) * self.weight  # an unseen level favours none
        codes, spellings = levels_of(values)
        return points[self._places(spellings)[codes]]

    def unseen(self, values: pd.Series) -> list[str]:
        spellings = levels_of(values)[1]
        return [each for each, place in zip(spellings, self._places(spellings), strict=True) if each and place < 0]

    def _places(self, spellings: list[str]) -> np.ndarray:
        places = {key: place for place, key in enumerate(level_keys(pd.Series(self.levels, dtype=str)))}
        return np.array([places.get(key, -1) for key in level_keys(pd.Series(spellings, dtype=str))])


def levels_of(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    codes, found = pd.factorize(values, sort=True)
    levels = [f"{level:g}" if isinstance(level, float) else str(level) for level in found]
    return (np.where(codes < 0, len(levels), codes), [*levels, ""]) if (codes < 0).any() else (codes, levels)


def capped(name: str, kind: str, numbers: np.ndarray) -> NumberEncoding:
    """Fill with the median, and stop a far outlier one whole range past the rest, so it cannot flatten them."""
    known = numbers[~np.isnan(numbers)]
    if not len(known):
        return NumberEncoding(name, kind, 0.0)
    far = min(max(1, len(known) // _FAR_SHARE), (len(known) - 1) // 2) if len(known) >= 10 else 0
    known.sort()
    low, high, middle = known[far], known[-1 - far], (known[len(known) // 2] + known[(len(known) - 1) // 2]) / 2
    if low == high:
        return NumberEncoding(name, kind, float(middle))
    return NumberEncoding(name, kind, float(middle), float(2 * low - high), float(2 * high - low))


def logged_if_skewed(encoding: NumberEncoding, numbers: np.ndarray) -> NumberEncoding:
    """The logarithm is taken from the column's own start and in its own units, so neither changes the result."""
    values = encoding.bend(numbers)
    start, spread = values.min(), values.std()
    if encoding.kind != "number" or not spread or (((values - values.mean()) / spread) ** 3).mean() < _SKEWED:
        return encoding
    if np.mean(((values - values.mean()) / spread).clip(-3, 3) ** 3) < _SKEWED / 2:
        return encoding  # a few outliers, not a long tail
    unit = np.quantile(values[values > start], 0.25) - start
    return encoding._replace(log_from=float(start), log_unit=float(unit))
