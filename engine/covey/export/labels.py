"""The input's rows, in order and as typed, plus their clusters."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import PurePath
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from covey.analysis.assigning.labeller import Labelled
from covey.analysis.work.aside import SET_ASIDE
from covey.data.matrix import sample_rows
from covey.data.names import free_name
from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.columns import stacks
from covey.export.delimited import write_delimited
from covey.export.types import Spelling, converted, find_spellings
from covey.export.workbook import Sheet, check_fits_a_sheet, write_workbook
from covey.wording import listed

FORMATS = ("csv", "tsv", "xlsx", "parquet")
_JUDGED_ROWS, _MANY_VALUES = 2000, 1800
_UNTELLING = (None, "ascii")  # encodings that do not say whether there are other letters


def format_of(path: PurePath) -> str:
    format = path.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise CoveyError(f"The output's name must end in {listed([f'.{each}' for each in FORMATS], last='or')}.")
    return format


def write_labels(
    table: Table,
    labels: np.ndarray,
    file: IO[bytes],
    format: str = "csv",
    names: Mapping[int, str] | None = None,
    is_unusual: np.ndarray | None = None,
) -> int:
    """Returns how many cells were guarded with an apostrophe, which only CSV and TSV need."""
    return write_batches(table, [(table.cells, Labelled(labels, is_unusual))], [table.cells], file, format, names)


def write_batches(
    table: Table,
    batches: Iterable[tuple[pa.Table, Labelled]],
    all_cells: Iterable[pa.Table],
    file: IO[bytes],
    format: str,
    names: Mapping[int, str] | None,
    sheets: Callable[[], list[Sheet]] = list,
) -> int:
    """`table` is the file or a sample of it. `all_cells` is read first, but only to give text its types.

    `sheets` gives those that follow the rows in a workbook.
    """
    if format == "xlsx":
        check_fits_a_sheet(table.whole_rows, table.cells.num_columns + 1)
    spellings = find_spellings(table, all_cells) if format in ("parquet", "xlsx") else {}
    header = table.cells.column_names if any(table.cells.column_names) and format != "parquet" else list(table.frame)
    parts: Iterator[pa.Table] = (_labelled(cells, found, header, spellings, names) for cells, found in batches)
    first = next(parts)
    parts = chain([first], parts)
    if format == "xlsx":
        write_workbook(parts, first.column_names, table.whole_rows, spellings, file, sheets())
        return 0
    if format == "parquet":
        varied = _varied_columns(table)
        repeating = [name for name in first.column_names if name not in varied]
        with parquet.ParquetWriter(file, first.schema, use_dictionary=repeating) as writer:
            for part in parts:
                writer.write_table(part)
        return 0
    if table.reading.encoding != "utf-8" and not (table.reading.encoding in _UNTELLING and _is_ascii(first)):
        file.write("\ufeff".encode())  # without it, Excel garbles what it showed rightly in the input
    separator = "\t" if format == "tsv" else ";" if table.reading.separator == ";" else ","
    return sum(write_delimited(part, file, separator, header=part is first) for part in parts)


def _labelled(
    cells: pa.Table, found: Labelled, header: list[str], spellings: dict[int, Spelling], names: Mapping[int, str] | None
) -> pa.Table:
    added = {"cluster": pa.array(found.labels)}
    if names:
        titles = pa.array([names.get(number, "") for number in range(SET_ASIDE, max(names) + 1)])
        added["cluster_name"] = titles.take(found.labels - SET_ASIDE)
    if found.sureness:
        confidence, second = found.sureness
        added["confidence"] = pa.array(confidence.round(3), from_pandas=True)
        added["second_cluster"] = pa.array(second, mask=second < 0)
    if found.is_unusual is not None:
        added["unusual"] = pa.array(found.is_unusual)
    columns = [*converted(cells, spellings), *added.values()]
    return pa.Table.from_arrays(columns, [*header, *(free_name(name, header) for name in added)])


def _varied_columns(table: Table) -> set[str]:
    """Trying a dictionary on numbers that seldom repeat would take most of the time of writing Parquet."""
    if len(table) < _JUDGED_ROWS:
        return set()
    rows = table.frame.iloc[sample_rows(len(table), _JUDGED_ROWS)]
    return {name for name, values in rows.items() if values.dtype.kind in "fiuM" and values.nunique() > _MANY_VALUES}


def _is_ascii(table: pa.Table) -> bool:
    texts = [each for each in table.columns if pa.types.is_string(each.type) or pa.types.is_large_string(each.type)]
    return "".join(table.column_names).isascii() and all(
        pc.all(pc.string_is_ascii(cells)).as_py() for cells, _ in stacks(texts)
    )
