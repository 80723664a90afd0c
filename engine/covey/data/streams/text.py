"""Delimited text as a stream. The first chunk settles the layout, and the same code splits every chunk."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from covey.data.files.delimited import Grid, UnclosedQuote, decoding, find_encoding, find_separator, split_cells
from covey.data.files.formats import GZIP, Cells, refuse_other_kinds
from covey.data.files.layout import continue_table, find_table
from covey.data.reading import Reading
from covey.data.streams.base import Stream
from covey.errors import CoveyError
from covey.progress import report

CHUNK = 1 << 24  # characters


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The content, and the file itself, whose position tells the progress."""
    try:
        with path.open("rb") as file, gzip.open(file) if file.peek(2).startswith(GZIP) else file as content:
            yield cast(IO[bytes], content), file
    except (OSError, EOFError, zlib.error) as error:
        raise CoveyError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or 'it is damaged or cut short'}."
        ) from None


class TextStream(Stream):
    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        with unpacked(path) as (content, _):
            refuse_other_kinds(content.read(CHUNK))
            content.seek(0)
            encoding, doubts = find_encoding(content, reading.encoding)
        self._reading = replace(reading, encoding=encoding)
        grid, _, is_last = next(self._grids("Reading the file"))
        table, self._layout, notes = find_table(grid, reading.header_row, is_text=True, is_whole=is_last)
        self.row_bytes = table.nbytes / len(table)
        self.head = Cells(table, "Text", replace(self._reading, header_row=self._layout.header_row), notes, doubts, [])

    def batches(self, step: str) -> Iterator[pa.Table]:
        rows = 0
        for grid, first_row, is_last in self._grids(step):
            table, notes = (
                continue_table(grid, self._layout, first_row, is_last) if first_row else (self.head.table, [])
            )
            self.head.notes.extend(note for note in notes if note not in self.head.notes and len(self.head.notes) < 9)
            if len(table):
                rows += len(table)
                yield table
        self.rows = rows

    def _grids(self, step: str) -> Iterator[tuple[Grid, int, bool]]:
        """Each with the file's rows before it, and whether it is the last. The last is never short."""
        size, rows, lines = self.path.stat().st_size, 0, 0
        with unpacked(self.path) as (content, file), decoding(str(self._reading.encoding)):
            text = io.TextIOWrapper(content, self._reading.encoding, newline="")
            chunk, is_last = (text.read(CHUNK) + text.readline(CHUNK)).removeprefix("\ufeff"), False
            while not is_last:
                report(step, file.tell() / size)
                coming = text.read(CHUNK) + text.readline(CHUNK)
                is_last = len(coming) < CHUNK
                grid, data, carried = self._split((chunk + coming * is_last).encode(), lines, is_last)
                yield grid, rows, is_last
                rows, lines = rows + len(grid[0] if grid else ()), lines + (data.count(b"\n") or data.count(b"\r"))
                chunk = carried.decode() + coming

    def _split(self, data: bytes, lines: int, is_last: bool) -> tuple[Grid, bytes, bytes]:
        """The grid, its text, and any record at the end whose quoted cell goes on in the next chunk."""
        if (separator := self._reading.separator) is None:
            self._reading = replace(self._reading, separator=(separator := find_separator(data)))
        try:
            return split_cells(data, separator), data, b""
        except UnclosedQuote as error:
            if is_last or error.line == 1:
                raise UnclosedQuote(lines + error.line) from None
            whole = b"".join(data.splitlines(keepends=True)[: error.line - 1])
            return split_cells(whole, separator), whole, data[len(whole) :]
