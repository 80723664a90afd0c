"""A sheet of a workbook to a grid."""

import io
import re
import zipfile
from datetime import datetime, time
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from covey.data.files.delimited import Grid, grid_of
from covey.data.limits import MOST_SHEET_CELLS, check_bytes, check_shape
from covey.errors import CoveyError

_CELL_ADDRESS = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>/]*>')
_CHUNK = 1 << 22


def read_sheet(data: bytes, sheet: str | None) -> tuple[Grid, str, list[str]]:
    """The grid, its sheet's name, and all sheets' names. By default, the first visible sheet that holds a table."""
    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        worksheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sorted(worksheets, key=lambda each: each.visible != SheetVisibleEnum.Visible)]
        if not names or (sheet is not None and sheet not in names):
            raise CoveyError(f"The workbook has no sheet {sheet or 'of cells'!r}. It has: {', '.join(names)}.")
        chosen = workbook.get_sheet_by_name(sheet or names[0], load_merged_cells=False)
        for name in names[1:] if sheet is None else []:
            if chosen.height > 5 and chosen.width > 1:
                break
            chosen = max(
                chosen,
                workbook.get_sheet_by_name(name, load_merged_cells=False),
                key=lambda each: each.height * each.width,
            )
        check_shape(chosen.height, chosen.width, MOST_SHEET_CELLS, is_grid=True)
        rows = chosen.iter_rows(preserve_errors=True) if chosen.height else iter(())
        return grid_of(([_as_text(cell) for cell in row] for row in rows), chosen.width), chosen.name, names
    except (CalamineError, zipfile.BadZipFile, RuntimeError) as error:
        raise CoveyError(
            "The file is not a workbook that Covey can open. It may be damaged, protected by a password, or another "
            "kind of archive. Unpack it or save it again."
        ) from error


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
    return str(getattr(cell, "value", cell))
