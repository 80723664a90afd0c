"""The input's rows, in order and as typed, plus their clusters."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import PurePath
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from covey.analysis.aside import SET_ASIDE
from covey.analysis.labeller import Labelled
from covey.data.cells.column import are_codes, plain_numbers
from covey.data.cells.values import type_of
from covey.data.names import free_name
from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.delimited import write_delimited
from covey.export.workbook import check_fits_a_sheet, write_workbook
from covey.wording import listed

FORMATS = ("csv", "tsv", "xlsx", "parquet")
_UNTELLING = (None, "ascii")  # encodings that do not say whether there are other letters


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
    write_batches(table, [(table.cells, Labelled(labels, is_unusual))], [table.cells], file, format, names)


def write_batches(
    table: Table,
    batches: Iterable[tuple[pa.Table, Labelled]],
    all_cells: Iterable[pa.Table],
    file: IO[bytes],
    format: str,
    names: Mapping[int, str] | None,
) -> None:
    """`table` is the file or a sample of it. `all_cells` is read first, but only to turn text into numbers."""
    if format == "xlsx":
        check_fits_a_sheet(table.whole_rows)
    types = _number_types(table, all_cells) if format in ("parquet", "xlsx") else {}
    header = table.cells.column_names if table.reading.header_row != 0 and format != "parquet" else list(table.frame)
    parts: Iterator[pa.Table] = (_labelled(cells, found, header, types, names) for cells, found in batches)
    parts = chain([first := next(parts)], parts)
    if format == "xlsx":
        write_workbook(parts, first.column_names, table.whole_rows, _number_columns(table), file)
    elif format == "parquet":
        # Trying a dictionary on measurements that never repeat would take most of the time.
        varied = [
            name
            for name, values in table.frame.iloc[:2000].items()
            if values.dtype.kind == "f" and values.nunique() > 1800
        ]
        repeating = [name for name in first.column_names if name not in varied]
        with parquet.ParquetWriter(file, first.schema, use_dictionary=repeating) as writer:
            for part in parts:
                writer.write_table(part)
    else:
        if table.reading.encoding != "utf-8" and not (table.reading.encoding in _UNTELLING and _is_ascii(first)):
            file.write("\ufeff".encode())  # without it, Excel garbles what it showed rightly in the input
        separator = "\t" if format == "tsv" else ";" if table.reading.separator == ";" else ","
        for part in parts:
            write_delimited(part, file, separator, header=part is first)


def _labelled(
    cells: pa.Table, found: Labelled, header: list[str], types: dict[int, pa.DataType], names: Mapping[int, str] | None
) -> pa.Table:
    added = {"cluster": pa.array(found.labels)}
    if names:
        titles = pa.array([names.get(number, "") for number in range(SET_ASIDE, max(names) + 1)])
        added["cluster_name"] = titles.take(found.labels - SET_ASIDE)
    if found.is_unusual is not None:
        added["unusual"] = pa.array(found.is_unusual)
    columns = [
        plain_numbers(each, types[place]) if place in types else each for place, each in enumerate(cells.columns)
    ]
    return pa.Table.from_arrays([*columns, *added.values()], [*header, *(free_name(name, header) for name in added)])


def _number_columns(table: Table) -> list[int]:
    """The places of text that was read as numbers, with no decimal comma."""
    names = list(table.frame) if table.format in ("Text", "Workbook") else []
    return [
        place
        for place, name in enumerate(names)
        if type_of(table.frame[name]) == "number" and table.reading.decimal.get(name) != ","
    ]


def _number_types(table: Table, all_cells: Iterable[pa.Table]) -> dict[int, pa.DataType]:
    """The columns of plain numbers. One with any other spelling in any row stays text, so that nothing is lost."""
    fitting = {place: [pa.int64(), pa.float64()] for place in _number_columns(table)}
    for cells in all_cells if fitting else ():
        for place, kinds in fitting.items():
            while kinds and not _holds_only(cells.column(place), kinds[0]):
                del kinds[0]
    return {place: kinds[0] for place, kinds in fitting.items() if kinds}


def _holds_only(cells: pa.ChunkedArray, kind: pa.DataType) -> bool:
    try:
        plain_numbers(cells, kind)
    except pa.ArrowInvalid:
        return False
    return not are_codes(cells)


def _is_ascii(table: pa.Table) -> bool:
    texts = (each for each in table.columns if pa.types.is_string(each.type) or pa.types.is_large_string(each.type))
    return "".join(table.column_names).isascii() and all(
        pc.all(pc.string_is_ascii(each)).as_py() is not False for each in texts
    )
