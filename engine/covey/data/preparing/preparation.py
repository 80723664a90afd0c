"""What the user chose about the columns."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

import numpy as np

from covey.data.kinds.registry import KINDS
from covey.data.names import by_column
from covey.data.preparing.roles import ROLES
from covey.errors import CoveyError

SCALES = {
    "auto": "Automatic",
    "standard": "Standard",
    "robust": "Robust",
    "minmax": "Min-max",
    "none": "None",
}


@dataclass(frozen=True)
class Preparation:
    """Plain data, with the fields of `Prepare`. The mappings are by column, and hold only what the user chose."""

    scale: str = "auto"
    log: bool | Literal["auto"] = "auto"
    roles: dict[str, str] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)  # levels, lowest first
    missing: dict[str, tuple[float | str, ...]] = field(default_factory=dict)  # codes for "no answer"
    centre_ratings: bool = False

    def changed(self) -> dict[str, Any]:
        """The fields that are not at their defaults."""
        defaults = type(self)()
        return {name: value for name, value in vars(self).items() if value != getattr(defaults, name)}

    def asked_for(self) -> set[str]:
        """The columns that the user has made a choice about, and so wants used as they said."""
        return {*self.roles, *self.kinds, *self.orders, *self.weights}

    def for_columns(self, names: list[str]) -> Self:
        """Checked, and with each pattern or range replaced by its columns."""
        if self.scale not in SCALES or self.log not in ("auto", True, False):
            raise CoveyError(f'scale must be one of {", ".join(SCALES)}, and log "auto", True or False.')
        for noun, chosen, known in (("role", self.roles, ROLES), ("kind", self.kinds, KINDS)):
            if unknown := [each for each in chosen.values() if each not in known]:
                raise CoveyError(f"There is no {noun} {unknown[0]!r}. Choose from {', '.join(known)}.")
        for name, weight in self.weights.items():
            if not 0 <= weight < np.inf:
                raise CoveyError(f"A weight is a number from 0 up, not {name}={weight}.")
        for name, listing in (*self.orders.items(), *self.missing.items()):
            if not isinstance(listing, list | tuple):
                raise CoveyError(f"The levels or codes of “{name}” must be a list, not {listing!r}.")
        return self._with_each_mapping(lambda chosen: by_column(chosen, names))

    def only(self, names: list[str]) -> Self:
        """Without the choices about any other columns."""
        return self._with_each_mapping(lambda chosen: {name: chosen[name] for name in names if name in chosen})

    def _with_each_mapping(self, change: Callable[[dict[str, Any]], Any]) -> Self:
        parts = [each.name for each in fields(self) if each.default_factory is dict]
        return replace(self, **{part: change(getattr(self, part)) for part in parts})


def typed_levels(text: str) -> tuple[str, ...]:
    """From a list that a user typed, with commas. An item that holds one goes in quotation marks."""
    items = next(csv.reader([" ".join(text.split())], skipinitialspace=True), [])
    return tuple(item.strip() for item in items if item.strip())


def typed_codes(text: str) -> tuple[str, ...]:
    return () if text.strip().lower() == "none" else typed_levels(text)
