"""A file's cells as text, before anything is known about the table in them."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.limits import check_shape
from covey.progress import checkpoint

_BATCH_CELLS = 500_000
_LEAST_BATCH_ROWS = 50  # each batch costs a call per column

type Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first cell, and of its last


class Grid(NamedTuple):
    cells: pa.Table  # a row per row of the file, padded with "" and without nulls
    lengths: np.ndarray  # the cells that each row had before padding; an empty line has none
    merges: tuple[Merge, ...] = ()


def numbered(columns: list[pa.Array] | list[pa.ChunkedArray]) -> pa.Table:
    return pa.Table.from_arrays(columns, list(map(str, range(len(columns)))))


def grid_of(rows: Iterator[list[str]], width: int) -> Grid:
    """Gather rows in batches, since Python's strings take many times the room of Arrow's."""
    batches: list[list[pa.Array]] = []
    lengths = [np.zeros(0, np.int32)]
    count = 0
    width = max(width, 1)
    while batch := list(islice(rows, max(_BATCH_CELLS // width, _LEAST_BATCH_ROWS))):
        checkpoint()
        lengths.append(np.fromiter(map(len, batch), np.int32))
        count, width = count + len(batch), max(width, int(lengths[-1].max()))
        check_shape(count, width, is_grid=True)
        padded = zip_longest([""] * width, *batch, fillvalue="")
        batches.append([pa.array(column[1:], pa.string()) for column in padded])
    columns = [
        pa.chunked_array(
            [part[place] if place < len(part) else pa.repeat("", len(part[0])) for part in batches], pa.string()
        )
        for place in range(width)
    ]
    return Grid(numbered(columns), np.concatenate(lengths))


def take_rows(cells: pa.Table, rows: np.ndarray) -> pa.Table:
    """`rows` are in order. A run of them is a view."""
    if not len(rows):
        return cells.slice(0, 0)
    span = cells.slice(int(rows[0]), int(rows[-1] - rows[0]) + 1)
    return span if len(span) == len(rows) else span.take(rows - rows[0])


def rows_at(cells: pa.Table, rows: np.ndarray | list[int]) -> list[list[str]]:
    columns = take_rows(cells, np.asarray(rows, int)).columns
    return [list(row) for row in zip(*(column.to_pylist() for column in columns), strict=True)]


def first_columns(cells: pa.Table, count: int) -> pa.Table:
    return cells.select(range(min(count, cells.num_columns)))


def matching_rows(cells: pa.Table, wanted: list[str]) -> np.ndarray:
    """Which rows hold just these cells. Most are ruled out by the first column, so each step takes more columns."""
    matches = np.ones(len(cells), dtype=bool)
    start = 0
    while start < len(wanted) and matches.any():
        rows = np.flatnonzero(matches)
        end = min(len(wanted), start + 1 + min(start, _BATCH_CELLS // len(rows)))
        part = take_rows(cells.select(range(start, end)), rows)
        found = pa.chunked_array([chunk for column in part.columns for chunk in column.chunks], pa.string())
        expected = pa.array([cell.strip() for cell in wanted[start:end]])
        expected = expected[0] if len(expected) == 1 else expected.take(np.arange(len(found)) // len(rows))
        is_same = pc.equal(pc.utf8_trim_whitespace(found), expected).to_numpy()
        matches[rows] = is_same.reshape(end - start, len(rows)).all(axis=0)
        start = end
    return matches


def blank_rows(cells: pa.Table) -> np.ndarray:
    return matching_rows(cells, [""] * cells.num_columns)


def quoted(row: list[str]) -> str:
    """The start of a row, for a note."""
    return f"“{' '.join(filter(None, row))[:60].strip()}”"
