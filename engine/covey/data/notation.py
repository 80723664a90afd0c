"""How a column's numbers are written on cards, in rules and along an axis."""

from dataclasses import dataclass, field

import numpy as np

from covey.wording import figure

type Ticks = tuple[list[float], list[str]]


@dataclass(frozen=True)
class Notation:
    """That of plain numbers. A kind with words of its own extends it."""

    unit: str = ""
    is_year: bool = field(default=False, kw_only=True)  # so it is written with no comma

    adjectives = ("low", "high")
    comparisons = ("<", "≥")
    axis_type = "linear"  # plotly's
    axis_factor = 1.0  # from the numbers to that axis

    def show(self, number: float) -> str:
        if self.unit == "%":
            return f"{figure(100 * number)}%"
        text = f"{number:.0f}" if self.is_year else figure(number)
        is_currency = bool(self.unit) and not self.unit[-1].isalnum() and self.unit != "°"
        return self.unit + text if is_currency else f"{text} {self.unit}".strip()

    def rounded(self, number: float) -> float:
        """To what `show` prints, so that a rule scores as it reads."""
        return round(number) if abs(number) >= 100 else float(figure(number))

    def ticks(self, low: float, high: float) -> Ticks | None:
        """None leaves them to the chart."""
        return None

    def _ticks_at(self, steps: tuple[float, ...], low: float, high: float) -> Ticks:
        """At the finest of `steps` that gives a readable number of them."""
        step = next((each for each in steps if (high - low) / each <= 10), None) or (high - low) / 8
        places = (np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step).tolist()
        return places, [self.show(place) for place in places]


def unwrapped(angles: np.ndarray, start: float, period: float) -> np.ndarray:
    """Points of a circle on a line that begins at `start`."""
    return (angles - start) % period + start


def emptiest_point(angles: np.ndarray, period: float, usual: float) -> float:
    """Where to cut a circle so as to part the fewest rows. The `usual` place is kept if few rows are near it."""
    bins = 72
    counts = np.bincount(((angles - usual) % period / period * bins).astype(int) % bins, minlength=bins)
    around = counts + np.roll(counts, 1)  # on both sides of each boundary
    if around[0] <= around.min() * 1.5:
        return usual
    width = np.sum([np.roll(around, shift) / (1 + abs(shift)) for shift in range(-8, 9)], axis=0)
    return usual + float(np.lexsort((width, around))[0]) / bins * period - period
