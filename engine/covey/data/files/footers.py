"""Remarks and totals under a table."""

import re

import numpy as np
import pyarrow as pa

from covey.data.cells.column import kind_of_cell, read_column
from covey.data.cells.shapes import shape_of
from covey.data.files.grid import quoted, rows_at, take_rows

_MOST_FOOTERS = 12
_TAIL_ROWS = 24
_SENTENCE_WORDS = 3
_REMARK = re.compile(
    r"```|#(?!\w*\d\w*$)|[*©]|\(?\d+ rows|(sources?|notes?|exported|generated|created|end of)\b|(eof|end)$",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totaal|totale)\b", re.IGNORECASE)


def without_footers(cells: pa.Table, filled: np.ndarray, is_whole: bool) -> tuple[np.ndarray, list[str]]:
    """The filled rows up to the last one of data, and a note on each of the others."""
    notes = []
    for _ in range(min(_MOST_FOOTERS, len(filled) - 1)):
        (last,) = rows_at(cells, filled[-1:])
        places = [place for place, cell in enumerate(last) if cell.strip()]
        if len(places) == 1 < len(last) and _is_remark(cells, filled[-_TAIL_ROWS:], places[0]):
            what = "a remark"
        elif _TOTAL.match(last[places[0]].strip()) and any(
            _ends_in_total(take_rows(cells.select([place]), filled).column(0), is_whole) for place in places[1:]
        ):
            what = "a row of totals"
        else:
            break
        notes.append(f"Left out {what} at the end: {quoted(last)}.")
        filled = filled[:-1]
    return filled, notes


def _is_remark(cells: pa.Table, tail: np.ndarray, place: int) -> bool:
    """The last row has one cell. That may as well be the ID or name of a row whose values are missing."""
    rows = [[cell.strip() for cell in row] for row in rows_at(cells, tail)]
    text = rows[-1][place]
    full = [at for at, row in enumerate(rows) if sum(map(bool, row)) > 1]
    above = [rows[at][place] for at in full]
    if kind_of_cell(text) != "text" or shape_of(text) in map(shape_of, above):
        return False
    if _REMARK.match(text):
        return not above or not all(map(_REMARK.match, above))
    if not full:
        return False
    steps = np.diff(tail)
    is_apart = steps[full[-1] :].max() > steps.min()
    words = len(text.split())
    if kind_of_cell(above[-1]) in ("number", "date") or kind_of_cell(above[0]) in ("number", "date"):
        return words >= _SENTENCE_WORDS or (is_apart and not any(map(str.isdigit, text)))
    return is_apart and words > max(1, *(len(cell.split()) for cell in above))


def _ends_in_total(column: pa.ChunkedArray, is_whole: bool) -> bool:
    values = read_column(column).values
    if values.dtype.kind not in "if":
        return False
    rest, total = values.iloc[:-1], values.iloc[-1]
    if is_whole:
        return bool(np.isclose(rest.sum(), total, rtol=1e-3))
    # Of a file's last part, a total can only be known as far larger than any row.
    return bool(abs(total) > max(abs(rest.sum()), 10 * rest.abs().max()))
