"""A table: its cells as typed, and the values read from them."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.column import read_column
from covey.data.cells.formats import CellFormat, Column
from covey.data.cells.text import as_text
from covey.data.cells.values import type_of
from covey.data.files.formats import Cells, read_cells
from covey.data.files.paths import file_bytes
from covey.data.kinds.category import levels_of
from covey.data.names import distinct_names
from covey.data.reading import Reading
from covey.data.titles import Titles
from covey.errors import CoveyError
from covey.threads import map_columns
from covey.wording import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    cells: pa.Table
    frame: pd.DataFrame  # the values, under names made distinct
    format: str
    reading: Reading  # how it was in fact read
    notes: list[str] = field(default_factory=list)  # what was left out
    file_doubts: list[str] = field(default_factory=list)  # what the user should check
    column_doubts: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    formats: dict[str, CellFormat] = field(default_factory=dict)  # of the columns that were read from text
    guessed: list[str] = field(default_factory=list)  # columns whose cells did not settle their convention
    sampled_rows: np.ndarray | None = None  # where the rows are in a file that is too large to hold
    declared: pa.Table | None = None  # see `meant`
    file_rows: int | None = None  # if the table is only a sample of them
    noun: str = "row"  # what each row is

    @property
    def meant(self) -> pa.Table:
        """The cells, less any that the file itself declares as missing."""
        return self.cells if self.declared is None else self.declared

    @property
    def doubts(self) -> list[str]:
        return [*self.file_doubts, *self.column_doubts.values()]

    @property
    def whole_rows(self) -> int:
        return self.file_rows or len(self)

    @property
    def thinning(self) -> float:
        """Its rows are a random one in so many of their file's."""
        return self.whole_rows / len(self)

    @property
    def size_in_words(self) -> str:
        if self.sampled_rows is None or len(self.sampled_rows) == self.whole_rows:
            return counted(len(self), self.noun)
        part = f"{len(self):,} rows from " if len(self) < len(self.sampled_rows) else ""
        return f"{part}a random {len(self.sampled_rows):,} of its {self.whole_rows:,} rows"

    def __len__(self) -> int:
        return len(self.frame)

    def only(self, rows: np.ndarray) -> Table:
        frame = self.frame.iloc[rows].reset_index(drop=True)
        declared = None if self.declared is None else self.declared.take(rows)
        return replace(self, cells=self.cells.take(rows), frame=frame, declared=declared)

    @cached_property
    def blanks(self) -> pd.Series:
        return len(self) - self.frame.count()

    def levels(self, name: str, most: int) -> list[str]:
        """The column's distinct values, unless it has more than `most`."""
        values = self.frame[name]
        if type_of(values) == "vector" or values.iloc[:1000].nunique() > most or values.nunique() > most:
            return []
        return [level for level in levels_of(values)[1] if level]

    def example(self, name: str) -> tuple[str, str]:
        """One of a column's first cells, as typed and as read. The longest shows the most of its convention."""
        values = self.frame[name].iloc[:20]
        typed = as_text(self.cells.column(self.frame.columns.get_loc(name))[:20]).to_pylist()
        is_filled = values.notna().to_numpy()
        row = max(range(len(typed)), key=lambda row: (is_filled[row], len(typed[row])))
        value = values.iloc[row]
        read = "" if not is_filled[row] else f"{value:%d %B %Y}" if type_of(values) == "date" else str(value)
        return typed[row][:60], read


def read_table(source: str | os.PathLike[str] | IO[bytes], **reading: Any) -> pd.DataFrame:
    """Read CSV, TSV, TXT, gzip of those, a workbook, Parquet, SPSS or Stata, however it was saved.

    Parameters
    ----------
    source : str, path or binary file
        The format is told from the content.
    **reading
        `sheet`, `encoding`, `separator`, `header_row`, `decimal` and `day_first` override what Covey works out. The
        last two are dicts by column, and `header_row` counts from 1, with 0 for none.

    Returns
    -------
    DataFrame
        Its `attrs["notes"]` lists what was left out or had to be guessed.

    Examples
    --------
    >>> covey.read_table("sample_data/iris.csv").shape
    (150, 5)
    """
    data = file_bytes(Path(source)) if isinstance(source, str | os.PathLike) else source.read()
    table = with_rows_to_group(load_table(data, "table", Reading(**reading)))
    table.frame.attrs["notes"] = table.doubts + table.notes
    return table.frame


def load_table(data: bytes, name: str, reading: Reading | None = None) -> Table:
    return with_values(read_cells(data, reading or Reading()), name)


def table_of(frame: pd.DataFrame, name: str) -> Table:
    """A table of numbers that were made, not read."""
    cells = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    return Table(name, cells, frame, "Generated", Reading())


def with_rows_to_group(table: Table) -> Table:
    if len(table) < 2:
        raise CoveyError("The table has only one row, so there is nothing to group.")
    return table


def with_values(found: Cells, name: str) -> Table:
    cells, reading = found.table if found.meant is None else found.meant, found.reading
    if not cells.num_rows or not cells.num_columns:
        raise CoveyError("The table has no rows, so there is nothing to group.")
    names = distinct_names(cells.column_names)
    if any(mark not in (".", ",") for mark in reading.decimal.values()):
        raise CoveyError('A decimal mark must be "." or ",".')
    if unknown := sorted({*reading.decimal, *reading.day_first}.difference(names)):
        raise CoveyError(f"There is no column {listed(list(map(quoted, unknown)))}. The table has {listed(names, 12)}.")

    def read(place: int, likely: CellFormat) -> Column:
        given = CellFormat(decimal=reading.decimal.get(names[place]), day_first=reading.day_first.get(names[place]))  # type: ignore[arg-type]
        return read_column(cells.column(place), given, likely, names[place])

    first_guess = CellFormat(decimal=".", day_first=True)
    columns = map_columns(
        lambda place: read(place, first_guess), range(len(names)), cells.num_rows, "Reading the columns"
    )
    shown = _shown_conventions(columns)
    doubts = {}
    for place, column in enumerate(columns):
        if column.is_guess:
            likely, is_sure = _likely_conventions(column, cells.column(place), shown, found)
            columns[place] = column = column if likely == first_guess else read(place, likely)
            if not is_sure:
                doubts[names[place]] = _doubt(names[place], column)
        if column.doubt:
            doubts[names[place]] = f"{doubts.get(names[place], '')} “{names[place]}” {column.doubt}.".strip()
    by_name = dict(zip(names, columns, strict=True))
    formats = {name: column.format for name, column in by_name.items()}
    reading = replace(
        reading,
        decimal={name: each.decimal for name, each in formats.items() if each.decimal},
        day_first={name: each.day_first for name, each in formats.items() if each.day_first is not None},
    )
    notes = found.notes + _marks_notes(by_name)
    if others := [f"“{sheet}”" for sheet in found.sheets if sheet != reading.sheet]:
        notes.append(f"Read the sheet “{reading.sheet}”. The workbook also has {listed(others)}.")
    guessed = [name for name, column in by_name.items() if column.is_guess]
    frame = pd.DataFrame({name: column.values for name, column in by_name.items()}, copy=False)
    return Table(
        name,
        found.table,
        frame,
        found.format,
        reading,
        notes,
        found.doubts,
        doubts,
        found.sheets,
        formats,
        guessed,
        declared=found.meant,
    )


def _marks_notes(columns: dict[str, Column]) -> list[str]:
    marked = {name: column.marked for name, column in columns.items() if column.marked}
    below = [name for name, cell in marked.items() if cell.startswith(("<", "≤"))]
    others = [name for name in marked if name not in below]
    notes, titles = [], Titles(columns if marked else ())
    if below:
        notes.append(f"In {titles.listed(below)}, a cell like “{marked[below[0]]}” counts as half its limit.")
    if others:
        notes.append(f"In {titles.listed(others)}, a cell like “{marked[others[0]]}” counts as its number.")
    return notes


def _shown_conventions(columns: list[Column]) -> CellFormat:
    """The conventions that all columns which show one agree on."""
    shown = [column.format for column in columns if not column.is_guess]
    marks, orders = {each.decimal for each in shown} - {None}, {each.day_first for each in shown} - {None}
    return CellFormat(
        decimal=marks.pop() if len(marks) == 1 else None, day_first=orders.pop() if len(orders) == 1 else None
    )


def _likely_conventions(
    column: Column, cells: pa.ChunkedArray, shown: CellFormat, found: Cells
) -> tuple[CellFormat, bool]:
    """For a column that leaves a doubt: what the rest of the file suggests, and whether that settles it."""
    if column.format.type == "date":
        return CellFormat(decimal=".", day_first=shown.day_first is not False), shown.day_first is not None
    point, comma = CellFormat(decimal=".", day_first=True), CellFormat(decimal=",", day_first=True)
    has_commas = pc.any(pc.match_substring(cells.cast(pa.large_string()), ",")).as_py()
    if not has_commas and (found.format != "Text" or (found.reading.separator == "," and shown.decimal != ",")):
        return point, True
    if shown.decimal:
        return replace(point, decimal=shown.decimal), True
    if found.reading.separator == ";":
        return comma if has_commas or column.leans_to_thousands else point, False
    return point, not (has_commas or column.leans_to_thousands)


def _doubt(name: str, column: Column) -> str:
    if column.format.type == "date":
        return f"Nothing in “{name}” shows whether the day or the month comes first. It is read day first."
    mark = "comma" if column.format.decimal == "," else "point"
    return f"Nothing in “{name}” shows whether its mark is for decimals or thousands. It is read with a decimal {mark}."
