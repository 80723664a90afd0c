"""A table as an Excel workbook. Text is written as text, so it never becomes a formula or a link."""

import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

import pandas as pd
import pyarrow as pa

from covey.errors import CoveyError
from covey.export.sheet_rows import number_format, rows_as_xml
from covey.export.types import Spelling
from covey.progress import report

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
_BATCH_CELLS = 250_000
_LEAST_BATCH_ROWS = 500  # each batch costs a few calls per column
_FIRST_SHEET = "xl/worksheets/sheet1.xml"
_COPIED_BYTES = 1 << 22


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
    parts = iter(parts)
    first = next(parts)
    patterns = [number_format(field.type, spellings.get(place)) for place, field in enumerate(first.schema)]
    frame, styles = _without_rows(header, patterns, others)
    start, end = frame.read(_FIRST_SHEET).split(b"</sheetData>")
    size = max(_LEAST_BATCH_ROWS, _BATCH_CELLS // len(header))
    try:
        with TemporaryFile() as draft:  # a zip entry must say at its start whether it is huge
            draft.write(re.sub(rb'(<dimension ref="A1:[A-Z]+)1"', rb'\g<1>%d"' % (rows + 1), start))
            done = 0
            for part in chain([first], parts):
                for table in (part.slice(offset, size) for offset in range(0, len(part), size)):
                    report("Writing the rows", done / rows)
                    draft.write(rows_as_xml(table, done + 2, spellings, styles))
                    done += len(table)
            draft.write(b"</sheetData>" + end)
            archive = _zipped(frame, draft)
    except OSError as error:
        raise CoveyError(f"Cannot write the workbook's temporary file: {error.strerror}.") from None
    file.write(archive.getbuffer())


def _without_rows(header: list[str], patterns: list[str], others: Sequence[Sheet]) -> tuple[ZipFile, list[int]]:
    """The whole workbook but for the first sheet's rows, and the index of each column's style."""
    import xlsxwriter

    archive = io.BytesIO()
    with xlsxwriter.Workbook(archive, {"in_memory": True}) as workbook:
        style = cache(lambda pattern: workbook.add_format({"num_format": pattern}) if pattern else None)
        sheet, bold = workbook.add_worksheet("Clusters"), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for place, (name, pattern) in enumerate(zip(header, patterns, strict=True)):
            sheet.set_column(place, place, 19, style(pattern))  # a timestamp in a narrower column shows as ####
            sheet.write_string(0, place, name, bold)
        for other in others:
            _write_small_sheet(workbook, other, style)
    return ZipFile(archive), [each.xf_index if each else 0 for each in map(style, patterns)]


def _zipped(frame: ZipFile, first_sheet: IO[bytes]) -> io.BytesIO:
    archive, size = io.BytesIO(), first_sheet.tell()
    first_sheet.seek(0)
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as packed:
        for name in frame.namelist():
            if name != _FIRST_SHEET:
                packed.writestr(name, frame.read(name))
        with packed.open(_FIRST_SHEET, "w", force_zip64=size >= ZIP64_LIMIT) as entry:
            for chunk in iter(partial(first_sheet.read, _COPIED_BYTES), b""):
                report("Packing the workbook", first_sheet.tell() / size)
                entry.write(chunk)
    return archive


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
        for place, cell in enumerate(cells):
            if isinstance(cell, str):
                sheet.write_string(row + 1, place, cell)
            elif pd.notna(cell) and math.isfinite(cell):
                sheet.write_number(row + 1, place, cell, style(own.pattern(row, place)))
