"""A cell's shape is its text with every digit written as 9.

Millions of cells have only a few shapes. So patterns run on the shapes, in Python, and the digits move as arrays.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NINES = bytes.maketrans(b"012345678", b"9" * 9)


class Shape(NamedTuple):
    text: str
    rows: np.ndarray
    cells: pa.Array  # the whole column

    def digits(self) -> np.ndarray:
        """The digits of each row with this shape, as ASCII codes."""
        pattern = np.frombuffer(self.text.encode(), np.uint8)
        data = np.frombuffer(self.cells.take(self.rows).buffers()[2], np.uint8, len(self.rows) * len(pattern))
        return data.reshape(len(self.rows), -1)[:, pattern == ord("9")]

    def fields(self, parts: re.Match[str]) -> dict[str, np.ndarray]:
        """For each group of digits in a match of the shape: its number, by row."""
        digits = self.digits() - ord("0")
        fields = {}
        for name, text in parts.groupdict().items():
            if text and text[0] == "9":
                start = parts.string.count("9", 0, parts.start(name))
                fields[name] = digits[:, start : start + len(text)] @ 10 ** np.arange(len(text))[::-1]
        return fields


def shape_of(cell: str) -> str:
    return cell.encode(errors="replace").translate(_NINES).decode()


def shapes_of(cells: pa.Array) -> Iterator[Shape]:
    """`cells` has no nulls."""
    _, offsets, data = cells.buffers()
    nines = pa.py_buffer(data.to_pybytes().translate(_NINES))
    encoded = pc.dictionary_encode(
        pa.Array.from_buffers(cells.type, len(cells), [None, offsets, nines], 0, cells.offset)
    )
    codes = encoded.indices.to_numpy().astype(np.min_scalar_type(len(encoded.dictionary)))
    groups = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    for text, rows in zip(encoded.dictionary.to_pylist(), groups, strict=True):
        yield Shape(text, rows, cells)
