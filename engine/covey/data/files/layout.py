"""Where a grid's table starts, which of its columns belong to it, and what they are called."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.column import kind_of_cell
from covey.data.files.grid import Grid, blank_rows, first_columns, quoted, rows_at, take_rows
from covey.data.files.groups import joined_names
from covey.data.files.header import JUDGED_COLUMNS, Head, Header
from covey.data.preparing.roles import is_id_name
from covey.errors import CoveyError
from covey.wording import counted

_HEAD_ROWS = 100
# Notes beside a table fill less than this share of its rows. It takes less to be a column if there is a name above.
_SPARSE, _SPARSE_WITH_NAME = 0.5, 0.1


class Layout(NamedTuple):
    header_row: int | None  # the setting that gives this layout: from 1, 0 for no header, or None if no number does
    start: int  # the grid's first row of data
    header: list[list[str]]  # its rows, as typed
    header_length: int  # in cells, blank ones too
    names: dict[int, str]  # of the columns that are kept
    edge: int  # the first column that is beside the table
    kinds: list[str]  # of the usual cell in each of the first columns
    keeps_empty_lines: bool
    is_text: bool
    notes: list[str]


def find_layout(grid: Grid, header_row: int | None, is_text: bool) -> Layout:
    """The grid may be only the start of its file."""
    cells = grid.cells
    places = np.flatnonzero(~blank_rows(cells))
    if not len(places):
        raise CoveyError("The file has no cells with anything in them.")
    head = Head(rows_at(first_columns(cells, JUDGED_COLUMNS), places[:_HEAD_ROWS]), places[:_HEAD_ROWS], grid.merges)
    found = head.find_header() if header_row is None else _given_header(header_row, head.places)
    body = places[found.start :]
    if not len(body):
        raise CoveyError("The file has a header but no rows.")
    if found.rows:
        above = places[found.rows.start : found.start]
        header = rows_at(cells, above)
        names = joined_names(dict(zip(places[found.rows].tolist(), header, strict=False)), grid.merges)
        header_row = int(above[0]) + 1 if len(above) == 1 else None
        start, length = int(above[-1]) + 1, int(grid.lengths[above].max())
    else:
        header, names = [], [""] * cells.num_columns
        header_row = None if found.start else 0  # 0 would make data of the titles
        start, length = int(body[0]), cells.num_columns
    unnamed = [place for place, name in enumerate(names) if not name.strip()]
    shares = {place: _filled_share(cells, place, body) for place in unnamed}
    edge = _find_edge(cells, names, shares, body, is_text) if header else len(names)
    used = [place for place in range(edge) if shares.get(place, 1)]
    if header and is_text and _lacks_a_first_name(cells, names, shares, used, body):
        names = ["", *names[:-1]]
    is_double_spaced = len(body) > 2 and np.diff(body).min() > 1
    return Layout(
        header_row,
        start,
        header,
        max(length, edge),
        {place: names[place] for place in used},
        edge,
        head.usual.tolist(),
        len(used) == 1 and not is_double_spaced,
        is_text,
        _notes(head, found),
    )


def _given_header(header_row: int, places: np.ndarray) -> Header:
    if header_row == 0:
        return Header(range(0), 0)
    if header_row - 1 not in places:
        raise CoveyError(f"Row {header_row} cannot be the header: it is empty, or too far down.")
    at = int(np.searchsorted(places, header_row - 1))
    return Header(range(at, at + 1), at + 1)


def _notes(head: Head, found: Header) -> list[str]:
    notes = []
    if not found.rows:
        notes.append("No header row was found, so every row is data and the columns are numbered.")
    titles = found.rows.start if found.rows else found.start
    if titles:
        notes.append(f"Left out {counted(titles, 'line')} of titles, starting {quoted(head.rows[0])}.")
    if len(found.rows) > 1:
        notes.append(f"Joined {len(found.rows)} header rows into the columns' names.")
    if found.rows and found.start > found.rows.stop:
        lines, first = counted(found.start - found.rows.stop, "line"), quoted(head.rows[found.rows.stop])
        notes.append(f"Left out {lines} of units or descriptions under the header, starting {first}.")
    return notes


def _filled_share(cells: pa.Table, place: int, body: np.ndarray) -> float:
    return float(np.mean(~blank_rows(cells.select([place]))[body]))


def _find_edge(cells: pa.Table, names: list[str], shares: dict[int, float], body: np.ndarray, is_text: bool) -> int:
    """Nearly empty columns at the right are not the table's, if they have no name or an empty column parts them."""
    edge, has_passed_name = len(names), False
    for place in range(len(names) - 1, max(0, min(shares, default=len(names)) - 1), -1):
        if place not in shares:
            has_passed_name = True
            if _filled_share(cells, place, body) >= _SPARSE_WITH_NAME:
                break
        elif shares[place] >= _SPARSE:
            break
        elif shares[place] == 0 or (not has_passed_name and (is_text or _starts_with_text(cells, place, body))):
            edge = place
    return edge


def _starts_with_text(cells: pa.Table, place: int, body: np.ndarray) -> bool:
    first = body[blank_rows(cells.select([place]))[body].argmin()]
    return kind_of_cell(cells.column(place)[first].as_py().strip()) == "text"


def _lacks_a_first_name(
    cells: pa.Table, names: list[str], shares: dict[int, float], used: list[int], body: np.ndarray
) -> bool:
    """R writes no name above its row names, which leaves the last column without one."""
    if not used or shares.get(used[-1]) != 1 or used[-1] - 1 in shares or len(used) < 2 or is_id_name(names[0]):
        return False
    column = take_rows(cells.select([0]), body).column(0)
    first = column[:2].to_pylist()
    is_unique = pc.count_distinct(column).as_py() == len(column)
    return is_unique and (first == ["1", "2"] or kind_of_cell(first[0]) == "text")
