"""Find the table in a grid: its header, and its rows without titles, footers and empty lines."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.column import kind_of_cell, read_column
from covey.data.files.delimited import Grid
from covey.data.roles import is_id_name
from covey.errors import CoveyError
from covey.wording import counted

_HEAD_ROWS = 100
_JUDGED_COLUMNS = 60
_TAIL_ROWS = 12
_UNIT = re.compile(r"[(\[].*[)\]]|\S{0,4}|.*[/%°].*|years|units?|count|date|text|number")
_REMARK = re.compile(r"```|[#*©]|\(?\d+ rows|(sources?|notes?|exported|generated|created|end of)\b", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totaal|totale)\b", re.IGNORECASE)


def find_table(grid: Grid, header_row: int | None, is_text: bool) -> tuple[pa.Table, int, list[str]]:
    """The table, the number of its header's row (0 for none), and a note on everything left out."""
    places = np.flatnonzero(~_matching_rows(grid, [""] * len(grid)))
    if not len(places):
        raise CoveyError("The file has no cells with anything in them.")
    head = _rows_at(grid, places[:_HEAD_ROWS])
    if header_row is None:
        header, start = _Head(head, places[:_HEAD_ROWS]).find_header()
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
    body = places[start:]
    if header is not None and len(grid) > 1 and (repeats := _matching_rows(grid, names)[body]).any():
        notes.append(f"Left out {counted(repeats.sum(), 'repeat')} of the header.")
        body = body[~repeats]
    while len(body) > 1 and len(places) - start - len(body) < _TAIL_ROWS and (what := _as_footer(grid, body)):
        notes.append(f"Left out {what} at the end: {_quoted(_rows_at(grid, body[-1:])[0])}.")
        body = body[:-1]
    if not len(body):
        raise CoveyError("The file has a header but no rows.")
    columns = [_take(column, body) for column in grid]
    used = [place for place, name in enumerate(names) if name.strip() or not _is_blank(columns[place]).all()]
    if header is not None and is_text:
        names = _fit_header(names, used, columns, body)
    table = pa.Table.from_arrays([columns[place] for place in used], names=[names[place] for place in used])
    return table, 0 if header is None else int(places[header]) + 1, notes


class _Head:
    """The first filled rows, each judged against the kinds of value that its columns go on to hold."""

    def __init__(self, rows: list[list[str]], places: np.ndarray) -> None:
        self.rows, self.places = [[cell.strip() for cell in row[:_JUDGED_COLUMNS]] for row in rows], places
        self.kinds = np.array([[kind_of_cell(cell) for cell in row] for row in self.rows])
        self.filled = np.array([sum(map(bool, row)) for row in self.rows])
        later = self.kinds[len(rows) // 2 :]
        tallies = [Counter(column[column != "blank"]).most_common(1) for column in later.T]
        usual = np.array([tally[0][0] if tally else "blank" for tally in tallies])
        self.valued = np.isin(usual, ["number", "date"])
        self.is_wide = self.filled > np.median(self.filled[len(rows) // 2 :]) / 2
        self.fitting = (self.kinds == usual)[:, self.valued].sum(axis=1)
        self.misfits = ((self.kinds != usual) & (self.kinds != "blank"))[:, self.valued].sum(axis=1)

    def find_header(self) -> tuple[int | None, int]:
        """The header's position, and that of the first row of data."""
        first_wide = int(self.is_wide.argmax())
        if not self.valued.any():
            below = self.rows[first_wide + 1 :]
            recurring = sum(
                any(cell == row[place] for row in below) for place, cell in enumerate(self.rows[first_wide])
            )
            is_data = recurring > self.filled[first_wide] / 2 and self.rows[first_wide] not in below
            return (None, first_wide) if is_data else (first_wide, first_wide + 1)
        is_names = (self.misfits > self.fitting) & (2 * self.misfits >= self.valued.sum())
        is_data = self.is_wide & (self.fitting > 0) & ~is_names
        first = next(
            (at for at in np.flatnonzero(is_data).tolist() if not self._is_preamble(at, is_names)), len(self.rows)
        )
        if len(named := np.flatnonzero((is_names & self.is_wide)[:first])):
            last = int(named[-1])
            if last and self._are_units(last) and is_names[last - 1] and self.places[last] == self.places[last - 1] + 1:
                return last - 1, last + 1
            # The last text row is a row of data if the one above it names more columns.
            if len(named) > 1 and self.filled[named[-2]] == self.filled[last] and self.fitting[last]:
                return int(named[-2]), int(named[-2]) + 1
            return last, last + 1 + (last + 1 < first and self._has_only_units(last + 1))
        if first < len(self.rows) and (self.misfits[first] or self._is_numbered(first)):
            return int(first), int(first) + 1
        return None, int((self.fitting + (self.filled > 1) > 0).argmax())

    def _is_preamble(self, at: int, is_names: np.ndarray) -> bool:
        """Export details like "Rows, 150" look like data, but a header follows them."""
        for later in np.flatnonzero((is_names & self.is_wide)[at + 1 : at + 8]) + at + 1:
            if self.rows[later] in self.rows[:at]:
                return False
            gap = self.places[later] - self.places[at] > later - at
            return bool(gap or self.filled[later] > self.filled[at:later].max() or self.misfits[at:later].all())
        return False

    def _are_units(self, at: int) -> bool:
        row, above = self.rows[at], self.rows[at - 1]
        names = [cell for cell in above if cell]
        return len(set(names)) == len(names) >= self.filled[at] and all(_UNIT.fullmatch(cell.lower()) for cell in row)

    def _has_only_units(self, at: int) -> bool:
        """Text under the other columns could be an ID, in a row whose values are all missing."""
        return bool(self.valued[[bool(cell) for cell in self.rows[at]]].all()) and self._are_units(at)

    def _is_numbered(self, at: int) -> bool:
        """Columns named by years, or 0, 1, 2 as pandas leaves them."""

        def is_series(row: list[str]) -> bool:
            cells = [cell for cell, valued in zip(row, self.valued, strict=True) if valued and cell]
            if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
                return False
            values = list(map(int, cells))
            steps = {second - first for first, second in pairwise(values)}
            are_years = len(steps) == 1 and 0 not in steps and min(values) >= 1800 and max(values) <= 2100
            has_fractions = any("." in cell for later in self.rows[at + 1 :] for cell in later)
            return are_years or (steps == {1} and values[0] == 0 and (has_fractions or len(values) > 4))

        return is_series(self.rows[at]) and not any(map(is_series, self.rows[at + 1 :]))


def _fit_header(names: list[str], used: list[int], columns: Grid, body: np.ndarray) -> list[str]:
    """Refuse rows that overrun the header, since their cells may have slid into the wrong columns."""
    last = max(place for place, name in enumerate(names) if name.strip() or place == 0)
    for place in (place for place in used if place > last):
        overruns = ~_is_blank(columns[place])
        if overruns.all() and used[-1] == last + 1 and _are_row_names(columns[0]) and not is_id_name(names[0]):
            return ["", *names[:-1]]  # R writes no name above its row names
        if overruns.mean() < 0.5:
            raise CoveyError(
                f"Row {body[overruns.argmax()] + 1:,} has more cells than the header's {last + 1}. "
                "If one of its values holds the separator, put that value in quotation marks."
            )
    return names


def _are_row_names(column: pa.ChunkedArray) -> bool:
    first = column[:2].to_pylist()
    return (first == ["1", "2"] or kind_of_cell(first[0]) == "text") and pc.count_distinct(column).as_py() == len(
        column
    )


def _as_footer(grid: Grid, body: np.ndarray) -> str:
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
            if values.dtype.kind in "if" and np.isclose(values.iloc[:-1].sum(), values.iloc[-1], rtol=1e-3):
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
