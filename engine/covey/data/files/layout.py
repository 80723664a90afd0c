"""Find the table in a grid: its header, and its rows without titles, footers and empty lines."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.column import kind_of_cell, read_column
from covey.data.files.delimited import Grid
from covey.data.files.header import Head
from covey.data.roles import is_id_name
from covey.errors import CoveyError
from covey.wording import counted

_HEAD_ROWS = 100
_TAIL_ROWS = 12
_REMARK = re.compile(r"```|[#*©]|\(?\d+ rows|(sources?|notes?|exported|generated|created|end of)\b", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totaal|totale)\b", re.IGNORECASE)


class Layout(NamedTuple):
    header_row: int  # counted from 1; 0 for none
    header: list[str]  # a cell for each column of the grid
    names: dict[int, str]  # of the columns that are kept


def find_table(
    grid: Grid, header_row: int | None, is_text: bool, is_whole: bool = True
) -> tuple[pa.Table, Layout, list[str]]:
    """The table, its layout, and a note on everything left out. A grid that is not whole is a file's start."""
    places = np.flatnonzero(~_matching_rows(grid, [""] * len(grid)))
    if not len(places):
        raise CoveyError("The file has no cells with anything in them.")
    head = _rows_at(grid, places[:_HEAD_ROWS])
    if header_row is None:
        header, start = Head(head, places[:_HEAD_ROWS]).find_header()
    elif header_row == 0:
        header, start = None, 0
    elif header_row - 1 in places[:_HEAD_ROWS]:
        start = (header := int(np.searchsorted(places, header_row - 1))) + 1
    else:
        raise CoveyError(f"Row {header_row} cannot be the header: it is empty, or too far down.")
    names = [""] * len(grid) if header is None else head[header]
    notes = (
        [] if header is not None else ["No header row was found, so every row is data and the columns are numbered."]
    )
    if skipped := [row for number, row in enumerate(head[:start]) if number != header]:
        notes.append(f"Left out {counted(len(skipped), 'line')} of titles or units, starting {_quoted(skipped[0])}.")
    body = _without_repeats(grid, places[start:], names, notes)
    if is_whole:
        body = _without_footers(grid, body, notes, is_whole)
    if not len(body):
        raise CoveyError("The file has a header but no rows.")
    columns = [_take(column, body) for column in grid]
    used = [place for place, name in enumerate(names) if name.strip() or not _is_blank(columns[place]).all()]
    fitted = _fit_header(names, used, columns, body) if header is not None and is_text else names
    layout = Layout(0 if header is None else int(places[header]) + 1, names, {place: fitted[place] for place in used})
    return pa.Table.from_arrays([columns[place] for place in used], list(layout.names.values())), layout, notes


def continue_table(grid: Grid, layout: Layout, rows_before: int, is_last: bool) -> tuple[pa.Table, list[str]]:
    """A later part of the file whose start had this layout."""
    blanks, notes = pa.chunked_array([pa.repeat("", len(grid[0]) if grid else 0)]), list[str]()
    grid = [*grid, *[blanks] * (len(layout.header) - len(grid))]
    header = [*layout.header, *[""] * (len(grid) - len(layout.header))]
    body = _without_repeats(grid, np.flatnonzero(~_matching_rows(grid, [""] * len(grid))), header, notes)
    body = _without_footers(grid, body, notes, is_whole=False) if is_last else body
    columns = [_take(column, body) if len(body) else column[:0] for column in grid]
    for place, column in enumerate(columns):
        if place not in layout.names and (overruns := ~_is_blank(column)).any():
            raise _overrun(rows_before + body[overruns.argmax()], len(layout.names))
    return pa.Table.from_arrays([columns[place] for place in layout.names], list(layout.names.values())), notes


def _without_repeats(grid: Grid, body: np.ndarray, header: list[str], notes: list[str]) -> np.ndarray:
    if any(header) and len(grid) > 1 and (repeats := _matching_rows(grid, header)[body]).any():
        notes.append(f"Left out {counted(repeats.sum(), 'repeat')} of the header.")
        return body[~repeats]
    return body


def _without_footers(grid: Grid, body: np.ndarray, notes: list[str], is_whole: bool) -> np.ndarray:
    for _ in range(min(_TAIL_ROWS, len(body) - 1)):
        if not (what := _as_footer(grid, body, is_whole)):
            break
        notes.append(f"Left out {what} at the end: {_quoted(_rows_at(grid, body[-1:])[0])}.")
        body = body[:-1]
    return body


def _overrun(row: int, width: int) -> CoveyError:
    return CoveyError(
        f"Row {row + 1:,} has more cells than the header's {width}. "
        "If one of its values holds the separator, put that value in quotation marks."
    )


def _fit_header(names: list[str], used: list[int], columns: Grid, body: np.ndarray) -> list[str]:
    """Refuse rows that overrun the header, since their cells may have slid into the wrong columns."""
    last = max(place for place, name in enumerate(names) if name.strip() or place == 0)
    for place in (place for place in used if place > last):
        overruns = ~_is_blank(columns[place])
        if overruns.all() and used[-1] == last + 1 and _are_row_names(columns[0]) and not is_id_name(names[0]):
            return ["", *names[:-1]]  # R writes no name above its row names
        if overruns.mean() < 0.5:
            raise _overrun(body[overruns.argmax()], last + 1)
    return names


def _are_row_names(column: pa.ChunkedArray) -> bool:
    first = column[:2].to_pylist()
    return (first == ["1", "2"] or kind_of_cell(first[0]) == "text") and pc.count_distinct(column).as_py() == len(
        column
    )


def _as_footer(grid: Grid, body: np.ndarray, is_whole: bool) -> str:
    """What the last row is, if it is not data."""
    tail = _rows_at(grid, body[-_TAIL_ROWS - 1 :])
    filled = [(place, cell.strip()) for place, cell in enumerate(tail[-1]) if cell.strip()]
    place, text = filled[0]
    if len(filled) == 1 and len(grid) > 1 and kind_of_cell(text) == "text":
        sizes = np.array([sum(bool(cell.strip()) for cell in row) for row in tail])
        last_full = np.flatnonzero(sizes > 1)[-1:]
        is_apart = len(last_full) and body[-1] - body[-len(tail) + last_full[0]] >= len(tail) - last_full[0]
        if _REMARK.match(text) or (is_apart and " " in text) or kind_of_cell(tail[0][place]) in ("number", "date"):
            return "a remark"
    if _TOTAL.match(text):
        for place, _ in filled[1:]:
            values = read_column(_take(grid[place], body)).values
            if values.dtype.kind not in "if":
                continue
            rest, total = values.iloc[:-1].sum(), values.iloc[-1]
            # Of a file's last part, a total can only be known as far larger than any row.
            if (
                np.isclose(rest, total, rtol=1e-3)
                if is_whole
                else abs(total) > max(abs(rest), 10 * values.iloc[:-1].abs().max())
            ):
                return "a row of totals"
    return ""


def _matching_rows(grid: Grid, cells: list[str]) -> np.ndarray:
    """Which rows hold just these cells. Most are ruled out by their first column."""
    matches = np.ones(len(grid[0]) if grid else 0, dtype=bool)
    for column, cell in zip(grid, cells, strict=True):
        rows = np.flatnonzero(matches)
        if not len(rows):
            break
        matches[rows] = pc.equal(pc.utf8_trim_whitespace(_take(column, rows)), cell.strip()).to_numpy()
    return matches


def _is_blank(column: pa.ChunkedArray) -> np.ndarray:
    return _matching_rows([column], [""])


def _take(column: pa.ChunkedArray, rows: np.ndarray) -> pa.ChunkedArray:
    """`rows` are in order. A run of them is a view."""
    span = column.slice(int(rows[0]), int(rows[-1] - rows[0]) + 1)
    return span if len(span) == len(rows) else span.take(rows - rows[0])


def _rows_at(grid: Grid, rows: np.ndarray) -> list[list[str]]:
    return [list(row) for row in zip(*(_take(column, rows).to_pylist() for column in grid), strict=True)]


def _quoted(row: list[str]) -> str:
    return f"“{' '.join(filter(None, row))[:60].strip()}”"
