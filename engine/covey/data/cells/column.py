"""Decide what a column's cells hold, and read them as that."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.clock import is_clock, read_clock
from covey.data.cells.dates import are_compact_dates, count_moments, is_date, numbered_dates, read_dates
from covey.data.cells.degrees import are_degrees, has_hemisphere, with_degrees
from covey.data.cells.formats import CellFormat, Column, column_of, filled_shapes, plain_numbers, read_as, unpacked
from covey.data.cells.lists import are_ticked_codes, are_vectors, read_vectors
from covey.data.cells.numbers import Numbers, is_number, is_undetected, read_numbers, undetected_rows, undetected_value
from covey.data.cells.shapes import Shape
from covey.data.cells.text import as_text
from covey.data.cells.values import (
    TYPES,
    WORDS,
    are_whole,
    as_numbers,
    durations,
    times_of_day,
    typed_values,
    vectors,
)
from covey.data.cells.words import BLANK_VALUE, FEW_LEVELS, read_words
from covey.data.matrix import sample_rows
from covey.data.names import DURATION, LATITUDE, LONGITUDE, words_of
from covey.wording import counted, listed

_SAMPLE = 300
_READABLE = 0.8  # the share of filled cells that makes a column numbers or dates
_CODE = r"^(0\d+(\.\d+)?|\d{16,})$"
_LETTERED_CODE = r"^[A-Z]{1,3}-?\d{4,}$"  # the credit note C536642 among invoice numbers
_LIKE_A_POWER = re.compile(r"\d+E\d+")  # programs write 1E+05
_MOMENT = re.compile(
    r"\b(timestamp|ts|epoch|unix|datetime|created|updated)\b|(?<!\bto )\bdate\b| at$|^((event|order) )?time$"
)
_DATE = re.compile(r"(?<!\bto )\bdate$")  # not sales to date
_TAKES_HOURS = re.compile(r"\b(hours?|hrs?|hh|sleep|bed|shift|work|worked|office|flight|travel|journey|screen|stay)\b")


_UNSET, _USUAL = CellFormat(), CellFormat(decimal=".", day_first=True)


def kind_of_cell(cell: str) -> str:
    """One of "blank", "number", "text" and "date", which covers times and durations too."""
    if cell.lower() in BLANK_VALUE:
        return "blank"
    if is_date(cell):
        return "date"
    if is_number(cell) or has_hemisphere(cell):
        return "number"
    return "date" if is_clock(cell) else "text"


def read_column(
    cells: pa.ChunkedArray, given: CellFormat = _UNSET, likely: CellFormat = _USUAL, name: str = ""
) -> Column:
    """`given` conventions are obeyed. `likely` ones, and the name, count only where the cells leave a doubt."""
    if pa.types.is_dictionary(cells.type) and cells.type.ordered:
        return column_of(cells.to_pandas())
    cells = unpacked(cells)
    typed = typed_values(cells)
    column = _read_text(as_text(cells), given, likely, name) if typed is None else column_of(typed)
    if column.format.type == "number" and not column.format.unit and are_compact_dates(as_numbers(column.values)):
        return column_of(pd.Series(numbered_dates(as_numbers(column.values))))
    if column.format.type in ("number", *WORDS) and _MOMENT.search(words_of(name)):  # 16 digits were read as a code
        numbers = as_numbers(read_as(cells, CellFormat("number")).values)
        if count_moments(numbers, with_excel=bool(_DATE.search(words_of(name)))):
            return column_of(pd.Series(numbered_dates(numbers)))
    return column


def _are_codes(cells: pa.ChunkedArray) -> bool:
    """Leading zeros, or more digits than a float keeps."""
    return any(map(_has_codes, cells.chunks))


def _has_codes(cells: pa.Array) -> bool:
    text = cells.cast(pa.large_string())
    _, offset_buffer, data = text.buffers()
    if not data:
        return False
    offsets = np.frombuffer(offset_buffer, np.int64)[text.offset :][: len(text) + 1]
    letters, lengths = np.frombuffer(data, np.uint8), np.diff(offsets)
    first, second = letters.take(offsets[:-1], mode="clip"), letters.take(offsets[:-1] + 1, mode="clip")
    suspects = np.flatnonzero((lengths > 1) & (second != ord(".")) & ((first == ord("0")) | (lengths > 15)))
    return bool(len(suspects) and pc.any(pc.match_substring_regex(text.take(suspects), _CODE)).as_py())


def _read_text(cells: pa.ChunkedArray, given: CellFormat, likely: CellFormat, name: str) -> Column:
    sampled = cells if len(cells) <= _SAMPLE else cells.take(sample_rows(len(cells), _SAMPLE))
    sample = [cell for cell in map(str.strip, sampled.to_pylist()) if cell.lower() not in BLANK_VALUE]
    if sample and all(cell.isdecimal() or _LIKE_A_POWER.fullmatch(cell) for cell in sample) and "E" in "".join(sample):
        return column_of(read_words(cells))
    plain = None if given.decimal == "," else _read_plain(cells, sample)
    if plain is not None:
        return plain
    if are_vectors(sample):
        return column_of(vectors(read_vectors(cells)))
    if not given.decimal and are_ticked_codes(sample):
        example = next(cell for cell in sample if "," in cell)
        doubt = f"has cells like “{example}”, which are read as ticked options. If they are numbers, change its kind"
        return column_of(read_words(cells))._replace(doubt=doubt)
    has_limits = any(cell.startswith(("<", "≤")) for cell in sample)
    kinds = [kind_of_cell(cell) for cell in sample if not is_undetected(cell, has_limits)]
    if kinds.count("text") > len(kinds) / 2:
        return column_of(read_words(cells))
    tidy, shapes = filled_shapes(cells)
    if not shapes:
        return column_of(read_words(cells))
    column = _read_measures(tidy, shapes, sample, given, likely, words_of(name))
    if column.format.type in WORDS:
        return column
    filled = np.concatenate([shape.rows for shape in shapes])
    unread = np.sort(filled[column.values.isna().to_numpy()[filled]])
    if not len(unread):
        return column
    # Levels like 1, 2, 3, "4+" are categories: blanking the last would merge it with the rest.
    is_levels = column.values.nunique() <= FEW_LEVELS and pc.count_distinct(tidy.take(unread)).as_py() < len(unread) / 2
    is_lettered = len(unread) > 1 and pc.all(pc.match_substring_regex(tidy.take(unread), _LETTERED_CODE)).as_py()
    if is_levels or is_lettered or len(unread) > max(1, (1 - _READABLE) * len(filled)) or len(unread) == len(filled):
        return column_of(read_words(cells))
    example = f"“{tidy[unread[0]].as_py()[:40]}” in data row {unread[0] + 1:,}"
    what = f"{counted(len(unread), 'cell')} that cannot be read as {TYPES[column.format.type]}"
    doubt = f"has {what}, such as {example}. They count as blank"
    return column._replace(doubt=f"{column.doubt}. It also {doubt}" if column.doubt else doubt)


def _read_measures(
    tidy: pa.Array, shapes: list[Shape], sample: list[str], given: CellFormat, likely: CellFormat, name: str
) -> Column:
    """As dates, times, durations or numbers: whichever most of the sample is. Codes and mixed units stay words."""
    date_count, number_count = sum(map(is_date, sample)), sum(map(is_number, sample))
    if date_count > len(sample) / 2 or date_count > number_count + sum(map(is_clock, sample)):
        dates = read_dates(shapes, given.day_first, bool(likely.day_first))
        return column_of(pd.Series(dates.values), day_first=dates.day_first)._replace(is_guess=dates.is_guess)
    numbers = read_numbers(shapes, given.decimal, likely.decimal or ".")
    if are_degrees(shapes, is_named_so=bool(LATITUDE.search(name) or LONGITUDE.search(name))):
        return column_of(pd.Series(with_degrees(shapes, numbers.values)), decimal=numbers.decimal, unit="°")
    clock_count = sum(map(is_clock, sample))
    has_clock_units = len(numbers.units) > 1 or "".join(numbers.units).lower() in ("am", "pm")
    if clock_count > number_count or (clock_count == number_count > 0 and has_clock_units):
        return _read_times(shapes, sample, name)
    return _read_quantities(tidy, shapes, numbers)


def _read_times(shapes: list[Shape], sample: list[str], name: str) -> Column:
    clock = read_clock(shapes, likely_minutes_first=bool(DURATION.search(name)) and not _TAKES_HOURS.search(name))
    values = times_of_day(clock.seconds) if clock.is_time_of_day else durations(clock.seconds)
    column = column_of(values, minutes_first=clock.minutes_first)
    if not clock.is_guess:
        return column
    example = next((cell for cell in sample if cell.count(":") == 1), "3:45")
    return column._replace(doubt=f"has cells like “{example}”, which are taken for minutes and seconds")


def _read_quantities(tidy: pa.Array, shapes: list[Shape], numbers: Numbers) -> Column:
    has_limits = numbers.lowest_limited is not None
    undetected = undetected_rows(shapes, has_limits)
    stand_in = undetected_value(numbers) if has_limits or len(undetected) else None
    if stand_in is not None:
        numbers.values[undetected] = stand_in
    cells, values = pa.chunked_array([tidy]), _whole_if_possible(numbers.values)
    if len(numbers.units) > 1:
        doubt = f"mixes the units {listed(numbers.units)}, so it is read as text" if len(numbers.units) < 5 else ""
        return column_of(read_words(cells))._replace(doubt=doubt)
    marked = tidy[numbers.marked[0]].as_py() if len(numbers.marked) else ""
    are_open_levels = marked.startswith(tuple("<>≤≥")) and "." not in marked and values.nunique() <= FEW_LEVELS
    if are_open_levels or (numbers.decimal != "," and _are_codes(cells)):
        return column_of(read_words(cells))
    unit = "".join(numbers.units)
    column = column_of(
        values, decimal=numbers.decimal, unit=unit, has_multiples=numbers.has_multiples, undetected=stand_in
    )
    doubt = ""
    if numbers.with_and_without_unit:
        with_unit, bare = (tidy[row].as_py() for row in numbers.with_and_without_unit)
        doubt = f"has cells like “{with_unit}” beside cells like “{bare}” with no unit. Nothing is converted"
    elif numbers.has_multiples and not unit and any(shape.text.endswith(("9m", " m")) for shape in shapes):
        doubt = "has numbers that end in m beside other multiples, so m is read as millions"
    elif unit in ("S", "W") and (numbers.values % 1 > 0).any():
        doubt = f"has the unit {unit}. If that is a hemisphere, name the column latitude or longitude"
    elif stand_in is not None and len(undetected):
        doubt = f"has cells like “{tidy[undetected[0]].as_py()}”, which count as {stand_in:g}, or half the lowest limit"
    return column._replace(
        is_guess=numbers.is_guess, leans_to_thousands=numbers.leans_to_thousands, marked=marked, doubt=doubt
    )


def _read_plain(cells: pa.ChunkedArray, sample: list[str]) -> Column | None:
    """The fast way, for numbers as programs write them."""
    pointed = [cell for cell in sample if "." in cell]
    if pointed and all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in pointed):
        return None  # these may be thousands
    with suppress(pa.ArrowInvalid):
        plain_numbers(cells[:_SAMPLE], pa.float64())  # words fail here, before the whole column is tried
        values = plain_numbers(cells, pa.float64()).to_numpy()
        finite = np.isfinite(values)
        if finite.any() and (pointed or (values[finite] % 1 == 0).all()) and not _are_codes(cells):
            values = values if finite.all() else np.where(finite, values, np.nan)
            return column_of(_whole_if_possible(values), decimal="." if pointed else None)
    return None


def _whole_if_possible(values: np.ndarray) -> pd.Series:
    is_whole = are_whole(values) and bool((np.abs(values) < 2**53).all())
    return pd.Series(values.astype(np.int64) if is_whole else values, copy=False)
