"""A table: its cells as typed, and the values read from them."""

import os
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.column import Column, Conventions, kind_of, read_column
from covey.data.cells.text import as_text
from covey.data.files.formats import Cells, read_cells
from covey.data.files.paths import file_bytes
from covey.data.reading import Reading
from covey.errors import CoveyError
from covey.threads import parallel_map
from covey.wording import counted, listed


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    cells: pa.Table
    frame: pd.DataFrame  # the values, under names made distinct
    format: str
    reading: Reading  # how it was in fact read
    notes: list[str] = field(default_factory=list)  # what was left out
    doubts: list[str] = field(default_factory=list)  # what the user should check
    sheets: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    guessed: list[str] = field(default_factory=list)  # columns whose cells did not settle their convention
    sampled_rows: np.ndarray | None = None  # where the rows are in a file that is too large to hold

    @property
    def whole_rows(self) -> int:
        return self.frame.attrs.get("whole_rows", len(self))

    @property
    def size_in_words(self) -> str:
        if self.sampled_rows is None or len(self.sampled_rows) == self.whole_rows:
            return counted(len(self), "row")
        part = f"{len(self):,} rows from " * (len(self) < len(self.sampled_rows))
        return f"{part}a random {len(self.sampled_rows):,} of its {self.whole_rows:,} rows"

    def __len__(self) -> int:
        return len(self.frame)

    def only(self, rows: np.ndarray) -> "Table":
        return replace(self, cells=self.cells.take(rows), frame=self.frame.iloc[rows].reset_index(drop=True))

    @cached_property
    def blanks(self) -> pd.Series:
        return len(self) - self.frame.count()

    def example(self, name: str) -> tuple[str, str]:
        """One of a column's first cells, as typed and as read. The longest shows the most of its convention."""
        values = self.frame[name].iloc[:20]
        typed = as_text(self.cells.column(self.frame.columns.get_loc(name))[:20]).to_pylist()
        row = max(range(len(typed)), key=lambda row: (pd.notna(values.iloc[row]), len(typed[row])))
        value = values.iloc[row]
        read = "" if pd.isna(value) else f"{value:%d %B %Y}" if kind_of(values) == "date" else str(value)
        return typed[row][:60], read


def read_table(source: str | os.PathLike[str] | IO[bytes], **reading: Any) -> pd.DataFrame:
    """Read CSV, TSV, TXT, gzip of those, a workbook or Parquet, however it was saved.

    `sheet`, `encoding`, `separator`, `header_row`, `decimal` and `day_first` override what Covey works out; the last
    two are dicts by column. `attrs["notes"]` of the result lists what was left out or had to be guessed.
    """
    data = file_bytes(Path(source)) if isinstance(source, str | os.PathLike) else source.read()
    table = load_table(data, "table", Reading(**reading))
    table.frame.attrs["notes"] = table.doubts + table.notes
    return table.frame


def load_table(data: bytes, name: str, reading: Reading | None = None) -> Table:
    return with_values(read_cells(data, reading or Reading()), name)


def table_of(frame: pd.DataFrame, name: str) -> Table:
    """A table of numbers that were made, not read."""
    cells = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    return Table(name, cells, frame, "Generated", Reading())


def distinct_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    wanted = [" ".join(cell.split()) or f"column {place}" for place, cell in enumerate(header, start=1)]
    taken, repeats = set(wanted), Counter[str]()
    for name in wanted:
        distinct = name
        while distinct in names or (distinct != name and distinct in taken):
            repeats[name] += 1
            distinct = f"{name} ({repeats[name] + 1})"
        names[distinct] = None
    return list(names)


def free_name(name: str, taken: list[str]) -> str:
    """For a new column. Spreadsheets and databases take no notice of case."""
    used = {each.strip().lower() for each in taken}
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(each for each in names if each.lower() not in used)


def with_values(found: Cells, name: str) -> Table:
    cells, reading = found.table, found.reading
    if cells.num_rows < 2 or not cells.num_columns:
        raise CoveyError(
            f"The table has {'only one row' if cells.num_rows else 'no rows'}, so there is nothing to group."
        )
    names = distinct_names(cells.column_names)
    if any(mark not in (".", ",") for mark in reading.decimal.values()):
        raise CoveyError('A decimal mark must be "." or ",".')

    if unknown := [f"“{name}”" for name in (*reading.decimal, *reading.day_first) if name not in names]:
        raise CoveyError(f"There is no column {listed(unknown)}. The table has {listed(names, 12)}.")

    def read(place: int, likely: Conventions) -> Column:
        given = Conventions(reading.decimal.get(names[place]), reading.day_first.get(names[place]))
        return read_column(cells.column(place), given, likely)

    first_guess = Conventions(".", True)
    columns = parallel_map(lambda place: read(place, first_guess), range(len(names)), "Reading the columns")
    shown = _shown_conventions(columns)
    doubts = found.doubts.copy()
    for place, column in enumerate(columns):
        if column.is_guess:
            likely, is_sure = _likely_conventions(column, cells.column(place), shown, found)
            columns[place] = column = column if likely == first_guess else read(place, likely)
            if not is_sure:
                doubts.append(_doubt(names[place], column))
        if column.note:
            doubts.append(f"“{names[place]}” {column.note}.")
    by_name = dict(zip(names, columns, strict=True))
    reading = replace(
        reading,
        decimal={name: each.conventions.decimal for name, each in by_name.items() if each.conventions.decimal},
        day_first={name: first for name, each in by_name.items() if (first := each.conventions.day_first) is not None},
    )
    notes = found.notes.copy()
    if others := [f"“{sheet}”" for sheet in found.sheets if sheet != reading.sheet]:
        notes.append(f"Read the sheet “{reading.sheet}”. The workbook also has {listed(others)}.")
    units = {name: column.unit for name, column in by_name.items() if column.unit}
    guessed = [name for name, column in by_name.items() if column.is_guess]
    frame = pd.DataFrame({name: column.values for name, column in by_name.items()}, copy=False)
    return Table(name, cells, frame, found.format, reading, notes, doubts, found.sheets, units, guessed)


def _shown_conventions(columns: list[Column]) -> Conventions:
    """The conventions that all columns which show one agree on."""
    shown = [column.conventions for column in columns if not column.is_guess]
    marks, orders = ({each[part] for each in shown} - {None} for part in range(2))
    return Conventions(*(each.pop() if len(each) == 1 else None for each in (marks, orders)))  # type: ignore[arg-type]


def _likely_conventions(
    column: Column, cells: pa.ChunkedArray, shown: Conventions, found: Cells
) -> tuple[Conventions, bool]:
    """For a column that leaves a doubt: what the rest of the file suggests, and whether that settles it."""
    if kind_of(column.values) == "date":
        return Conventions(".", shown.day_first is not False), shown.day_first is not None
    has_commas = pc.any(pc.match_substring(cells.cast(pa.large_string()), ",")).as_py()
    if found.format != "Text" and not has_commas:
        return Conventions(".", True), True
    if shown.decimal:
        return Conventions(shown.decimal, True), True
    in_semicolons = found.reading.separator == ";"
    return Conventions("," if has_commas and in_semicolons else ".", True), not (has_commas or in_semicolons)


def _doubt(name: str, column: Column) -> str:
    if kind_of(column.values) == "date":
        return f"Nothing in “{name}” shows whether the day or the month comes first. It is read day first."
    mark = "comma" if column.conventions.decimal == "," else "point"
    return f"Nothing in “{name}” shows whether its mark is for decimals or thousands. It is read with a decimal {mark}."
