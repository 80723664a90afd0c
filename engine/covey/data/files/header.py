"""Tell a table's header from its titles, units and data."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from covey.data.cells.column import kind_of_cell

_JUDGED_COLUMNS = 60
_UNIT = re.compile(r"[(\[].*[)\]]|\S{0,4}|.*[/%°].*|years|units?|count|date|text|number")


class Head:
    """The first filled rows, each judged against the kinds of value that its columns go on to hold."""

    def __init__(self, rows: list[list[str]], places: np.ndarray) -> None:
        self.rows, self.places = [[cell.strip() for cell in row[:_JUDGED_COLUMNS]] for row in rows], places
        self.kinds = np.array([[kind_of_cell(cell) for cell in row] for row in self.rows])
        self.filled = np.array([sum(map(bool, row)) for row in self.rows])
        later = self.kinds[len(rows) // 2 :]
        tallies = [Counter(column[column != "blank"]).most_common(1) for column in later.T]
        usual = np.array([tally[0][0] if tally else "blank" for tally in tallies])
        self.valued = np.isin(usual, ["number", "date"])
        self.is_wide = self.filled > np.median(self.filled[len(rows) // 2 :]) / 2
        self.fitting = (self.kinds == usual)[:, self.valued].sum(axis=1)
        self.misfits = ((self.kinds != usual) & (self.kinds != "blank"))[:, self.valued].sum(axis=1)

    def find_header(self) -> tuple[int | None, int]:
        """The header's position, and that of the first row of data."""
        first_wide = int(self.is_wide.argmax())
        if not self.valued.any():
            below = self.rows[first_wide + 1 :]
            recurring = sum(
                any(cell == row[place] for row in below) for place, cell in enumerate(self.rows[first_wide])
            )
            is_data = recurring > self.filled[first_wide] / 2 and self.rows[first_wide] not in below
            return (None, first_wide) if is_data else (first_wide, first_wide + 1)
        is_names = (self.misfits > self.fitting) & (2 * self.misfits >= self.valued.sum())
        is_data = self.is_wide & (self.fitting > 0) & ~is_names
        first = next(
            (at for at in np.flatnonzero(is_data).tolist() if not self._is_preamble(at, is_names)), len(self.rows)
        )
        if len(named := np.flatnonzero((is_names & self.is_wide)[:first])):
            last = int(named[-1])
            if last and self._are_units(last) and is_names[last - 1] and self.places[last] == self.places[last - 1] + 1:
                return last - 1, last + 1
            # The last text row is a row of data if the one above it names more columns.
            if len(named) > 1 and self.filled[named[-2]] == self.filled[last] and self.fitting[last]:
                return int(named[-2]), int(named[-2]) + 1
            return last, last + 1 + (last + 1 < first and self._has_only_units(last + 1))
        if first < len(self.rows) and (self.misfits[first] or self._is_numbered(first)):
            return int(first), int(first) + 1
        return None, int((self.fitting + (self.filled > 1) > 0).argmax())

    def _is_preamble(self, at: int, is_names: np.ndarray) -> bool:
        """Export details like "Rows, 150" look like data, but a header follows them."""
        for later in np.flatnonzero((is_names & self.is_wide)[at + 1 : at + 8]) + at + 1:
            if self.rows[later] in self.rows[:at]:
                return False
            gap = self.places[later] - self.places[at] > later - at
            return bool(gap or self.filled[later] > self.filled[at:later].max() or self.misfits[at:later].all())
        return False

    def _are_units(self, at: int) -> bool:
        row, above = self.rows[at], self.rows[at - 1]
        names = [cell for cell in above if cell]
        return len(set(names)) == len(names) >= self.filled[at] and all(_UNIT.fullmatch(cell.lower()) for cell in row)

    def _has_only_units(self, at: int) -> bool:
        """Text under the other columns could be an ID, in a row whose values are all missing."""
        return bool(self.valued[[bool(cell) for cell in self.rows[at]]].all()) and self._are_units(at)

    def _is_numbered(self, at: int) -> bool:
        """Columns named by years, or 0, 1, 2 as pandas leaves them."""

        def is_series(row: list[str]) -> bool:
            cells = [cell for cell, valued in zip(row, self.valued, strict=True) if valued and cell]
            if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
                return False
            values = list(map(int, cells))
            steps = {second - first for first, second in pairwise(values)}
            are_years = len(steps) == 1 and 0 not in steps and min(values) >= 1800 and max(values) <= 2100
            has_fractions = any("." in cell for later in self.rows[at + 1 :] for cell in later)
            return are_years or (steps == {1} and values[0] == 0 and (has_fractions or len(values) > 4))

        return is_series(self.rows[at]) and not any(map(is_series, self.rows[at + 1 :]))
