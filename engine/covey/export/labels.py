"""The input's rows, in order and as typed, plus their clusters."""

from contextlib import suppress
from pathlib import PurePath
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from covey.data.cells.column import kind_of
from covey.data.table import Table, distinct_names, free_name
from covey.errors import CoveyError
from covey.export.delimited import write_delimited
from covey.wording import listed

FORMATS = ("csv", "tsv", "parquet")


def format_of(path: PurePath) -> str:
    if (format := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise CoveyError(f"The output's name must end in {listed([f'.{each}' for each in FORMATS], last='or')}.")
    return format


def write_labels(table: Table, labels: np.ndarray, file: IO[bytes], format: str = "csv") -> None:
    header = table.cells.column_names if table.reading.header_row != 0 else list(table.frame.columns)
    cells = _typed(table) if format == "parquet" else table.cells.rename_columns(header)
    labelled = cells.append_column(free_name("cluster", header), pa.array(labels))
    if format == "parquet":
        parquet.write_table(labelled, file)
        return
    if table.reading.encoding != "utf-8" and not _is_ascii(labelled):
        file.write("\ufeff".encode())  # without it, Excel garbles what it showed rightly in the input
    write_delimited(labelled, file, "\t" if format == "tsv" else ";" if table.reading.separator == ";" else ",")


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
