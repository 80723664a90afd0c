"""How a quantity becomes a column of the matrix."""

from dataclasses import dataclass, replace

import numpy as np

from covey.data.kinds.base import FLAG_STEP, Scaling

_SKEWED = 1.0
_FAR_SHARE = 500  # up to one row in this many can be an outlier at each end
_QUARTILES_PER_DEVIATION = 1.349


@dataclass(frozen=True)
class Transform:
    """Fill, cap, take the logarithm if `log_unit` is set, then shift and divide."""

    fill: float = 0.0
    low: float = -np.inf
    high: float = np.inf
    log_from: float = 0.0
    log_unit: float = 0.0
    centre: float = 0.0
    unit: float = 1.0
    usual: tuple[float, float] | None = None  # the range of all but the outliers

    def bend(self, numbers: np.ndarray) -> np.ndarray:
        numbers = np.clip(numbers, self.low, self.high)
        numbers[np.isnan(numbers)] = self.fill
        if self.log_unit:
            above = (numbers - self.log_from) / self.log_unit
            return np.sign(above) * np.log1p(np.abs(above))
        return numbers

    def encode(self, numbers: np.ndarray) -> np.ndarray:
        numbers = self.bend(numbers)
        numbers -= self.centre
        numbers /= self.unit
        return numbers

    def decode(self, prepared: np.ndarray) -> np.ndarray:
        """Back to the column's own units."""
        numbers = prepared * self.unit + self.centre
        if self.log_unit:
            return np.sign(numbers) * np.expm1(np.abs(numbers)) * self.log_unit + self.log_from
        return numbers

    def pulled_in(self, numbers: np.ndarray) -> int:
        return int(np.count_nonzero((numbers < self.low) | (numbers > self.high)))

    def shift(self, numbers: np.ndarray) -> tuple[float, float] | None:
        known = numbers[~np.isnan(numbers)]
        if not self.usual or not len(known) or np.mean((known < self.usual[0]) | (known > self.usual[1])) <= 0.5:
            return None
        return float(np.median(known)), self.fill


def transform_for(numbers: np.ndarray, scaling: Scaling) -> Transform:
    transform = capped(numbers)
    values = transform.bend(numbers)
    is_flag = _is_flag(values)
    if scaling.log and not is_flag:
        transform = _logged_if_skewed(transform, values)
        values = transform.bend(numbers) if transform.log_unit else values
    if scaling.scale == "none":
        centre, unit = 0.0, 1.0
    elif scaling.scale == "minmax":
        centre, unit = values.min(), np.ptp(values)
    elif is_flag:  # standardising would put the few rows with a rare flag far from all others
        centre, unit = values.min(), np.ptp(values) / FLAG_STEP
    elif scaling.scale == "robust":
        lower, centre, upper = np.quantile(values, [0.25, 0.5, 0.75])
        unit = (upper - lower) / _QUARTILES_PER_DEVIATION or values.std()
    else:
        centre, unit = values.mean(), values.std()
    if not scaling.caps:
        transform = replace(transform, low=-np.inf, high=np.inf)
    return replace(transform, centre=float(centre), unit=float(unit or 1))


def capped(numbers: np.ndarray) -> Transform:
    """Fill with the median, and stop a far outlier one whole range past the rest, so it cannot flatten them."""
    known = numbers[~np.isnan(numbers)]
    if not len(known):
        return Transform()
    far = min(max(1, len(known) // _FAR_SHARE), (len(known) - 1) // 2) if len(known) >= 10 else 0
    known.sort()
    low, high = float(known[far]), float(known[-1 - far])
    middle = float(known[len(known) // 2] + known[(len(known) - 1) // 2]) / 2
    if low == high:
        return Transform(middle)
    return Transform(middle, 2 * low - high, 2 * high - low, usual=(low, high))


def _is_flag(values: np.ndarray) -> bool:
    return bool(((values == values.min()) | (values == values.max())).all())


def _logged_if_skewed(transform: Transform, values: np.ndarray) -> Transform:
    """The logarithm is taken from the column's own start and in its own units, so neither changes the result."""
    start, spread = values.min(), values.std()
    if not spread:
        return transform
    scores = (values - values.mean()) / spread
    if np.mean(scores * scores * scores) < _SKEWED or np.mean(scores.clip(-3, 3) ** 3) < _SKEWED / 2:
        return transform  # even, or a few outliers
    unit = np.quantile(values[values > start], 0.25) - start
    return replace(transform, log_from=float(start), log_unit=float(unit))
