"""Which columns of text can be exported as numbers or dates with nothing lost."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from covey.data.table import Table
from covey.export.columns import map_text, stacks
from covey.threads import THREADS, parallel_map

_FIRST_ROWS = 50  # these rule out most spellings at no cost


class Spelling(NamedTuple):
    type: pa.DataType | None  # None if only some of the cells are numbers or dates
    pattern: str  # of every cell
    otherwise: Spelling | None = None
    is_forbidden: bool = False  # the pattern is of no cell


_WHOLE = r"-?(0|[1-9]\d{0,14})"
_DAY = r"[1-9]\d{3}-\d\d-\d\d"
# Codes have leading zeros, or an E as in 10E1. Programs give an exponent a sign or a point.
SOME_NUMBERS = Spelling(None, r"-?0\d[\d.]*|\d+[eE]\d+", is_forbidden=True)
SOME_DATES = Spelling(None, r"(?s:.*)")
_REALS = Spelling(
    pa.float64(),
    rf"|{_WHOLE}([eE][-+]\d\d?)?|-?(0|[1-9]\d{{0,14}})?\.\d+([eE][-+]?\d{{1,3}})?|-?(?i:nan|inf|infinity)",
    SOME_NUMBERS,
)
_INTEGERS = Spelling(pa.int64(), f"|{_WHOLE}", _REALS)
_TIMESTAMPS = Spelling(pa.timestamp("s"), rf"|{_DAY}([ T]\d\d:\d\d(:\d\d)?)?", SOME_DATES)
_DATES = Spelling(pa.date32(), f"|{_DAY}", _TIMESTAMPS)


def find_spellings(table: Table, all_cells: Iterable[pa.Table]) -> dict[int, Spelling]:
    """By place, for text that was read as numbers or dates. One cell spelled otherwise, in any row, keeps it text."""
    if table.format not in ("Text", "Workbook"):
        return {}
    found = {}
    for place, ((name, dtype), field) in enumerate(zip(table.frame.dtypes.items(), table.cells.schema, strict=True)):
        if pa.types.is_temporal(field.type):
            continue
        if dtype.kind == "M":
            found[place] = _DATES
        elif dtype.kind in "iuf" and table.reading.decimal.get(name) != ",":
            found[place] = _INTEGERS
    for cells in all_cells if found else ():
        _narrow(found, cells[:_FIRST_ROWS].columns)
        _narrow(found, cells.columns)
    return found


def converted(cells: pa.Table, spellings: dict[int, Spelling]) -> list[pa.Array | pa.ChunkedArray]:
    columns = cells.columns
    for spelling in (_INTEGERS, _REALS, _DATES, _TIMESTAMPS):
        places = [place for place, each in spellings.items() if each is spelling]
        typed = map_text(partial(_cast, kind=spelling.type), [columns[place] for place in places])
        for place, column in zip(places, typed, strict=True):
            columns[place] = column
    return columns


def _narrow(found: dict[int, Spelling], columns: list[pa.ChunkedArray]) -> None:
    """Move each column on to the first spelling that these cells have too."""
    for spelling in (_INTEGERS, _REALS, SOME_NUMBERS, _DATES, _TIMESTAMPS):
        places = [place for place, each in found.items() if each is spelling]
        size = len(places) // THREADS + 1
        shares = [[columns[place] for place in places[start : start + size]] for start in range(0, len(places), size)]
        fits = chain.from_iterable(parallel_map(partial(_fit, spelling), shares))
        for place, does_fit in zip(places, fits, strict=True):
            if does_fit:
                continue
            if spelling.otherwise:
                found[place] = spelling.otherwise
            else:
                del found[place]


def _fit(spelling: Spelling, columns: list[pa.ChunkedArray]) -> list[bool]:
    fits: list[bool] = []
    for cells, count in stacks(columns):
        matches = pc.match_substring_regex(cells, f"^(?:{spelling.pattern})$").to_numpy(zero_copy_only=False)
        fits += (matches != spelling.is_forbidden).reshape(count, -1).all(axis=1).tolist()
    if spelling in (_DATES, _TIMESTAMPS):
        return [does_fit and _can_cast(column, spelling.type) for does_fit, column in zip(fits, columns, strict=True)]
    return fits


def _can_cast(cells: pa.ChunkedArray, kind: pa.DataType) -> bool:
    """No pattern knows that there is no 30 February."""
    try:
        _cast(cells, kind)
    except pa.ArrowInvalid:
        return False
    return True


def _cast(cells: pa.Array | pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    is_empty = pc.equal(pc.binary_length(cells), 0)
    return (pc.if_else(is_empty, None, cells) if pc.any(is_empty).as_py() else cells).cast(kind)
