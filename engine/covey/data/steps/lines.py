"""The lines of a log, batch by batch, as the values that a summary is made of."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.formats import CellFormat, arrow_of, column_of, read_as, unpacked
from covey.data.cells.text import as_text
from covey.data.cells.words import BLANK_VALUE
from covey.data.inputs import read_input
from covey.data.kinds.category import levels_of
from covey.data.names import matched_names
from covey.data.reading import Reading
from covey.data.steps.keep import Keep
from covey.data.table import Table
from covey.errors import CoveyError
from covey.wording import listed, quoted

RETURN = re.compile(r"returns?|refunds?|credit( note)?|chargeback|reversal", re.IGNORECASE)
VOID = re.compile(r"(wc-|order[ _-])?(cancell?ed|returned|refunded|void(ed)?|failed|declined)", re.IGNORECASE)
_NOBODY = {*BLANK_VALUE, "guest", "anonymous", "walk-in", "walk in", "-1"}
_BATCH_ROWS = 1_000_000


@dataclass(frozen=True, eq=False)
class Log:
    """A table whose rows may be too many to hold."""

    table: Table  # all of it, or a sample
    stream: Callable[[str, list[int]], Iterable[pa.Table]] | None = None  # some columns of all rows, if it is a sample
    conventions: Reading | None = None  # for columns whose own cells leave them open

    def batches(self, step: str, columns: list[str]) -> Iterator[Lines]:
        if self.stream:
            places = sorted({self.place_of(column) for column in columns})
            yield from (Lines(self, cells, places=places) for cells in self.stream(step, places))
            return
        for start in range(0, len(self.table), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            yield Lines(self, self.table.meant[rows], self.table.frame.iloc[rows])

    def lines(self) -> Lines:
        """Those of the table."""
        return Lines(self, self.table.meant, self.table.frame)

    def place_of(self, column: str) -> int:
        return self.table.frame.columns.get_loc(self.own_name(column))

    def own_name(self, column: str) -> str:
        return self.own_names([column])[column]

    def own_names(self, columns: list[str]) -> Mapping[str, str]:
        """Another month's file may spell them otherwise."""
        matches = matched_names(columns, self.table.frame)
        if absent := [quoted(name) for name in columns if name not in matches]:
            raise CoveyError(
                f"There is no column {listed(absent)}. The table has {listed(list(self.table.frame), 12)}."
            )
        return matches

    def format_of(self, column: str) -> CellFormat:
        table, name = self.table, self.own_name(column)
        format = table.formats.get(name) or column_of(table.frame[name]).format
        if name not in table.guessed or not self.conventions:
            return format
        decimal = self.conventions.decimal.get(column, format.decimal)
        return replace(format, decimal=decimal, day_first=self.conventions.day_first.get(column, format.day_first))  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Lines:
    log: Log
    cells: pa.Table
    frame: pd.DataFrame | None = None  # their values, if those were read already
    places: list[int] | None = None  # of their columns in the table, unless they are all

    def __len__(self) -> int:
        return len(self.cells if self.frame is None else self.frame)

    def values(self, column: str) -> pd.Series:
        if column not in self._read:
            name = self.log.own_name(column)
            if self.frame is None or (self.log.conventions and name in self.log.table.guessed):
                self._read[column] = read_as(self._cells(column), self.log.format_of(column)).values
            else:
                self._read[column] = self.frame[name]
        return self._read[column]

    def keys(self, column: str, guest: str = "") -> pa.ChunkedArray:
        """IDs, with null for a blank or a guest. Text is not read as a number, which would round a long one."""
        cells = unpacked(self._cells(column))
        if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
            numbers = cells.to_numpy()
            is_known = ~np.isnan(numbers) & (numbers != -1) & (numbers != int(guest or -1))
            return cells if is_known.all() else pc.if_else(is_known, cells, None)
        coded = as_text(cells).combine_chunks().dictionary_encode()
        texts = pc.replace_substring_regex(pc.utf8_trim_whitespace(coded.dictionary), r"^(-?\d+)\.0+$", r"\1")
        is_nobody = pc.is_in(pc.utf8_lower(texts), pa.array([*_NOBODY, guest], pa.large_string()))
        return pa.chunked_array([pc.if_else(is_nobody, None, texts).take(coded.indices)])

    def of_the_order(self, column: str, order: str) -> pd.Series:
        """Some shops write what holds for a whole order on its first line only."""
        values = self.values(column)
        if not order or not values.hasnans:
            return values
        return values.fillna(values.groupby(self.keys(order).to_numpy()).ffill())

    def signs(self, column: str, order: str) -> np.ndarray:
        """By a column of words: -1 for a return, 0 for a sale that was undone, and otherwise 1."""
        codes, levels = levels_of(self.of_the_order(column, order))
        return np.array([-1 if RETURN.fullmatch(each) else 0 if VOID.fullmatch(each) else 1 for each in levels])[codes]

    def pass_all(self, keep: Iterable[Keep]) -> np.ndarray:
        is_kept = np.ones(len(self), bool)
        for each in keep:
            is_kept &= each.passes(self.values(each.column))
        return is_kept

    def _cells(self, column: str) -> pa.ChunkedArray:
        place = self.log.place_of(column)
        return self.cells.column(self.places.index(place) if self.places else place)

    @cached_property
    def _read(self) -> dict[str, pd.Series]:
        return {}


def table_in_memory(X: Any) -> Table:
    """Of a DataFrame, an Arrow table or an array."""
    found, columns = read_input(X)
    frame = pd.DataFrame({name: column.values for name, column in columns.items()}, copy=False)
    cells = {name: arrow_of(each) if isinstance(each, pd.Series) else each for name, each in found.cells.items()}
    formats = {name: each.format for name, each in columns.items()}
    return Table("table", pa.table(cells), frame, "Generated", Reading(), formats=formats)
