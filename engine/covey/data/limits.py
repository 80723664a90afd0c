"""The largest input that Covey takes."""

from covey.errors import CoveyError

MOST_BYTES = 1_000_000_000
MOST_UNPACKED_BYTES = 2_000_000_000
MOST_ROWS = 20_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 250_000_000
MOST_SHEET_CELLS = 30_000_000  # also of SPSS and Stata files: their cells all pass through Python
_SPARE_ROWS = 100
_WAY_OUT = "To stream a CSV or Parquet file of any size, start Covey with its path: covey FILE."


def check_bytes(size: int, unpacked: bool = False) -> None:
    limit = MOST_UNPACKED_BYTES if unpacked else MOST_BYTES
    if size > limit:
        verb = "unpacks to" if unpacked else "is"
        raise CoveyError(f"The file {verb} more than {limit / 1e9:g} GB, which is Covey's limit in memory. {_WAY_OUT}")


def check_shape(rows: int, columns: int, most_cells: int = MOST_CELLS, is_grid: bool = False) -> None:
    """A grid still has its header and titles, which do not count."""
    counted = rows - _SPARE_ROWS * is_grid
    if columns > MOST_COLUMNS:
        raise CoveyError(f"The table has {columns:,} columns, and Covey's limit is {MOST_COLUMNS:,}. Use part of it.")
    for count, limit, what in ((counted, MOST_ROWS, "rows"), (counted * columns, most_cells, "cells")):
        if count > limit:
            raise CoveyError(f"The table has more than {limit:,} {what}, which is Covey's limit in memory. {_WAY_OUT}")
