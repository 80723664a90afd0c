"""Tell a file's format from its first bytes, and get its cells."""

import gzip
import io
import zlib
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from covey.data.files.body import Body
from covey.data.files.delimited import find_separator, split_cells
from covey.data.files.encodings import decoding, find_encoding
from covey.data.files.layout import find_layout
from covey.data.files.parquet import read_parquet
from covey.data.files.statistical import package_of, read_variables
from covey.data.files.workbook import read_sheet, with_types
from covey.data.limits import check_bytes, check_shape
from covey.data.reading import Reading
from covey.errors import CoveyError
from covey.progress import report

GZIP, PARQUET = b"\x1f\x8b", b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_TABLES = {
    b"%PDF": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "XML",
    b'{"': "JSON",
    b'[{"': "JSON",
    b"{\\rtf": "a text document",
}


class Cells(NamedTuple):
    table: pa.Table  # as typed, under the header as typed
    format: str
    reading: Reading  # with what was worked out filled in, so that it gives the same table again
    notes: list[str]
    doubts: list[str]
    sheets: list[str]
    meant: pa.Table | None = None  # where the file declares more: missing codes are null, and levels are ordered


def read_cells(data: bytes, reading: Reading) -> Cells:
    check_bytes(len(data))
    if data.startswith(GZIP):
        data = _gunzip(data)
    report("Reading the file", 0.1)
    if data.startswith(PARQUET) and b"\0" in data:
        return Cells(read_parquet(data), "Parquet", reading, [], [], [])
    package = package_of(data)
    if package:
        shown, meant, notes = read_variables(data, package, reading.encoding)
        return Cells(shown, package, reading, notes, [], [], meant)
    found = _read_workbook(data, reading) if data.startswith(_WORKBOOKS) else _read_text(data, reading)
    check_shape(*found.table.shape)
    return found


def is_streamable(start: bytes) -> bool:
    """Of a file that starts so. The others can only be read whole."""
    return not start.startswith(_WORKBOOKS) and not package_of(start)


def _read_workbook(data: bytes, reading: Reading) -> Cells:
    sheet = read_sheet(data, reading.sheet)
    layout = find_layout(sheet.grid, reading.header_row, is_text=False)
    body = Body(layout)
    table, rows = body.cut(sheet.grid, is_last=True)
    reading = replace(reading, sheet=sheet.name, header_row=layout.header_row)
    table = with_types(table, sheet, rows, layout.names)
    return Cells(table, "Workbook", reading, body.notes() + sheet.notes, [], sheet.names)


def _read_text(data: bytes, reading: Reading) -> Cells:
    refuse_other_kinds(data)
    encoding, doubts = find_encoding(io.BytesIO(data), reading.encoding)
    with decoding(encoding):
        is_utf8_already = encoding == "ascii" and data.isascii()
        text = data if is_utf8_already else data.decode(encoding).removeprefix("\ufeff").encode()
    separator = find_separator(text) if reading.separator is None else reading.separator
    grid = split_cells(text, separator)
    layout = find_layout(grid, reading.header_row, is_text=True)
    body = Body(layout)
    table, _ = body.cut(grid, is_last=True)
    reading = replace(reading, encoding=encoding, separator=separator, header_row=layout.header_row)
    return Cells(table, "Text", reading, body.notes(), doubts, [])


def refuse_other_kinds(data: bytes) -> None:
    if not data or data.isspace():
        raise CoveyError("The file is empty.")
    start = b"".join(data[:100].split()).lower()
    for mark, kind in _NOT_TABLES.items():
        if start.startswith(mark.lower()):
            raise CoveyError(f"The file is {kind}, not a table. Save the table as CSV, Excel or Parquet.")


def _gunzip(data: bytes) -> bytes:
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as packed:
            while chunk := packed.read(1 << 24):
                report("Unpacking the file")
                check_bytes(unpacked.tell() + len(chunk), unpacked=True)
                unpacked.write(chunk)
    except OSError, EOFError, zlib.error:
        raise CoveyError("The gzip file is damaged or cut short. Fetch it again.") from None
    return unpacked.getvalue()
