"""Rows as the user knows them: by their ID, with their cells as typed."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.analysis.pipeline.run import Prepared
from covey.data.cells.text import as_text
from covey.data.cells.values import WORDS, type_of
from covey.data.names import free_name
from covey.data.table import Table
from covey.errors import CoveyError

_SEARCHED_COLUMNS = 100


def typed_cells(table: Table, rows: np.ndarray, names: list[str]) -> pd.DataFrame:
    places = table.frame.columns.get_indexer(names).tolist()
    return pd.DataFrame(
        {name: _take(table.cells.column(place), rows) for name, place in zip(names, places, strict=True)}
    )


def row_cells(prepared: Prepared, rows: np.ndarray, most_columns: int | None = None) -> pd.DataFrame:
    """The ID, the reference label, the features, and what only describes. Without an ID, rows count from 1."""
    roles = prepared.preparation.roles_
    names = [
        name
        for role in ("id", "label", "outcome", "feature", "describe")
        for name, each in roles.items()
        if each.role == role
    ]
    cells = typed_cells(prepared.table, rows, names[:most_columns])
    if not prepared.column_with("id"):
        cells.insert(0, free_name("Row", names), (prepared.rows[rows] + 1).astype(str))
    return cells


def _take(column: pa.ChunkedArray, rows: np.ndarray) -> pd.Series:
    if len(rows) < 50:  # `take` would first copy the whole column
        return as_text(
            pa.chunked_array([part for row in rows for part in column.slice(row, 1).chunks], column.type)
        ).to_pandas()
    return as_text(column.take(rows)).to_pandas()


def has_named_rows(prepared: Prepared) -> bool:
    """Whether the IDs are names, like Peru, and not codes like C00502."""
    if not prepared.column_with("id"):
        return False
    ids = pd.Series(ids_of(prepared, range(min(len(prepared.X), 40))))
    return bool(ids.str.contains(r"[^\W\d_]{3}|[^\x00-\x7f]").mean() > 0.7 and not ids.str.contains(r"\d").all())


def ids_of(prepared: Prepared, rows: Sequence[int]) -> list[str]:
    return row_cells(prepared, np.array(rows, int), 1).iloc[:, 0].str.strip().tolist()


def rows_with_ids(prepared: Prepared, ids: Sequence[str]) -> list[int]:
    name, table = prepared.column_with("id"), prepared.table
    cells = table.cells.column(table.frame.columns.get_loc(name)) if name else pa.chunked_array([prepared.rows + 1])
    known = pc.utf8_trim_whitespace(as_text(cells))
    wanted = [each.strip() for each in ids]
    candidates = pa.array([*wanted, *(each.removeprefix("'") for each in wanted)], known.type)  # as exports guard them
    places = np.flatnonzero(pc.is_in(known, candidates).to_numpy())
    found = defaultdict(list)
    for place, each in zip(places.tolist(), known.take(places).to_pylist(), strict=True):
        found[each].append(place)
    rows = [found.get(each) or found.get(each.removeprefix("'"), []) for each in wanted]
    for each, matches in zip(wanted, rows, strict=True):
        if len(matches) != 1:
            raise CoveyError(
                f"{'Several rows have' if matches else 'No row has'} the {name or 'number'} “{each[:60]}”."
            )
    return [matches[0] for matches in rows]


def rows_matching(table: Table, id_column: str | None, text: str) -> np.ndarray:
    """Rows whose ID is that text, and then those whose ID or any words hold it. Without IDs, rows count from 1."""
    text = text.strip()
    names = [
        name
        for name in list(table.frame)[:_SEARCHED_COLUMNS]
        if name == id_column or type_of(table.frame[name]) in WORDS
    ]
    is_exact, is_part = np.zeros(len(table), bool), np.zeros(len(table), bool)
    for name in names:
        cells = as_text(table.cells.column(table.frame.columns.get_loc(name)))
        is_part |= pc.match_substring(cells, text, ignore_case=True).to_numpy()
        if name == id_column:
            is_exact = pc.equal(pc.utf8_lower(pc.utf8_trim_whitespace(cells)), text.lower()).to_numpy()
    if not id_column and text.isdecimal() and 0 < int(text[:12]) <= len(table):
        is_exact[int(text[:12]) - 1] = True
    return np.append(np.flatnonzero(is_exact), np.flatnonzero(is_part & ~is_exact))
