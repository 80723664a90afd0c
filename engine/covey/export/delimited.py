"""A table as CSV: every cell as typed, and no text that a spreadsheet would run."""

import re
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.column import kind_of_cell
from covey.data.cells.shapes import shapes_of
from covey.export.columns import stacks, unstacked
from covey.progress import report
from covey.threads import THREADS, parallel_map
from covey.wording import counted

_BATCH_CELLS = 500_000
_LEAST_BATCH_ROWS = 50  # each batch costs a call per column
_PHONE_NUMBER = re.compile(r"[0-9+\-() ]*")  # with no name in it, a formula can run nothing
_FORMULA_START = np.frombuffer(b"=+-@\t\r \n", np.uint8)


def write_delimited(table: pa.Table, file: IO[bytes], separator: str, header: bool = True) -> int:
    """Returns how many cells were guarded with an apostrophe."""
    guarded = 0
    if header:
        names, guarded = _defused(pa.array(table.column_names, pa.large_string()))
        file.write(f"{separator.join(_quoted(names, separator).to_pylist())}\n".encode())
    size = max(_BATCH_CELLS // table.num_columns, _LEAST_BATCH_ROWS)
    starts = range(0, table.num_rows, size)
    for first in range(0, len(starts), 4 * THREADS):
        if len(starts) > 8 * THREADS:  # a batch of a stream leaves the progress to the stream
            report("Writing the rows", first / len(starts))
        batch = starts[first : first + 4 * THREADS]
        for lines, count in parallel_map(lambda start: _lines(table.slice(start, size).columns, separator), batch):
            file.write(lines)
            guarded += count
    return guarded


def count_guarded(table: pa.Table) -> int:
    """How many cells `write_delimited` would guard."""
    names = _defused(pa.array(table.column_names, pa.large_string()))[1]
    texts = [each for each in table.columns if not _is_numeric(each.type)]
    return names + sum(_defused(text)[1] for text, _ in stacks(texts))


def guard_notes(guarded: int) -> list[str]:
    if not guarded:
        return []
    return [f"An apostrophe guards {counted(guarded, 'cell')} that a spreadsheet would run as a formula."]


def _is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_temporal(kind)


def _lines(columns: list[pa.ChunkedArray], separator: str) -> tuple[pa.Buffer, int]:
    cells: list[pa.Array] = []
    guarded = 0
    for text, count in stacks(columns):
        if not _is_numeric(columns[len(cells)].type):
            text, formulas = _defused(text)
            text = _quoted(text, separator)
            guarded += formulas
        cells += unstacked(text, count)
    lines = _joined(pc.binary_join_element_wise(*cells, _scalar(separator)), "\n")
    offsets, data = _buffers(lines)
    return pa.py_buffer(data[offsets[0] : offsets[-1]]), guarded


def _defused(cells: pa.Array) -> tuple[pa.Array, int]:
    """An apostrophe before text that starts like a formula, and a count of those. Numbers stay as they are."""
    offsets, data = _buffers(cells)
    filled = np.flatnonzero(np.diff(offsets))
    suspects = filled[np.isin(data[offsets[filled]], _FORMULA_START)]
    if not len(suspects):
        return cells, 0
    is_formula = np.zeros(len(cells), dtype=bool)
    for shape in shapes_of(cells.take(suspects)):
        text = shape.text.strip()
        is_formula[suspects[shape.rows]] = (
            text.startswith(tuple("=+-@")) and not _PHONE_NUMBER.fullmatch(text) and kind_of_cell(text) == "text"
        )
    count = int(is_formula.sum())
    return pc.if_else(is_formula, _joined("'", cells), cells) if count else cells, count


def _quoted(cells: pa.Array, separator: str) -> pa.Array:
    offsets, data = _buffers(cells)
    content = data[offsets[0] : offsets[-1]].tobytes()
    # A spreadsheet may split at another separator than ours, and so find a formula inside an unquoted cell.
    if not any(mark in content for mark in b'"\r\n,;\t'):
        return cells
    needs_quotes = pc.match_substring_regex(cells, f'["\r\n{separator}]|[,;\t] *([=@]|[-+].*[^0-9.,])')
    return pc.if_else(needs_quotes, _joined('"', pc.replace_substring(cells, '"', '""'), '"'), cells)


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*(_scalar(part) if isinstance(part, str) else part for part in (*parts, "")))


def _scalar(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())


def _buffers(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    _, offsets, data = cells.buffers()
    return np.frombuffer(offsets, np.int64)[cells.offset :][: len(cells) + 1], np.frombuffer(data or b"", np.uint8)


def write_frame(frame: pd.DataFrame, file: IO[bytes]) -> None:
    """A table that Covey made, as CSV."""
    write_delimited(pa.Table.from_pandas(frame, preserve_index=False), file, ",")
