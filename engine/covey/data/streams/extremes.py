"""A small group far from the rest can escape a random sample. It cannot escape each column's most extreme rows."""

from contextlib import suppress

import numpy as np
import pyarrow as pa

from covey.data.cells.column import read_column
from covey.data.cells.formats import CellFormat, read_as
from covey.data.cells.values import as_numbers

_PER_END = 100  # rows
_MOST_COLUMNS = 50
_JUDGED_ROWS = 2000
_FEWEST_IN_A_GROUP = 10
_ENOUGH_IN_THE_SAMPLE = 30
_TRIMMED = 0.002  # of the sample at each end, for its range
_FENCE = 0.4  # of that range, beyond it


class Watcher:
    """Picks the rows of a batch that may be among the extremes. It is small, so it can go to any machine."""

    def __init__(self, head: pa.Table) -> None:
        formats = {}
        for place, cells in enumerate(head[:_JUDGED_ROWS].columns[: 4 * _MOST_COLUMNS]):
            if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
                formats[place] = CellFormat("number")
            elif len(cells):
                format = read_column(cells).format
                if format.type == "number":
                    formats[place] = format
        self.formats = dict(list(formats.items())[:_MOST_COLUMNS])
        self.bounds = dict.fromkeys(self.formats, (np.inf, -np.inf))  # what a row must pass, downwards or upwards

    def numbers(self, cells: pa.Table, place: int) -> np.ndarray:
        return as_numbers(read_as(cells.column(place), self.formats[place]).values)

    def extreme_rows(self, cells: pa.Table) -> np.ndarray:
        found = [np.empty(0, int)]
        for place, (low, high) in self.bounds.items():
            numbers = self.numbers(cells, place)
            for sign, is_past in ((1, numbers < low), (-1, numbers > high)):
                rows = np.flatnonzero(is_past)
                found.append(
                    rows[np.argpartition(sign * numbers[rows], _PER_END)[:_PER_END]] if len(rows) > _PER_END else rows
                )
        return np.unique(np.concatenate(found))


class Extremes:
    """The most extreme rows so far."""

    def __init__(self, head: pa.Table) -> None:
        self.watcher = Watcher(head)
        self._cells: list[pa.Table] = []
        self._rows = np.empty(0, int)

    def add(self, cells: pa.Table, rows: np.ndarray) -> None:
        if not len(rows):
            return
        held, watcher = pa.concat_tables([*self._cells, cells]), self.watcher
        watcher.bounds = dict.fromkeys(watcher.formats, (np.inf, -np.inf))
        kept = watcher.extreme_rows(held)
        self._cells, self._rows = [held.take(kept)], np.append(self._rows, rows)[kept]
        ordered = {place: np.sort(watcher.numbers(self._cells[0], place)) for place in watcher.formats}
        for place, numbers in ordered.items():
            with suppress(IndexError):  # with fewer rows than that, every row counts
                known = numbers[~np.isnan(numbers)]
                watcher.bounds[place] = known[_PER_END - 1], known[-_PER_END]

    def joined_to(self, sample: pa.Table, rows: np.ndarray) -> tuple[pa.Table, np.ndarray]:
        """The sample, with the far rows that it shows too few of. They stay in the file's order."""
        is_far = np.zeros(len(self._rows), bool)
        for place in self.watcher.formats if self._cells else ():
            sampled, own = self.watcher.numbers(sample, place), self.watcher.numbers(self._cells[0], place)
            if np.isnan(sampled).all():
                continue
            low, high = np.nanquantile(sampled, [_TRIMMED, 1 - _TRIMMED])
            for sign, fence in ((-1, low - _FENCE * (high - low)), (1, high + _FENCE * (high - low))):
                is_past, shown = sign * (own - fence) > 0, np.count_nonzero(sign * (sampled - fence) > 0)
                if is_past.sum() >= _FEWEST_IN_A_GROUP and shown < _ENOUGH_IN_THE_SAMPLE:
                    is_far |= is_past
        added = np.flatnonzero(is_far & ~np.isin(self._rows, rows))
        if not len(added):
            return sample, rows
        all_rows = np.append(rows, self._rows[added])
        order = np.argsort(all_rows)
        return pa.concat_tables([sample, self._cells[0].take(added)]).take(order), all_rows[order]
