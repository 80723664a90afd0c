"""A sheet of a workbook to a grid, and its dates and times back to their types."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from covey.data.files.grid import Grid, Merge, grid_of
from covey.data.limits import MOST_SHEET_CELLS, check_bytes, check_shape
from covey.errors import CoveyError
from covey.wording import counted

_CELL_ADDRESS = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>/]*>')
_CHUNK = 1 << 22


class Sheet(NamedTuple):
    grid: Grid
    name: str
    names: list[str]  # of all sheets
    temporal: dict[int, dict[int, Any]]  # dates, times and durations, by column and row
    notes: list[str]


def read_sheet(data: bytes, sheet: str | None) -> Sheet:
    """By default, the first visible sheet that holds a table."""
    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        worksheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sorted(worksheets, key=lambda each: each.visible != SheetVisibleEnum.Visible)]
        if not names or (sheet is not None and sheet not in names):
            raise CoveyError(f"The workbook has no sheet {sheet or 'of cells'!r}. It has: {', '.join(names)}.")
        has_merges = not _is_opendocument(data)  # the parser reads none from those
        chosen = workbook.get_sheet_by_name(sheet or names[0], load_merged_cells=has_merges)
        for name in names[1:] if sheet is None else []:
            if chosen.height > 5 and chosen.width > 1:
                break
            other = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
            chosen = max(chosen, other, key=lambda each: each.height * each.width)
        check_shape(chosen.height, chosen.width, MOST_SHEET_CELLS, is_grid=True)
        return _sheet_of(chosen, _merges_of(chosen) if has_merges else (), names)
    except (CalamineError, zipfile.BadZipFile, RuntimeError) as error:
        raise CoveyError(
            "The file is not a workbook that Covey can open. It may be damaged, protected by a password, or another "
            "kind of archive. Unpack it or save it again."
        ) from error


def with_types(table: pa.Table, sheet: Sheet, rows: np.ndarray, places: Iterable[int]) -> pa.Table:
    """Columns of only dates, times or durations get that type. The table is these rows and columns of the sheet."""
    columns = table.columns
    for at, place in enumerate(places):
        if place not in sheet.temporal:
            continue
        values = [sheet.temporal[place].get(row) for row in rows.tolist()]
        blanks = pc.sum(pc.equal(pc.utf8_trim_whitespace(columns[at]), "")).as_py()
        if values.count(None) == blanks:
            columns[at] = _typed(values) or columns[at]
    return pa.Table.from_arrays(columns, table.column_names)


def _typed(values: list[Any]) -> pa.Array | None:
    """The parser gives a date for a timestamp at midnight, and a time for a short duration with the wrong format."""
    types = set(map(type, values)) - {type(None)}
    if types == {date, datetime}:
        return pa.array([datetime.combine(each, time()) if type(each) is date else each for each in values])
    if types == {time, timedelta}:
        return pa.array([_since_midnight(each) if type(each) is time else each for each in values])
    return pa.array(values) if len(types) == 1 else None


def _since_midnight(clock: time) -> timedelta:
    return datetime.combine(date.min, clock) - datetime.min


def _is_opendocument(data: bytes) -> bool:
    return data.startswith(b"PK") and zipfile.Path(io.BytesIO(data), "content.xml").exists()


def _merges_of(sheet: CalamineSheet) -> tuple[Merge, ...]:
    left = sheet.start[1] if sheet.start else 0  # rows come from the sheet's top, but from its first used column
    return tuple(
        ((top, first - left), (bottom, min(last - left, sheet.width - 1)))
        for (top, first), (bottom, last) in sheet.merged_cell_ranges
        if 0 <= first - left < sheet.width
    )


def _sheet_of(sheet: CalamineSheet, merges: tuple[Merge, ...], names: list[str]) -> Sheet:
    temporal: dict[int, dict[int, Any]] = defaultdict(dict)

    def texts() -> Iterator[list[str]]:
        rows = sheet.iter_rows(preserve_errors=True) if sheet.height else iter(())
        for number, row in enumerate(_filled_down(rows, merges)):
            for place, cell in enumerate(row):
                if isinstance(cell, (date, time, timedelta)):
                    temporal[place][number] = cell
            yield [_as_text(cell) for cell in row]

    grid = grid_of(texts(), sheet.width)._replace(merges=merges)
    tall = sum(last[0] > first[0] for first, last in merges)
    notes = [f"Repeated the value of {counted(tall, 'merged cell')} in each row that it covers."] if tall else []
    return Sheet(grid, sheet.name, names, temporal, notes)


def _filled_down(rows: Iterator[list[Any]], merges: tuple[Merge, ...]) -> Iterator[list[Any]]:
    """A cell that is merged downwards holds for each of its rows. Not so across, where it is mostly a title."""
    starting = defaultdict(list)
    for (top, place), (bottom, _) in merges:
        starting[top].append((place, bottom))
    running: list[tuple[int, int, Any]] = []
    for number, row in enumerate(rows):
        running = [each for each in running if each[1] >= number]
        for place, _, value in running:
            row[place] = value
        running += [(place, bottom, row[place]) for place, bottom in starting.get(number, ())]
        yield row


def _check_archive(data: bytes) -> None:
    """The parser sets aside room for a sheet's whole rectangle, so one far-off cell could exhaust the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_bytes(sum(entry.file_size for entry in archive.infolist()), unpacked=True)
        for entry in archive.infolist():
            if "worksheets/" in entry.filename and entry.filename.endswith(".xml"):
                last_row, columns, carried = 0, {b"A"}, b""
                with archive.open(entry) as sheet:
                    while chunk := sheet.read(_CHUNK):
                        if cells := _CELL_ADDRESS.findall(carried + chunk):
                            letters, numbers = zip(*cells, strict=True)
                            last_row, columns = max(last_row, *map(int, set(numbers))), columns | set(letters)
                        carried = chunk[-200:]
                width = max(sum((byte - 64) * 26**place for place, byte in enumerate(each[::-1])) for each in columns)
                check_shape(last_row, width, MOST_SHEET_CELLS, is_grid=True)


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    if isinstance(cell, timedelta):
        hours, rest = divmod(abs(cell), timedelta(hours=1))
        return f"{'-' if cell < timedelta() else ''}{hours}{str(rest).removeprefix('0')}"
    return str(getattr(cell, "value", cell))
