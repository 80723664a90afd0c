"""A table as an Excel workbook. Text is written as text, so it never becomes a formula or a link."""

import re
from collections.abc import Iterable
from typing import IO

import pyarrow as pa
import xlsxwriter

from covey.data.cells.text import as_text
from covey.errors import CoveyError
from covey.progress import report

MOST_ROWS = 1_048_575
_LONGEST_CELL = 32_767
_LARGEST_EXACT = 1e15
_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,13})(\.[0-9]+)?")


def check_fits_a_sheet(rows: int) -> None:
    if rows > MOST_ROWS:
        raise CoveyError(f"Excel holds at most {MOST_ROWS:,} rows. Export CSV or Parquet.")


def write_workbook(
    parts: Iterable[pa.Table], header: list[str], rows: int, numeric: list[int], file: IO[bytes]
) -> None:
    """In the `numeric` columns, text that is a plain number becomes one."""
    options = {
        "constant_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "default_date_format": "yyyy-mm-dd",
    }
    with xlsxwriter.Workbook(file, options) as workbook:
        sheet, bold, row = workbook.add_worksheet("Clusters"), workbook.add_format({"bold": True}), 0
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 14)
        for place, name in enumerate(header):
            sheet.write_string(0, place, name, bold)
        for table in (part.slice(start, 2000) for part in parts for start in range(0, len(part), 2000)):
            report("Writing the rows", row / rows)
            for cells in zip(*map(_values, table.columns), strict=True):
                row += 1
                for place, cell in enumerate(cells):
                    if cell is None or cell == "" or cell != cell:
                        continue
                    if isinstance(cell, str) and place in numeric and _PLAIN.fullmatch(cell):
                        cell = float(cell)
                    if isinstance(cell, str) and len(cell) > _LONGEST_CELL:
                        raise CoveyError(f"Row {row:,} has a cell too long for Excel. Export CSV or Parquet.")
                    if isinstance(cell, str) or (isinstance(cell, int | float) and not abs(cell) < _LARGEST_EXACT):
                        sheet.write_string(row, place, str(cell))
                    else:
                        sheet.write(row, place, cell)


def _values(column: pa.ChunkedArray) -> list[object]:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_date)
    return (column if any(is_kind(column.type) for is_kind in kinds) else as_text(column)).to_pylist()
