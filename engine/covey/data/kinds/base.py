"""What every kind of column can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from covey.data.aspects import Aspect
from covey.data.notation import Notation

type Values = Mapping[str, pd.Series]  # by column
FLAG_STEP = np.sqrt(2)  # as far as two categories are apart, and as two standardised values are on average
HEAD = 2000  # the filled cells that a guess looks at


class Scaling(NamedTuple):
    scale: str  # "standard", "robust", "minmax" or "none"
    log: bool  # of a long-tailed column
    caps: bool = True  # far outliers


class Axis(NamedTuple):
    """One direction that a chart can show as it is."""

    title: str
    flatten: Callable[[np.ndarray], np.ndarray]  # from the kind's block of the matrix, at the matrix's scale
    decode: Callable[[np.ndarray], np.ndarray]  # from that to the user's numbers
    notation: Notation
    unit: float | None = None  # how much of those one unit of the matrix is, where that is the same everywhere
    is_bearing: bool = False  # it is west to east, or south to north


@dataclass(frozen=True)
class Kind(ABC):
    """One or more columns, read as one thing. It is plain data, and `fit` fills in what it learns from the rows."""

    key: ClassVar[str]  # in options and projects
    title: ClassVar[str]
    reason: ClassVar[str]  # why it is a feature
    reads: ClassVar[tuple[str, ...]]  # the types of value that it takes; any other is read as the first
    keeps_its_unit_alone: ClassVar[bool] = False

    columns: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.columns[0]

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        """A column whose values are of this kind."""
        return None

    @classmethod
    def gather(cls, features: list[Kind], values: Values) -> Iterator[Self]:
        """Features that together are one of this kind."""
        yield from ()

    @classmethod
    def chosen(cls, names: list[str], values: Values) -> list[Self]:
        """The columns that the user says are of this kind."""
        return [cls.recognise(name, values[name]) or cls((name,)) for name in names]

    def spread(self, values: Values) -> tuple[float, float] | None:
        """Its standard deviation and range, if it could be left in its own unit beside others of like spread."""
        return None

    @abstractmethod
    def fit(self, values: Values, scaling: Scaling) -> Self: ...

    @abstractmethod
    def encode(self, values: Values) -> np.ndarray:
        """Rows by `names`. A blank gets a stand-in, such as the median."""

    def names(self) -> list[str]:
        return list(self.columns)

    def blanks(self, values: Values) -> dict[str, np.ndarray]:
        """By column: the rows that `encode` has to fill."""
        return {name: values[name].isna().to_numpy() for name in self.columns}

    def is_unusable(self, values: Values) -> bool:
        """Whether one of its columns has no cell that `encode` can use."""
        return any(rows.all() for rows in self.blanks(values).values())

    def stand_ins(self, values: Values) -> np.ndarray | None:
        """Where `encode` has put them, by row and by one or all of `names`. Rows like these do better."""
        return np.column_stack(list(self.blanks(values).values()))

    @abstractmethod
    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        """In the user's own terms. It need not be fitted."""

    def order(self, column: str) -> tuple[str, ...]:
        """The column's levels, lowest first, if they have an order."""
        return ()

    def axes(self) -> list[Axis]:
        return []

    def remarks(self) -> list[str]:
        """What was done to it, for the notes. Each has {} in place of its name, so that like ones can be joined."""
        return []

    def pulled_in(self, values: Values) -> int:
        """How many far outliers `encode` caps."""
        return 0

    def unseen(self, values: Values) -> dict[str, int]:
        """The levels that it was not fitted on, with their counts."""
        return {}

    def shift(self, values: Values) -> tuple[float, float] | None:
        """If most of these values lie outside the fitted ones: their median, and the fitted one."""
        return None


def head_of(values: pd.Series) -> pd.Series:
    """Filled cells from all along the column, since files are often sorted."""
    filled = values.dropna()
    return filled.iloc[:: len(filled) // HEAD + 1]


def block_unit(block: np.ndarray, scaling: Scaling, columns: float) -> float:
    """The one divisor that makes a block of the matrix count as so many scaled columns, and keeps its shape."""
    if scaling.scale == "none" or not len(block):
        return 1.0
    if scaling.scale == "minmax":
        return float(np.linalg.norm(np.ptp(block, axis=0)) / np.sqrt(columns)) or 1.0
    return float(np.sqrt(block.var(axis=0).sum() / columns)) or 1.0
