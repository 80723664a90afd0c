"""From any batch of rows to the matrix, as the fitted table has settled it. Nothing is guessed here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from covey.data.cells.formats import CellFormat, Column, read_as
from covey.data.inputs import ColumnCells, cells_by_name
from covey.data.kinds.base import Kind, Values
from covey.data.limits import check_shape
from covey.data.names import matched_names
from covey.data.preparing.donors import fill_blanks
from covey.data.preparing.plan import values_for
from covey.data.table import Table
from covey.errors import CoveyError
from covey.threads import parallel_map, spans
from covey.wording import listed, quoted

_ROWS_PER_SPAN = 50_000  # a column costs the same few calls however few its rows


@dataclass(frozen=True, eq=False)
class Encoder:
    """Plain data."""

    kinds: tuple[Kind, ...]  # the features, fitted
    weights: tuple[float, ...]
    formats: dict[str, CellFormat]  # of their columns
    donors: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # rows of the matrix that fill blanks

    @cached_property
    def blocks(self) -> list[slice]:
        """Each feature's columns of the matrix."""
        ends = np.cumsum([len(kind.names()) for kind in self.kinds]).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    @property
    def width(self) -> int:
        return self.blocks[-1].stop

    def for_table(self, table: Table) -> Encoder:
        """With the decimal marks and date orders that this table's own cells show."""
        formats = dict(self.formats)
        for name, own in matched_names(self.formats, table.formats).items():
            shown, known = table.formats[own], formats[name]
            is_settled = own not in table.guessed
            if shown.decimal and (is_settled or not known.decimal):
                formats[name] = replace(known, decimal=shown.decimal)
            if shown.day_first is not None and (is_settled or known.day_first is None):
                formats[name] = replace(known, day_first=shown.day_first)
        return replace(self, formats=formats)

    def own_cells(self, cells: Mapping[str, ColumnCells]) -> dict[str, ColumnCells]:
        """Those of the features, under their fitted names."""
        matches = matched_names(self.formats, cells)
        if absent := [quoted(name) for name in self.formats if name not in matches]:
            raise CoveyError(f"The table lacks the column{'s' if len(absent) > 1 else ''} {listed(absent)}.")
        return {name: cells[matches[name]] for name in self.formats}

    def read(self, cells: Mapping[str, ColumnCells]) -> dict[str, Column]:
        return {name: read_as(each, self.formats[name]) for name, each in self.own_cells(cells).items()}

    def values(self, columns: Mapping[str, Column]) -> dict[str, pd.Series]:
        return {
            name: values_for(type(kind), columns[name].values, self.formats[name])
            for kind in self.kinds
            for name in kind.columns
        }

    def encode(self, values: Values) -> np.ndarray:
        X, is_blank = self.with_stand_ins(values)
        fill_blanks(X, is_blank, self.donors)
        return X

    def with_stand_ins(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        """The matrix before its blanks are filled from other rows, and where they are."""
        rows = len(values[self.kinds[0].columns[0]])
        check_shape(rows, self.width)
        matrix, parts = np.empty((rows, self.width)), spans(rows, 20, rows // _ROWS_PER_SPAN + 1)

        def encode(span: slice) -> None:
            own = values if len(parts) == 1 else {name: values[name].iloc[span] for name in self.formats}
            for kind, block, weight in zip(self.kinds, self.blocks, self.weights, strict=True):
                np.multiply(kind.encode(own), weight, out=matrix[span, block])

        parallel_map(encode, parts, "Preparing")
        is_blank = np.zeros(matrix.shape, bool)
        for kind, block in zip(self.kinds, self.blocks, strict=True):
            stand_ins = kind.stand_ins(values)
            if stand_ins is not None and stand_ins.any():
                is_blank[:, block] = stand_ins
        return matrix, is_blank

    def matrix(self, cells: pa.Table) -> np.ndarray:
        return self.encode(self.values(self.read(cells_by_name(cells))))
