"""A worksheet's rows as XML, made a column at a time. What Excel cannot hold exactly is written as text."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.text import TICKS_PER_SECOND, as_text
from covey.errors import CoveyError
from covey.export.types import SOME_DATES, SOME_NUMBERS, Spelling
from covey.threads import parallel_map

_LONGEST_CELL = 32_767
_EXACT_DIGITS = 15
_PLAIN = r"^-?(0|[1-9][0-9]{0,13})(\.[0-9]+)?$"
_DATE_FORMAT = "yyyy-mm-dd"
_DAY = 86_400
# Excel counts days from 1899-12-30, but rightly only from March 1900 to the end of 9999.
_FIRST_DAY, _END_DAY, _UNIX_DAY = 61, 2_958_466, 25_569
# What XML cannot hold is spelled like _x001B_, so text that looks like that has its first character spelled too.
_TO_SPELL = "[\x00-\x08\x0b-\x1f\ufffe\uffff]|_{}x[0-9A-Fa-f]{{4}}_{}"
_NEEDS_SPELLING, _SPELLED = _TO_SPELL.format("", ""), re.compile(_TO_SPELL.format("(?=", ")"))
_TEXT = pa.large_string()


def number_format(kind: pa.DataType, spelling: Spelling | None) -> str:
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    if pa.types.is_decimal(kind):
        return f"0.{'0' * min(kind.scale, 30)}".rstrip(".")
    if pa.types.is_date(kind) or spelling is SOME_DATES:
        return _DATE_FORMAT
    if pa.types.is_timestamp(kind):  # Excel has no time zones, so the format names it
        return f"{_DATE_FORMAT} hh:mm:ss" + (f' "{kind.tz}"' if kind.tz else "")
    if pa.types.is_temporal(kind):
        return "hh:mm:ss" if pa.types.is_time(kind) else "[h]:mm:ss"
    return ""


def rows_as_xml(table: pa.Table, first_row: int, spellings: dict[int, Spelling], styles: list[int]) -> pa.Buffer:
    """`first_row` counts from 1. `styles` has the index of each column's style."""
    from xlsxwriter.utility import xl_col_to_name

    rows = pa.array(np.arange(len(table)) + first_row).cast(_TEXT)

    def cells(place: int) -> pa.ChunkedArray:
        column, start = table.column(place), f'<c r="{xl_col_to_name(place)}'
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if pa.types.is_boolean(column.type):
            return _joined(start, rows, '" t="b"><v>', column.cast(pa.int8()).cast(_TEXT), "</v></c>")
        text = as_text(column)
        numbers = _numbers(column, text, spellings.get(place))
        style = f' s="{styles[place]}"' if styles[place] else ""
        found = _joined(start, rows, f'"{style}><v>', numbers, "</v></c>")
        if not numbers.null_count:
            return found
        is_blank = pc.equal(text, "nan") if pa.types.is_floating(column.type) else False
        words = pc.if_else(pc.or_(pc.or_(numbers.is_valid(), pc.equal(text, "")), is_blank), None, text)
        words = _escaped(words, first_row)
        return pc.coalesce(
            found, _joined(start, rows, '" t="inlineStr"><is><t xml:space="preserve">', words, "</t></is></c>")
        )

    columns = [each.fill_null("") for each in parallel_map(cells, range(table.num_columns))]
    lines = _joined('<row r="', rows, '">', *columns, "</row>").combine_chunks()
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _joined(*parts: Any) -> pa.ChunkedArray:
    """Null where any part is."""
    return pc.binary_join_element_wise(
        *(pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in (*parts, ""))
    )


def _numbers(column: pa.ChunkedArray, text: pa.ChunkedArray, spelling: Spelling | None) -> pa.ChunkedArray:
    """The cells that Excel gets as numbers, spelled out. The others are null."""
    kind = column.type
    if pa.types.is_temporal(kind):
        return _spelled_days(_days(column))
    if spelling is SOME_DATES:
        is_iso = pc.match_substring_regex(text, r"^\d{4}-\d\d-\d\d$")
        dates = pc.strptime(pc.if_else(is_iso, text, None), "%Y-%m-%d", "s", error_is_null=True)
        is_real = pc.equal(dates.cast(pa.date32()).cast(_TEXT), text)  # 30 February would become a day in March
        return _spelled_days(_days(pc.if_else(is_real, dates, None)))
    if spelling is SOME_NUMBERS:
        return pc.if_else(pc.match_substring_regex(text, _PLAIN), text, None)
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)):
        return pa.chunked_array([pa.nulls(len(text), _TEXT)])
    is_exact = pc.less(pc.abs(column.cast(pa.float64(), safe=False)), 10.0**_EXACT_DIGITS)
    if pa.types.is_decimal(kind):
        digits = pc.utf8_trim(pc.replace_substring(text, ".", ""), "-0")
        is_exact = pc.and_(is_exact, pc.less_equal(pc.binary_length(digits), _EXACT_DIGITS))
    return pc.if_else(is_exact, text, None)


def _spelled_days(days: np.ndarray) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(days, from_pandas=True).cast(_TEXT)])


def _days(column: pa.ChunkedArray) -> np.ndarray:
    """Dates, times and durations as Excel counts them, with NaN for those that it cannot show."""
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("s"), safe=False)
    elif pa.types.is_timestamp(column.type) and column.type.tz:
        column = pc.local_timestamp(column)
    ticks = column.cast(pa.int32() if column.type.bit_width == 32 else pa.int64()).to_numpy()
    days = ticks / TICKS_PER_SECOND[column.type.unit] / _DAY
    first = 0
    if pa.types.is_timestamp(column.type):
        days, first = days + _UNIX_DAY, _FIRST_DAY
    return np.where((first <= days) & (days < _END_DAY), days, np.nan)


def _escaped(words: pa.ChunkedArray, first_row: int) -> pa.ChunkedArray:
    too_long = pc.index(pc.greater(pc.utf8_length(words), _LONGEST_CELL), True).as_py()
    if too_long >= 0:
        raise CoveyError(f"Row {first_row + too_long - 1:,} has a cell too long for Excel. Export CSV or Parquet.")
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        words = pc.replace_substring(words, character, entity)
    if not pc.any(pc.match_substring_regex(words, _NEEDS_SPELLING)).as_py():
        return words
    spelled = [cell and _SPELLED.sub(lambda found: f"_x{ord(found[0]):04X}_", cell) for cell in words.to_pylist()]
    return pa.chunked_array([spelled], _TEXT)
