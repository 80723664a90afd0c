"""A column whose cells do not fit the kind that the user chose."""

from dataclasses import dataclass
from typing import NoReturn

from covey.data.aspects import Aspect
from covey.data.cells.values import TYPES
from covey.data.kinds.base import Kind, Scaling, Values
from covey.errors import CoveyError


@dataclass(frozen=True)
class Misfit(Kind):
    """Only `fit` refuses it, so that the plan can still be shown and mended."""

    key = "misfit"
    title = "Unreadable"
    reason = "Its cells do not fit the chosen kind"
    reads = tuple(TYPES)

    problem: str = ""

    def fit(self, values: Values, scaling: Scaling) -> NoReturn:
        raise CoveyError(self.problem)

    def encode(self, values: Values) -> NoReturn:
        raise CoveyError(self.problem)

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        return []
