"""How a quantity becomes a column of the matrix."""

from dataclasses import dataclass, replace

import numpy as np

from covey.data.kinds.base import FLAG_STEP, Scaling

_SKEWED = 1.0
_LOPSIDED = 3.0  # times as far from the median to the 95th percentile as to the 5th
_LOG_UNITS = (0.25, 0.12, 0.05)  # quantiles; the logarithm is nearly straight below its unit
_JUDGED_VALUES = 20_000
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
    if scaling.log and not is_flag and _has_long_tail(values):
        transform = _logged(transform, numbers)
        values = transform.bend(numbers)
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


def _has_long_tail(values: np.ndarray) -> bool:
    """A few outliers make none. The longest tails hide from the skewness, since they swell the spread too."""
    lowest, middle, highest = np.quantile(values, [0.05, 0.5, 0.95])
    if highest - middle > _LOPSIDED * (middle - lowest) and highest > middle:
        return _skewness(values) >= _SKEWED
    scores = (values - values.mean()) / (values.std() or 1)
    return _skewness(values) >= _SKEWED and np.mean(scores.clip(-3, 3) ** 3) >= _SKEWED / 2


def _logged(transform: Transform, numbers: np.ndarray) -> Transform:
    """From the column's own start and in its own units, so neither changes the result. A longer tail is bent harder."""
    ordered = np.sort(numbers[~np.isnan(numbers)])
    start, end = transform.usual or (ordered[0], ordered[-1])
    above = ordered[ordered > start][:: len(ordered) // _JUDGED_VALUES + 1] - start
    sample = ordered[:: len(ordered) // _JUDGED_VALUES + 1].clip(start, end) - start
    for unit in np.quantile(above, _LOG_UNITS):
        if _skewness(np.log1p(sample / unit)) < _SKEWED / 2:
            break
    # The caps stay one whole range beyond the other rows, now on the logarithm's scale.
    reach = np.log1p((end - start) / unit)
    low, high = start - unit * np.expm1(reach), start + unit * np.expm1(2 * reach)
    return replace(transform, low=float(low), high=float(high), log_from=float(start), log_unit=float(unit))


def _skewness(values: np.ndarray) -> float:
    scores = (values - values.mean()) / (values.std() or 1)
    return float(np.mean(scores * scores * scores))
