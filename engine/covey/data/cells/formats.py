"""A column's format, and reading any cells in a format that is known."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.clock import read_clock
from covey.data.cells.dates import numbered_dates, read_dates
from covey.data.cells.degrees import are_degrees, with_degrees
from covey.data.cells.lists import read_vectors
from covey.data.cells.numbers import read_numbers, undetected_rows
from covey.data.cells.shapes import Shape, shapes_of
from covey.data.cells.text import as_text
from covey.data.cells.values import (
    WORDS,
    as_numbers,
    converted,
    durations,
    is_list,
    times_of_day,
    type_of,
    typed_values,
    vectors,
)
from covey.data.cells.words import BLANK_VALUE, read_booleans, read_categories


@dataclass(frozen=True)
class CellFormat:
    """How a column's cells are read. A convention that is None does not matter, or is left to the cells."""

    type: str = "text"  # one of `TYPES`
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    minutes_first: bool | None = None
    unit: str = ""
    na_is_code: bool = False
    missing: tuple[float | str, ...] = ()  # codes for "no answer"
    has_multiples: bool = False  # 5m is five million
    is_hhmm: bool = False  # as a time of day, 930 is 09:30
    undetected: float | None = None  # what a cell like <LOD counts as


class Column(NamedTuple):
    values: pd.Series
    format: CellFormat
    is_guess: bool = False  # its cells did not settle the decimal mark or the date order
    leans_to_thousands: bool = False
    doubt: str = ""  # what the user should check
    marked: str = ""  # one of its cells like <0.05, if it has any


def column_of(values: pd.Series, **conventions: object) -> Column:
    value_type = type_of(values)
    na_is_code = value_type == "category" and "NA" in values.cat.categories
    return Column(values, CellFormat(value_type, na_is_code=na_is_code, **conventions))  # type: ignore[arg-type]


def read_as(cells: pa.ChunkedArray | pd.Series, format: CellFormat) -> Column:
    """As a known format, whatever these cells look like. What cannot be read as that is blank."""
    cells = cells if isinstance(cells, pd.Series) else unpacked(cells)
    typed = cells if isinstance(cells, pd.Series) else typed_values(cells)
    if typed is not None and format.type in WORDS:
        return Column(typed, format)
    values = None if typed is None else converted(typed, format.type, format.is_hhmm)
    if values is not None:
        return Column(values, format)
    text = as_text(unpacked(arrow_of(cells)) if isinstance(cells, pd.Series) else cells)
    if format.type in WORDS:
        return Column(read_categories(text, format.na_is_code), format)
    if format.type == "boolean":
        return Column(read_booleans(text), format)
    if format.type == "vector":
        return Column(vectors(read_vectors(text)), format)
    return _read_as_measures(text, format)


def arrow_of(values: pd.Series) -> pa.ChunkedArray:
    """A column of mixed objects becomes text."""
    if values.dtype == object:
        values = values.infer_objects()
    try:
        array = pa.array(values, from_pandas=True)
    except pa.ArrowException, OverflowError:
        array = pa.array(values.astype(str), from_pandas=True)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def plain_numbers(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """Raises ArrowInvalid unless each cell is empty, or a number as programs write it."""
    is_empty = pc.equal(pc.binary_length(cells), pa.scalar(0, pa.int64()))
    return (pc.if_else(is_empty, None, cells) if is_empty.to_numpy().any() else cells).cast(kind)


def unpacked(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without a dictionary, and with each list of words spelled as one: ['Bus', 'Tram']."""
    if pa.types.is_dictionary(cells.type):
        return cells.cast(cells.type.value_type)
    if is_list(cells.type) and typed_values(cells) is None:
        with suppress(pa.ArrowException):
            items = pc.binary_join(cells.cast(pa.list_(pa.string())), '", "')
            return pc.binary_join_element_wise('["', items, '"]', "")
    return cells


def _read_as_measures(cells: pa.ChunkedArray, format: CellFormat) -> Column:
    """The returned format has the conventions and the units that these cells showed."""
    if format.type != "number" or format.decimal != ",":
        with suppress(pa.ArrowInvalid):
            return read_as(plain_numbers(cells, pa.float64()), format)
    shapes = filled_shapes(cells)[1]
    if not shapes:
        return read_as(pd.Series(np.full(len(cells), np.nan)), format)
    if format.type == "date":
        dates = read_dates(shapes, format.day_first, True)
        numbered = numbered_dates(read_numbers(shapes, ".", ".").values)
        values = np.where(np.isnat(dates.values), numbered, dates.values)
        return Column(pd.Series(values), replace(format, day_first=dates.day_first))
    if format.type != "number":
        clock = read_clock(shapes, format.minutes_first if format.type == "duration" else False)
        as_type = times_of_day if format.type == "time" else durations
        return Column(as_type(clock.seconds), replace(format, minutes_first=clock.minutes_first))
    has_multiples = format.has_multiples if format.has_multiples or format.unit else None
    numbers = read_numbers(shapes, format.decimal, ".", format.unit, has_multiples)
    values = numbers.values
    if format.unit == "°" or (not format.unit and are_degrees(shapes)):
        return Column(pd.Series(with_degrees(shapes, values)), format)
    if format.undetected is not None:
        values[undetected_rows(shapes, beside_limits=True)] = format.undetected
    if np.isnan(values).all():  # a column of 0 and 1 may come back as yes and no
        return Column(pd.Series(as_numbers(read_booleans(cells))), format)
    return Column(pd.Series(values), replace(format, decimal=numbers.decimal, unit=" ".join(numbers.units)))  # type: ignore[arg-type]


def filled_shapes(cells: pa.ChunkedArray) -> tuple[pa.Array, list[Shape]]:
    tidy = cells.combine_chunks()
    if not pc.all(pc.string_is_ascii(tidy)).as_py():
        tidy = pc.utf8_normalize(tidy, "NFKC")
    tidy = pc.utf8_trim(pc.utf8_trim_whitespace(tidy), "\u200b\u200e\u200f\ufeff")
    return tidy, [shape for shape in shapes_of(tidy) if shape.text.lower() not in BLANK_VALUE]
