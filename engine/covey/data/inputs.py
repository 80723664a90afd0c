"""The columns of whatever table a caller passes: Covey's own, pandas, polars, Arrow or an array."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import issparse

from covey.data.cells.column import read_column
from covey.data.cells.formats import Column, arrow_of, column_of
from covey.data.cells.values import type_of
from covey.data.names import distinct_names
from covey.data.table import Table
from covey.errors import CoveyError
from covey.threads import map_columns

type ColumnCells = pa.ChunkedArray | pd.Series  # a Series is already read


class Input(NamedTuple):
    cells: dict[str, ColumnCells]
    is_named: bool = True
    thinning: float = 1.0  # its rows are a random one in so many of their file's
    roles: Mapping[str, str] = MappingProxyType({})  # what the table's maker says of some columns, in its `attrs`


def input_of(X: Any) -> Input:
    if isinstance(X, Table):
        return Input(dict(X.frame.items()), True, X.thinning, _stated_roles(X.frame))
    if issparse(X):
        raise CoveyError("Sparse input is not supported. Pass X.toarray().")
    if hasattr(type(X), "collect_schema") and hasattr(type(X), "collect"):
        raise CoveyError("A LazyFrame holds no rows yet. Pass X.collect().")
    if isinstance(X, pd.DataFrame):
        found = Input(_of_frame(X), any(isinstance(name, str) for name in X.columns), roles=_stated_roles(X))
    elif hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", (0, 0))) == 2:
        found = Input(cells_by_name(pa.table(X)))
    else:
        array = np.asarray(X, dtype=None if hasattr(X, "dtype") else object)
        if array.ndim != 2:
            raise CoveyError("Expected a table with rows and columns. Reshape your data.")
        names = [f"x{place + 1}" for place in range(array.shape[1])]
        found = Input(_of_frame(pd.DataFrame(array, columns=names, copy=False)), is_named=False)
    if not any(map(len, found.cells.values())):
        raise CoveyError("The table is empty.")
    return found


def _stated_roles(frame: pd.DataFrame) -> dict[str, str]:
    return frame.attrs.get("covey_roles", {})


def cells_by_name(table: pa.Table) -> dict[str, ColumnCells]:
    return dict(zip(distinct_names(table.column_names), table.columns, strict=True))


def read_input(X: Any) -> tuple[Input, dict[str, Column]]:
    """Columns that hold text are read as a file's would be."""
    found = input_of(X)
    if isinstance(X, Table) and X.formats:
        return found, {name: Column(values, X.formats[name]) for name, values in found.cells.items()}

    rows = len(next(iter(found.cells.values())))

    def read(name: str) -> Column:
        cells = found.cells[name]
        return column_of(cells) if isinstance(cells, pd.Series) else read_column(cells, name=name)

    return found, dict(zip(found.cells, map_columns(read, list(found.cells), rows, "Reading the columns"), strict=True))


def _of_frame(frame: pd.DataFrame) -> dict[str, ColumnCells]:
    frame = frame.reset_index(drop=True)
    frame.attrs = {}  # pandas would copy them for every column
    cells = {}
    for name, (_, values) in zip(distinct_names(list(map(str, frame.columns))), frame.items(), strict=True):
        if values.dtype.kind == "c":
            raise CoveyError(f"Complex data not supported, and “{name}” holds some.")
        is_foreign = isinstance(values.dtype, pd.ArrowDtype | pd.DatetimeTZDtype) or values.dtype.kind in "iu"
        cells[name] = arrow_of(values) if is_foreign or type_of(values) == "text" else values
    return cells
