"""Delimited text to a grid."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from covey.data.cells.numbers import is_number
from covey.data.files.grid import Grid, blank_rows, grid_of
from covey.data.files.records import records
from covey.data.limits import check_shape
from covey.data.reading import SPACES
from covey.errors import CoveyError
from covey.threads import parallel_map

_HEAD_ROWS = 80
_DIALECT_CHARACTERS = 20_000
_BLOCK_BYTES = 1 << 22
_LARGEST_BLOCK_BYTES = 1 << 28
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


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
    if len(separator.encode()) > 1 or separator in ('"', "\r", "\n"):
        raise CoveyError(f"{separator!r} cannot be a separator. Give one character, such as a comma.")
    lengths = [len(row) for row in islice(_rows(text, separator), _HEAD_ROWS)]
    width = max(lengths, default=0)
    lines = _count(text, "\n") or _count(text, "\r")
    check_shape(lines, 1, is_grid=True)  # before any work; with quotes, a row may span lines
    check_shape(lines if b'"' not in text else len(lengths), width, is_grid=True)
    is_regular = width and separator not in ("", SPACES) and not _has_spaced_quotes(text, separator)
    if is_regular and _has_simple_quotes(text, separator):
        try:
            return _split_regular(text, separator, width, lengths.index(width))
        except pa.ArrowInvalid:
            pass  # its rows are uneven
    return grid_of(_rows(text, separator), width)


def _count(text: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`."""
    letters = np.frombuffer(text, np.uint8)
    blocks = (letters[start : start + _BLOCK_BYTES] for start in range(0, len(text), _BLOCK_BYTES))
    return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)


def _has_spaced_quotes(text: bytes, separator: str) -> bool:
    return f'{separator} "'.encode() in text[:_DIALECT_CHARACTERS].replace(f'{separator} ""'.encode(), b"")


def _has_simple_quotes(text: bytes, separator: str) -> bool:
    """Each cell that starts with a quotation mark ends with one, on the same line. Arrow would misread the others."""
    ends = rf"\x{ord(separator):02x}\r\n"
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"{ends}][^{ends}]*|)'
    blocks, start = [], 0
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
        if text.find(b'"', start, end) >= 0:
            blocks.append(slice(start, end))
        start = end

    def is_simple(block: slice) -> bool:
        lines = pa.scalar(text[block], pa.large_binary())
        return pc.match_substring_regex(lines, rf"\A{cell}(?:[{ends}]{cell})*\z").as_py()

    return all(parallel_map(is_simple, blocks))


def _rows(text: bytes, separator: str) -> Iterator[list[str]]:
    lines = map(str.strip, _lines(text)) if separator == SPACES else _lines(text)
    return records(lines, separator, skip_spaces=separator == SPACES or _has_spaced_quotes(text, separator))


def _split_regular(text: bytes, separator: str, width: int, titles: int) -> Grid:
    """The fast way, for a row per line, all of one width below the first few `titles`."""
    names = [str(number) for number in range(width)]
    start = sum(len(line.encode()) for line in islice(_lines(text), titles))
    block_bytes = min(max(_BLOCK_BYTES, width << 15), _LARGEST_BLOCK_BYTES)
    cells = arrow_csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)[start:]),
        arrow_csv.ReadOptions(column_names=names, block_size=block_bytes),
        arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    check_shape(cells.num_rows, width, is_grid=True)
    lengths = np.full(len(cells), width, np.int32)
    if blank_rows(cells).any():  # Arrow does not tell an empty line from a row of blank cells
        lengths[np.fromiter((line[0] in "\r\n" for line in islice(_lines(text), titles, None)), bool)] = 0
    if not titles:
        return Grid(cells, lengths)
    top = grid_of(islice(_rows(text, separator), titles), width)
    return Grid(pa.concat_tables([top.cells, cells]), np.concatenate([top.lengths, lengths]))
