"""Latitudes and longitudes with a hemisphere, like 79.04W or 42°48'N."""

import re
from functools import lru_cache

import numpy as np

from covey.data.cells.shapes import Shape, shape_of

_DEGREES = re.compile(
    r"(?P<degrees>9{1,3})(?:[.,](?P<degrees_part>9{1,18}))? ?(?P<mark>[°ºo])?"
    r"(?: ?(?P<minutes>99?)(?:[.,](?P<minutes_part>9{1,9}))? ?['′’]"
    r"(?: ?(?P<seconds>99?)(?:[.,](?P<seconds_part>9{1,9}))? ?(?:[\"″”]|['′’]{2}))?)?"
    r" ?(?P<side>[NSEW])"
)
_PER_DEGREE = {"degrees": 1, "minutes": 60, "seconds": 3600}


@lru_cache(4096)
def _parts(shape: str) -> re.Match[str] | None:
    return _DEGREES.fullmatch(shape)


def has_hemisphere(cell: str) -> bool:
    return _parts(shape_of(cell.strip())) is not None


def are_degrees(shapes: list[Shape], is_named_so: bool = False) -> bool:
    """W is also watts, and 3N a ward. It takes the name, a degree sign, or fractions in both hemispheres."""
    found = [parts for shape in shapes if (parts := _parts(shape.text))]
    sides = {parts["side"] for parts in found}
    if not sides or not (sides <= {"N", "S"} or sides <= {"E", "W"}):
        return False
    has_fractions = any(parts["degrees_part"] for parts in found)
    return is_named_so or any(parts["mark"] for parts in found) or (len(sides) == 2 and has_fractions)


def with_degrees(shapes: list[Shape], numbers: np.ndarray) -> np.ndarray:
    """The numbers, with signed degrees wherever a cell has a hemisphere. South and west are negative."""
    numbers = numbers.copy()
    for shape in shapes:
        if parts := _parts(shape.text):
            fields, degrees = shape.fields(parts), np.zeros(1)
            for unit, count in _PER_DEGREE.items():
                fraction = fields.get(f"{unit}_part", 0) / 10 ** len(parts[f"{unit}_part"] or "")
                degrees = degrees + (fields.get(unit, 0) + fraction) / count
            numbers[shape.rows] = -degrees if parts["side"] in "SW" else degrees
    return numbers
