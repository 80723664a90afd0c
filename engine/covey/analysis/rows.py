"""Rows as the user knows them: by their ID, with their cells as typed."""

import numpy as np
import pandas as pd
import pyarrow as pa

from covey.analysis.run import Prepared
from covey.data.cells.column import as_text
from covey.data.table import Table, free_name


def typed_cells(table: Table, rows: np.ndarray, names: list[str]) -> pd.DataFrame:
    places = table.frame.columns.get_indexer(names).tolist()
    return pd.DataFrame(
        {name: _take(table.cells.column(place), rows) for name, place in zip(names, places, strict=True)}
    )


def row_cells(prepared: Prepared, rows: np.ndarray, most_columns: int | None = None) -> pd.DataFrame:
    """The ID, the reference label, the features, and what only describes. Without an ID, rows count from 1."""
    roles = prepared.preparation.roles_
    names = [
        name for role in ("id", "label", "feature", "describe") for name, each in roles.items() if each.role == role
    ]
    cells = typed_cells(prepared.table, rows, names[:most_columns])
    if not prepared.column_with("id"):
        cells.insert(0, free_name("Row", names), (rows + 1).astype(str))
    return cells


def _take(column: pa.ChunkedArray, rows: np.ndarray) -> pd.Series:
    return as_text(column.take(rows)).to_pandas()
