"""Settings, declared once. Sliders, command-line options, checks and presets all come from here."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from covey.errors import CoveyError

_LARGEST = 1e150  # its square is still finite


@dataclass(frozen=True)
class Parameter:
    default: Any  # its type is the parameter's: bool, int, float, str (one option) or tuple (several)
    label: str
    help: str
    low: float = 0
    high: float = 1  # the slider's end
    step: float = 1
    open_ended: bool = False  # the library and the command line may go past `high`
    counts_rows: bool = False  # the slider ends at the table's rows
    share_of_rows: float = 1  # or at this share of them
    options: dict[str, str] = field(default_factory=dict)  # values with their titles
    or_number: bool = False  # a number in the range may stand in for an option
    or_array: bool = False  # in the library, an array may; the method checks it
    zero: str = ""  # the title of 0, where it means "choose for me"
    is_distance: bool = False  # the slider's range comes from the table
    published: Any = None  # the paper's value, where Covey's default departs from it or a user might
    costly: bool = True  # changing it repeats the method's costly stage
    rare: bool = False  # shown under "More"
    has_control: bool = True  # False where only a button sets it, with a value that the fitted model offers

    def check(self, name: str, value: Any, as_slider: bool = False) -> None:
        """`as_slider` allows no more than the dashboard does."""
        if isinstance(self.default, bool):
            if not isinstance(value, bool | np.bool_):
                raise CoveyError(f"{name} must be True or False, not {value!r}.")
            return
        if self.options and not (self.or_number and isinstance(value, Real)):
            several = isinstance(self.default, tuple)
            chosen = (value if isinstance(value, list | tuple) else [None]) if several else [value]
            if not all(isinstance(each, str) and each in self.options for each in chosen):
                raise CoveyError(f"{name} must be from {', '.join(self.options)}, not {value!r}.")
            return
        whole = isinstance(self.default, int)
        is_open = self.is_distance or (self.open_ended and not as_slider)
        high = _LARGEST if is_open else self.high
        is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        if not is_number or not self.low <= value <= high:
            bounds = f"of at least {self.low:g}" if is_open else f"from {self.low:,.10g} to {self.high:,.10g}"
            raise CoveyError(f"{name} must be a {'whole ' if whole else ''}number {bounds}, not {value!r}.")


def parameter(default: Any, label: str, help: str, **details: Any) -> Any:
    """A field of a dataclass that users can set."""
    return field(default=default, metadata={"parameter": Parameter(default, label, help, **details)})


def parameters_of(estimator: Any) -> dict[str, Parameter]:
    return {each.name: each.metadata["parameter"] for each in fields(estimator) if each.metadata}


def published_settings(estimator: Any) -> dict[str, Any]:
    return {name: each.published for name, each in parameters_of(estimator).items() if each.published is not None}


def check_sliders(owner: Any) -> None:
    for name, declared in parameters_of(owner).items():
        declared.check(name, getattr(owner, name), as_slider=True)
