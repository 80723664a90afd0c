"""The largest input that Covey takes."""

from covey.errors import CoveyError

MOST_BYTES = 1_000_000_000
MOST_UNPACKED_BYTES = 2_000_000_000
MOST_ROWS = 20_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 250_000_000
MOST_SHEET_CELLS = 30_000_000


def check_bytes(size: int, unpacked: bool = False) -> None:
    limit = MOST_UNPACKED_BYTES if unpacked else MOST_BYTES
    if size > limit:
        verb = "unpacks to" if unpacked else "is"
        raise CoveyError(f"The file {verb} more than {limit / 1e9:g} GB, which is Covey's limit. Use part of it.")


def check_shape(rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    for count, limit, what in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, most_cells, "cells"),
    ):
        if count > limit:
            raise CoveyError(f"The table has {count:,} {what}, and Covey's limit is {limit:,}. Use part of it.")
