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

from covey.data.files.body import Body
from covey.data.files.delimited import find_separator, split_cells
from covey.data.files.encodings import decoding, find_encoding
from covey.data.files.formats import GZIP, Cells, refuse_other_kinds
from covey.data.files.grid import Grid
from covey.data.files.layout import find_layout
from covey.data.files.records import UnclosedQuote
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
        grid, is_last = next(self._grids("Reading the file"))
        self._layout = find_layout(grid, reading.header_row, is_text=True)
        body = Body(self._layout)
        table, _ = body.cut(grid, is_last)
        self.row_bytes = table.nbytes / max(1, len(table))
        reading = replace(self._reading, header_row=self._layout.header_row)
        self.head = Cells(table, "Text", reading, body.notes(is_last), doubts, [])

    def batches(self, step: str) -> Iterator[pa.Table]:
        body, rows = Body(self._layout), 0
        for grid, is_last in self._grids(step):
            table, _ = body.cut(grid, is_last)
            if len(table):
                rows += len(table)
                yield table
        self.rows = rows
        self.head.notes[:] = body.notes()

    def _grids(self, step: str) -> Iterator[tuple[Grid, bool]]:
        """Each with whether it is the last. The last is never short."""
        size, lines = self.path.stat().st_size, 0
        with unpacked(self.path) as (content, file), decoding(str(self._reading.encoding)):
            text = io.TextIOWrapper(content, self._reading.encoding, newline="")
            chunk, is_last = (text.read(CHUNK) + text.readline(CHUNK)).removeprefix("\ufeff"), False
            while not is_last:
                report(step, file.tell() / size)
                coming = text.read(CHUNK) + text.readline(CHUNK)
                is_last = len(coming) < CHUNK
                grid, data, carried = self._split((chunk + coming * is_last).encode(), lines, is_last)
                yield grid, is_last
                lines += data.count(b"\n") or data.count(b"\r")
                chunk = carried.decode() + coming

    def _split(self, data: bytes, lines: int, is_last: bool) -> tuple[Grid, bytes, bytes]:
        """The grid, its text, and any record at the end whose quoted cell goes on in the next chunk."""
        separator = self._reading.separator
        if separator is None:
            separator = find_separator(data)
            self._reading = replace(self._reading, separator=separator)
        try:
            return split_cells(data, separator), data, b""
        except UnclosedQuote as error:
            if is_last or error.line == 1:
                raise UnclosedQuote(lines + error.line) from None
            whole = b"".join(data.splitlines(keepends=True)[: error.line - 1])
            return split_cells(whole, separator), whole, data[len(whole) :]
