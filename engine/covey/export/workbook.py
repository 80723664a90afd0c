"""A table as an Excel workbook. Text is written as text, so it never becomes a formula or a link."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import cache
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from covey.data.cells.text import TICKS_PER_SECOND, as_text
from covey.errors import CoveyError
from covey.export.types import SOME_DATES, SOME_NUMBERS, Spelling
from covey.progress import report

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
_BATCH_CELLS = 1_000_000
_BATCH_ROWS = 2000
_LONGEST_CELL = 32_767
_EXACT_DIGITS = 15
_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,13})(\.[0-9]+)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATE_FORMAT = "yyyy-mm-dd"
_DAY = 86_400
_EPOCH = date(1899, 12, 30)  # Excel counts days from here, but rightly only from March 1900 to the end of 9999
_FIRST_DAY, _END_DAY, _UNIX_DAY = 61, 2_958_466, 25_569


class Sheet(NamedTuple):
    title: str
    frame: pd.DataFrame
    pattern: Callable[[int, int], str] = lambda row, column: ""  # a cell's number format


def check_fits_a_sheet(rows: int, columns: int) -> None:
    for count, limit, what in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if count > limit:
            raise CoveyError(f"Excel holds at most {limit:,} {what}, and this has {count:,}. Export CSV or Parquet.")


def write_workbook(
    parts: Iterable[pa.Table],
    header: list[str],
    rows: int,
    spellings: dict[int, Spelling],
    file: IO[bytes],
    others: Sequence[Sheet] = (),
) -> None:
    """Where a column's spelling says that only some cells are numbers or dates, those are written as such."""
    check_fits_a_sheet(rows, len(header))
    with _new_sheet(file) as (workbook, sheet):
        style = cache(lambda pattern: workbook.add_format({"num_format": pattern}) if pattern else None)
        bold, row = workbook.add_format({"bold": True}), 0
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 19)  # a timestamp in a narrower column shows as ####
        for place, name in enumerate(header):
            sheet.write_string(0, place, name, bold)
        size = min(_BATCH_ROWS, _BATCH_CELLS // len(header))
        for table in (part.slice(start, size) for part in parts for start in range(0, len(part), size)):
            report("Writing the rows", row / rows)
            columns = [_values(column, spellings.get(place)) for place, column in enumerate(table.columns)]
            styles = [style(pattern) for _, pattern in columns]
            for cells in zip(*(values for values, _ in columns), strict=True):
                row += 1
                _write_row(sheet, row, cells, styles)
        for other in others:
            _write_small_sheet(workbook, other, style)


def _write_small_sheet(workbook: Any, own: Sheet, style: Callable[[str], Any]) -> None:
    sheet, frame = workbook.add_worksheet(own.title), own.frame.iloc[:, :MOST_COLUMNS]
    header = workbook.add_format({"bold": True, "text_wrap": True, "valign": "top"})
    sheet.freeze_panes(1, 0)
    for place, (name, values) in enumerate(frame.items()):
        sheet.set_column(
            place,
            place,
            15 if values.dtype.kind in "iuf" else min(110, max(12, *(len(str(each)) + 2 for each in values), 0)),
        )
        sheet.write_string(0, place, str(name), header)
    for row, cells in enumerate(frame.astype(object).itertuples(index=False, name=None)):
        _write_row(sheet, row + 1, cells, [style(own.pattern(row, place)) for place in range(len(cells))])


@contextmanager
def _new_sheet(file: IO[bytes]) -> Iterator[tuple[Any, Any]]:
    """The archive is made in memory. Left half-written in a file, it would fail again when it is collected."""
    archive = io.BytesIO()
    try:
        with TemporaryDirectory(prefix="covey-") as folder:
            workbook = xlsxwriter.Workbook(archive, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
            sheet = workbook.add_worksheet("Clusters")
            try:
                yield workbook, sheet
                workbook.close()
            finally:
                for draft in (file for each in workbook.worksheets() for file in (each.row_data_fh, each.fh)):
                    with suppress(OSError):
                        draft.close()
    except (FileCreateError, OSError) as error:
        cause = error if isinstance(error, OSError) else error.args[0]
        raise CoveyError(f"Cannot write the workbook's temporary files: {cause.strerror}.") from None
    file.write(archive.getbuffer())


def _write_row(sheet: Any, row: int, cells: tuple[Any, ...], styles: list[Any]) -> None:
    for place, cell in enumerate(cells):
        if cell is None or cell == "" or cell != cell:
            continue
        if isinstance(cell, bool):
            sheet.write_boolean(row, place, cell)
        elif not isinstance(cell, str) and abs(cell) < 10**_EXACT_DIGITS:
            sheet.write_number(row, place, cell, styles[place])
        elif len(str(cell)) > _LONGEST_CELL:
            raise CoveyError(f"Row {row:,} has a cell too long for Excel. Export CSV or Parquet.")
        else:
            sheet.write_string(row, place, str(cell))


def _values(column: pa.ChunkedArray, spelling: Spelling | None) -> tuple[list[Any], str]:
    """A column's cells, and the number format that shows them. What Excel cannot hold exactly is text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_float64(kind) or pa.types.is_boolean(kind):
        return column.to_pylist(), ""
    text = as_text(column).to_pylist()
    if pa.types.is_floating(kind):  # through its text, a single-precision 0.1 stays 0.1
        return [float(cell) if cell else None for cell in text], ""
    if pa.types.is_decimal(kind):
        return list(map(_exact_number, text)), f"0.{'0' * min(kind.scale, 30)}".rstrip(".")
    if pa.types.is_temporal(kind):
        days, pattern = _days(column)
        return [cell if day != day else day for day, cell in zip(days.tolist(), text, strict=True)], pattern
    if spelling is SOME_NUMBERS:
        return [float(cell) if _PLAIN.fullmatch(cell) else cell for cell in text], ""
    if spelling is SOME_DATES:
        return list(map(_iso_day, text)), _DATE_FORMAT
    return text, ""


def _exact_number(text: str) -> float | str:
    digits = text.replace(".", "").strip("-0")
    return float(text) if text and len(digits) <= _EXACT_DIGITS and abs(float(text)) < 10**_EXACT_DIGITS else text


def _iso_day(text: str) -> int | str:
    try:
        day = (date.fromisoformat(text) - _EPOCH).days if _ISO_DATE.fullmatch(text) else 0
    except ValueError:
        return text
    return day if day >= _FIRST_DAY else text


def _days(column: pa.ChunkedArray) -> tuple[np.ndarray, str]:
    """Dates, times and durations as Excel counts them, with NaN for those that it cannot show."""
    kind = column.type
    if pa.types.is_date(kind):
        column, pattern = column.cast(pa.timestamp("s"), safe=False), _DATE_FORMAT
    elif pa.types.is_timestamp(kind):
        pattern = f"{_DATE_FORMAT} hh:mm:ss"
        if kind.tz:  # Excel has no time zones, so the format names it
            column, pattern = pc.local_timestamp(column), f'{pattern} "{kind.tz}"'
    else:
        pattern = "hh:mm:ss" if pa.types.is_time(kind) else "[h]:mm:ss"
    ticks = column.cast(pa.int32() if column.type.bit_width == 32 else pa.int64()).to_numpy()
    days = ticks / TICKS_PER_SECOND[column.type.unit] / _DAY
    first = 0
    if pa.types.is_timestamp(column.type):
        days, first = days + _UNIX_DAY, _FIRST_DAY
    return np.where((first <= days) & (days < _END_DAY), days, np.nan), pattern
