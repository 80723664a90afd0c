"""Delimited text to a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, zip_longest
from typing import IO

import chardet
import clevercsv
import pyarrow as pa
from pyarrow import csv as arrow_csv

from covey.data.cells.numbers import is_number
from covey.data.limits import check_shape
from covey.data.reading import SPACES
from covey.errors import CoveyError
from covey.progress import checkpoint

Grid = list[pa.ChunkedArray]  # columns of text, with no nulls

_SURE_ENCODING = 0.03
# Those that spreadsheets and databases save. Among all that exist, a few accents fit too many.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)),
    *("gb18030", "big5hkscs", "euc-jp"),
)
_TELLING_BYTES = 200_000
_HEAD_ROWS = 80
_DIALECT_CHARACTERS = 20_000
_BATCH_CELLS = 500_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)

csv.field_size_limit(2**31 - 1)


class UnclosedQuote(CoveyError):
    def __init__(self, line: int) -> None:
        super().__init__(
            f'Line {line:,} has a quotation mark (") that does not close at the end of its cell. Close it or remove it.'
        )
        self.line = line


def find_encoding(content: IO[bytes], given: str | None) -> tuple[str, list[str]]:
    """With any doubt about it."""
    if given:
        return given, []
    found = chardet.detect(_telling_lines(content), max_bytes=1 << 22, include_encodings=_ENCODINGS)
    if (encoding := found["encoding"]) is None:
        raise CoveyError("The file is not text, a workbook or Parquet. Save the table as CSV and try again.")
    doubt = (
        f"The file has too few accented letters to show its encoding, and is read as {encoding}. If they look "
        "wrong, choose the encoding. Excel in Western Europe and the Americas saves cp1252."
    )
    return encoding, [doubt] if found["confidence"] < _SURE_ENCODING else []


def _telling_lines(content: IO[bytes]) -> bytes:
    """The start of a file of any size, and its next lines with other letters than ASCII, however far down."""
    lines = content.read(_TELLING_BYTES) + content.readline(_TELLING_BYTES)
    is_wide = b"\0" in lines  # UTF-16 cannot be cut into lines as bytes
    while (
        not is_wide and len(lines) < 2 * _TELLING_BYTES and (chunk := content.read(1 << 20) + content.readline(1 << 20))
    ):
        checkpoint()
        if not chunk.isascii():
            lines += b"".join(line for line in chunk.splitlines(keepends=True) if not line.isascii())
    return lines


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except LookupError:
        raise CoveyError(f"There is no encoding named {encoding!r}.") from None
    except UnicodeError:
        raise CoveyError(f"The file is not {encoding} text. Choose its encoding, or save it as UTF-8.") from None


def _lines(text: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")


def find_separator(text: bytes) -> str:
    """The separator, or "" for a single column."""
    lines = list(islice(filter(str.strip, _lines(text)), _HEAD_ROWS))
    if not lines:
        return ""
    if declared := _SEPARATOR_LINE.fullmatch(lines[0]):
        return declared[1]
    if len(lines) > 1 and not re.search(r"[,;\t|]|\d", lines[0]) and all(map(is_number, lines[1:])):
        return ""  # one name above numbers like 1,5
    body = [line.split() for line in lines[len(lines) // 2 :]]
    width, count = Counter(map(len, body)).most_common(1)[0]
    is_spaced = width > 1 and count >= 0.9 * len(body) and not re.search(r"[;\t|]", lines[len(lines) // 2])
    if is_spaced and all(map(is_number, body[0])):
        return SPACES
    sample = "".join(line.rstrip("\r\n")[: _DIALECT_CHARACTERS // 10] + "\n" for line in lines)
    sample = sample[: sample.rfind("\n", 0, _DIALECT_CHARACTERS) + 1].replace("\0", "")
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    # Where it sees no table, a mark that is on nearly every line still makes one.
    usual = (mark for mark in "\t;|," if sum(mark in line for line in lines) >= 0.8 * len(lines))
    separator = (dialect and dialect.delimiter) or next(usual, "")
    return separator or (SPACES if is_spaced and any(map(is_number, body[0])) else "")


def split_cells(text: bytes, separator: str) -> Grid:
    """A row of the grid per row of the file, empty ones too. Short rows are padded."""
    if len(separator.encode()) > 1 or separator in ('"', "\r", "\n"):
        raise CoveyError(f"{separator!r} cannot be a separator. Give one character, such as a comma.")
    head = list(islice(_rows(text, separator), _HEAD_ROWS))
    width = max(map(len, head), default=0)
    lines = text.count(b"\n") or text.count(b"\r")
    check_shape(lines, 1, is_grid=True)  # before any work; with quotes, a row may span lines
    check_shape(lines if b'"' not in text else len(head), width, is_grid=True)
    if separator not in ("", SPACES) and not _has_spaced_quotes(text, separator):
        skipped = next((number for number, row in enumerate(head) if len(row) == width), 0)
        if (rest := _split_regular(text, separator, width, skipped)) is not None:
            top = to_columns(head[:skipped], width)
            return [pa.chunked_array([above, *below.chunks]) for above, below in zip(top, rest, strict=True)]
    return grid_of(_rows(text, separator), width)


def _has_spaced_quotes(text: bytes, separator: str) -> bool:
    return f'{separator} "'.encode() in text[:_DIALECT_CHARACTERS].replace(f'{separator} ""'.encode(), b"")


def _rows(text: bytes, separator: str) -> Iterator[list[str]]:
    lines = map(str.strip, _lines(text)) if separator == SPACES else _lines(text)
    skip_spaces = separator == SPACES or _has_spaced_quotes(text, separator)
    reader = csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=skip_spaces, strict=True)
    finished = 0
    try:
        for row in reader:
            if reader.line_num > finished + 2 and _holds_rows(separator.join(row), separator):
                raise csv.Error
            finished = reader.line_num
            yield row
    except csv.Error:
        raise UnclosedQuote(finished + 1) from None


def _holds_rows(record: str, separator: str) -> bool:
    """Two stray quotation marks make one cell of all the rows between them."""
    counts = {line.count(separator) for line in record.splitlines()}
    return bool(separator.strip(" ")) and len(counts) == 1 and counts != {0}


def _split_regular(text: bytes, separator: str, width: int, skipped: int) -> Grid | None:
    """The fast way. It gives up on uneven rows, and on line breaks in cells, which may be an unclosed quote."""
    names = [str(number) for number in range(width)]
    start = sum(len(line.encode()) for line in islice(_lines(text), skipped))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)[start:]),
            arrow_csv.ReadOptions(column_names=names, block_size=max(1 << 22, width << 15)),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if b'"' in text and _has_line_break(table):
        return None
    check_shape(table.num_rows, width, is_grid=True)
    return list(table.columns)


def _has_line_break(table: pa.Table) -> bool:
    contents = (bytes(chunk.buffers()[2] or b"") for column in table.columns for chunk in column.chunks)
    return any(b"\n" in content or b"\r" in content for content in contents)


def to_columns(rows: list[list[str]], width: int) -> list[pa.Array]:
    return [pa.array(column[1:], pa.string()) for column in zip_longest([""] * width, *rows, fillvalue="")]


def grid_of(rows: Iterator[list[str]], width: int) -> Grid:
    """Gather rows in batches, since Python's strings take many times the room of Arrow's."""
    batches: list[list[pa.Array]] = []
    count = 0
    while batch := list(islice(rows, _BATCH_CELLS // max(width, 1) + 1)):
        checkpoint()
        count, width = count + len(batch), max(width, *map(len, batch))
        check_shape(count, width, is_grid=True)
        batches.append(to_columns(batch, width))
    return [
        pa.chunked_array(
            [part[place] if place < len(part) else pa.repeat("", len(part[0])) for part in batches if part]
        )
        for place in range(width)
    ]
