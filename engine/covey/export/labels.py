"""The input's rows, in order and as typed, plus their clusters."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from covey.analysis.aside import SET_ASIDE
from covey.data.cells.column import kind_of
from covey.data.table import Table, distinct_names, free_name
from covey.errors import CoveyError
from covey.export.delimited import write_delimited
from covey.export.workbook import write_workbook
from covey.wording import listed

FORMATS = ("csv", "tsv", "xlsx", "parquet")


def format_of(path: PurePath) -> str:
    if (format := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise CoveyError(f"The output's name must end in {listed([f'.{each}' for each in FORMATS], last='or')}.")
    return format


def write_labels(
    table: Table,
    labels: np.ndarray,
    file: IO[bytes],
    format: str = "csv",
    names: Mapping[int, str] | None = None,
    is_unusual: np.ndarray | None = None,
) -> None:
    header = table.cells.column_names if table.reading.header_row != 0 else list(table.frame.columns)
    labelled, added = (
        _typed(table) if format in ("parquet", "xlsx") else table.cells.rename_columns(header),
        {"cluster": pa.array(labels)},
    )
    if names:
        added["cluster_name"] = pa.array([names.get(number, "") for number in range(SET_ASIDE, max(names) + 1)]).take(
            labels - SET_ASIDE
        )
    if is_unusual is not None:
        added["unusual"] = pa.array(is_unusual)
    for name, column in added.items():
        header = [*header, free_name(name, header)]
        labelled = labelled.append_column(header[-1], column)
    if format == "parquet":
        return parquet.write_table(labelled, file)
    if format == "xlsx":
        return write_workbook(labelled, header, file)
    if table.reading.encoding != "utf-8" and not _is_ascii(labelled):
        file.write("\ufeff".encode())  # without it, Excel garbles what it showed rightly in the input
    return write_delimited(labelled, file, "\t" if format == "tsv" else ";" if table.reading.separator == ";" else ",")


def _typed(table: Table) -> pa.Table:
    """Plain numbers as numbers. A column with any other spelling stays text, so that nothing is lost."""
    columns = table.cells.columns
    for place, (name, values) in enumerate(table.frame.items()):
        if table.format != "Parquet" and pa.types.is_string(columns[place].type) and kind_of(values) == "number":
            with suppress(pa.ArrowInvalid):
                pc.if_else(pc.equal(columns[place], ""), None, columns[place]).cast(pa.float64())
                columns[place] = pa.array(table.frame[name])
    return pa.Table.from_arrays(columns, names=distinct_names(table.cells.column_names))


def _is_ascii(table: pa.Table) -> bool:
    texts = (each for each in table.columns if pa.types.is_string(each.type) or pa.types.is_large_string(each.type))
    return "".join(table.column_names).isascii() and all(
        pc.all(pc.string_is_ascii(each)).as_py() is not False for each in texts
    )
