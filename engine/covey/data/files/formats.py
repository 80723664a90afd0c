"""Tell a file's format from its first bytes, and get its cells."""

import gzip
import io
import zlib
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
from pyarrow import parquet

from covey.data.files.delimited import decoding, find_encoding, find_separator, split_cells
from covey.data.files.layout import find_table
from covey.data.files.workbook import read_sheet
from covey.data.limits import check_bytes, check_shape
from covey.data.reading import Reading
from covey.errors import CoveyError
from covey.progress import report

GZIP, PARQUET = b"\x1f\x8b", b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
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
    reading: Reading  # with what was worked out filled in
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
        return Cells(_read_parquet(data), "Parquet", reading, [], [], [])
    sheets: list[str] = []
    doubts: list[str] = []
    if data.startswith(WORKBOOKS):
        grid, sheet, sheets = read_sheet(data, reading.sheet)
        reading = replace(reading, sheet=sheet)
    else:
        refuse_other_kinds(data)
        encoding, doubts = find_encoding(io.BytesIO(data), reading.encoding)
        with decoding(encoding):
            text = data.decode(encoding).removeprefix("\ufeff").encode()
        separator = find_separator(text) if reading.separator is None else reading.separator
        grid, reading = split_cells(text, separator), replace(reading, encoding=encoding, separator=separator)
    table, layout, notes = find_table(grid, reading.header_row, is_text=not sheets)
    check_shape(table.num_rows, table.num_columns)
    return Cells(
        table, "Workbook" if sheets else "Text", replace(reading, header_row=layout.header_row), notes, doubts, sheets
    )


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
    except (OSError, EOFError, zlib.error):
        raise CoveyError("The gzip file is damaged or cut short. Fetch it again.") from None
    return unpacked.getvalue()


def _read_parquet(data: bytes) -> pa.Table:
    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        batches: list[pa.RecordBatch] = []
        size = 0
        for batch in file.iter_batches(16_384):  # repeated text unpacks to far more than the file's own figure
            report("Reading the file", len(batches) * 16_384 / file.metadata.num_rows)
            check_bytes(size := size + batch.nbytes, unpacked=True)
            batches.append(batch)
        return pa.Table.from_batches(batches, file.schema_arrow).replace_schema_metadata()
    except (pa.ArrowException, OSError):
        raise CoveyError("The Parquet file is damaged or cut short. Fetch it again.") from None
