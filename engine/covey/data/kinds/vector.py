"""A list of numbers in each cell, such as an embedding."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.aspects import Amounts, Aspect
from covey.data.cells.values import type_of
from covey.data.kinds.base import Kind, Scaling, Values, block_unit
from covey.data.limits import check_shape
from covey.data.notation import Notation

COUNTS_AS = 6  # columns: enough to lead a few others, and not to drown them
_DESCRIBED = 8


@dataclass(frozen=True)
class Vector(Kind):
    key = "vector"
    title = "List of numbers"
    reason = "Its numbers are scaled as one"
    reads = ("vector",)
    keeps_its_unit_alone = True

    fill: tuple[float, ...] = (0.0,)
    unit: float = 1.0

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        return cls((name,)) if type_of(values) == "vector" else None

    def fit(self, values: Values, scaling: Scaling) -> Self:
        block = block_of(values[self.name], usual_length(values[self.name]))
        whole = block[~np.isnan(block).any(axis=1)]
        if not len(whole):
            return self
        unit = block_unit(whole, scaling, min(whole.shape[1], COUNTS_AS))
        return replace(self, fill=tuple(whole.mean(axis=0).tolist()), unit=unit)

    def encode(self, values: Values) -> np.ndarray:
        block = block_of(values[self.name], len(self.fill))
        return np.where(np.isnan(block), self.fill, block) / self.unit

    def names(self) -> list[str]:
        return [f"{self.name}[{place + 1}]" for place in range(len(self.fill))]

    def blanks(self, values: Values) -> dict[str, np.ndarray]:
        """A list of another length cannot be placed."""
        return {self.name: _lengths(values[self.name]) != len(self.fill)}

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        block = block_of(values[self.name], usual_length(values[self.name]))
        widest = np.sort(np.argsort(-pd.DataFrame(block).var().fillna(0).to_numpy())[:_DESCRIBED])
        return [Amounts(f"{self.name}[{place + 1}]", block[:, place], Notation()) for place in widest]

    def remarks(self) -> list[str]:
        return [f"Read {{}} as {len(self.fill):,} numbers per row."]


def _lengths(values: pd.Series) -> np.ndarray:
    return pc.list_value_length(pa.array(values)).fill_null(0).to_numpy()


def usual_length(values: pd.Series) -> int:
    lengths = _lengths(values)
    return int(np.bincount(lengths[lengths > 0], minlength=2).argmax()) or 1


def block_of(values: pd.Series, width: int) -> np.ndarray:
    check_shape(len(values), width)
    block, fits = np.full((len(values), width), np.nan), _lengths(values) == width
    numbers = pc.list_flatten(pa.array(values).filter(fits)).to_numpy(zero_copy_only=False)
    block[fits] = np.where(np.isfinite(numbers), numbers, np.nan).reshape(-1, width)
    return block
