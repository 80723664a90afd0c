"""Tell a table's header from its titles, units and data."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from covey.data.cells.column import kind_of_cell
from covey.data.cells.shapes import shape_of
from covey.data.files.grid import Merge
from covey.data.files.groups import ANSWER_HEADINGS, heads_groups

JUDGED_COLUMNS = 60
_MOST_HEADER_ROWS = 8
_MANY_NAMES = 3  # a row of data may have a word or two among its numbers, but hardly this many different ones
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[/%°].*|[$€£¥]|[kmcdµμnhg]?(m|g|l|s|w|wh|v|a|hz|pa|j|n|mol|b|bar|t|cal)[23²³]?|[cfhk]|ft|in|lbs?"
    r"|oz|mi|min|sec|hrs?|days?|yrs?|years|deg|rad|pp[mb]|[rb]pm|psi|[mk]ph|mmhg|pcs|usd|eur|gbp|units?|count|number|date"
)
_BESIDE_UNITS = re.compile(r"\S{0,4}")
_NO_VALUE = re.compile(
    r"not? (given|known|stated|answer(ed)?|applicable|available|recorded|measured|detected|provided|sure|data|response)"
    r"|(don.?t|do not) know|prefer not.*|none|blank|missing|unknown|n/a"
    r"|refused|declined|withheld|pending|absent|trace|tb[acd]|n[./]?[dkr]\.?|bdl"
    r"|(<|below ) ?lo[dq]|([<>≤≥~]|about|approx\.?|ca\.) ?[\d.,]+"
)
_YEAR = re.compile(r"(18|19|20)\d\d|2100")
_QUESTION = re.compile(r"\S+ \S+.*\?")
_COMMENT = re.compile(r"#|//|.*:$|(exported|generated|created|printed) (by|on|at|from)\b", re.IGNORECASE)


class Header(NamedTuple):
    rows: range  # those that give the names; none if there is no header
    start: int  # the first row of data


class Head:
    """The first filled rows, each judged against the kinds of value that its columns go on to hold."""

    def __init__(self, rows: list[list[str]], places: np.ndarray, merges: tuple[Merge, ...] = ()) -> None:
        self.rows, self.places = [[cell.strip() for cell in row] for row in rows], places
        self.kinds = np.array([[kind_of_cell(cell) for cell in row] for row in self.rows])
        self.filled = np.array([sum(map(bool, row)) for row in self.rows])
        later = self.kinds[len(rows) // 2 :]
        tallies = [Counter(column[column != "blank"]).most_common(1) for column in later.T]
        self.usual = np.array([tally[0][0] if tally else "blank" for tally in tallies])
        self.valued = np.isin(self.usual, ["number", "date"])
        self.is_wide = self.filled > np.median(self.filled[len(rows) // 2 :]) / 2
        self.fitting = (self.kinds == self.usual)[:, self.valued].sum(axis=1)
        self.is_misfit = (self.kinds != self.usual) & (self.kinds != "blank") & self.valued
        self.misfits = self.is_misfit.sum(axis=1)
        # In a double-spaced file, only a wider gap sets rows apart.
        steps = np.diff(places)
        self.follows_gap = np.append(False, steps > steps.min(initial=2))
        self._is_prose = [len(row) > 1 and all(cell.startswith(" ") for cell in row[1:]) for row in rows]
        self._merged_across = Counter(first[0] for first, last in merges if last[1] > first[1])

    def find_header(self) -> Header:
        top, start = self._main_row()
        if top is None:
            return Header(range(0), start)
        bottom = top
        while top and self._heads_groups(top - 1):
            top -= 1
        while self._heads_groups(bottom):
            bottom += 1
        if bottom > top and self._names_the_index(top, bottom + 1):
            bottom += 1
        start = bottom + 1
        while start < len(self.rows) - 1 and (self._are_units(start) or self._describes(start, top)):
            start += 1
        return Header(range(top, bottom + 1), start)

    def _main_row(self) -> tuple[int | None, int]:
        """A row of the header, or else the first row of data."""
        is_names = (self.misfits > self.fitting) & (2 * self.misfits >= self.valued.sum()) & self.is_wide
        is_grouped = np.zeros(len(self.rows), dtype=bool)
        for at in filter(self._heads_groups, range(_MOST_HEADER_ROWS)):
            is_grouped[at : at + 2] = True
        if not self.valued.any():
            first = int((self.is_wide | is_grouped).argmax())
            below = self.rows[first + 1 :]
            recurring = sum(any(cell == row[place] for row in below) for place, cell in enumerate(self.rows[first]))
            is_data = recurring > self.filled[first] / 2 and self.rows[first] not in below and not is_grouped[first]
            return None if is_data else first, first
        has_values = self.is_wide & (self.fitting > 0) & ~is_names & ~is_grouped
        is_names = self._without_data(is_names) | is_grouped
        starts = (at for at in np.flatnonzero(has_values).tolist() if not self._is_preamble(at, is_names))
        first = next(starts, len(self.rows))
        named = np.flatnonzero(is_names[:first])
        if len(named):
            return int(named[-1]), first
        if first < len(self.rows):
            has_names = self.misfits[first] and not self._lacks_values(first)
            if has_names or self._is_numbered(first):
                return first, first
        return None, int((self.fitting + (self.filled > 1) > 0).argmax())

    def _without_data(self, is_names: np.ndarray) -> np.ndarray:
        """Words among numbers make a row look like names. It takes the place of an earlier header only with cause."""
        kept = np.zeros_like(is_names)
        earlier = None
        for at in np.flatnonzero(is_names).tolist():
            if earlier is None:
                kept[at] = not (self._lacks_values(at) and self._is_familiar(at))
            elif self._is_like_data(at):
                kept[at] = self.filled[at] > self.filled[earlier] + 1  # a header may leave the row names unnamed
            else:
                kept[at] = self.filled[at] > self.filled[earlier] or self._is_title(earlier, at)
            if kept[at]:
                earlier = at
        return kept

    def _is_title(self, at: int, names: int) -> bool:
        """Though it has as many cells as a later row of names, as "Sales, north, 2024" may."""
        is_sentence = self._is_prose[at] and not self._is_prose[names]
        return bool(is_sentence or self.follows_gap[names] or _COMMENT.match(self.rows[at][0]))

    def _is_preamble(self, at: int, is_names: np.ndarray) -> bool:
        """Export details like "Rows, 150" look like data, but a header follows them."""
        for later in (np.flatnonzero(is_names[at + 1 : at + _MOST_HEADER_ROWS]) + at + 1).tolist():
            if self.rows[later] in self.rows[:at] or self._lacks_values(later):
                return False
            gap = self.follows_gap[at + 1 : later + 1].any()
            return bool(gap or self.filled[later] > self.filled[at:later].max() or self.misfits[at:later].all())
        return False

    def _words(self, at: int) -> list[str]:
        """The row's text in columns of numbers or dates."""
        return [self.rows[at][place].lower() for place in np.flatnonzero(self.is_misfit[at])]

    def _lacks_values(self, at: int) -> bool:
        """Its words all stand in for a value, as "not given" does."""
        return bool(self.misfits[at]) and all(_NO_VALUE.fullmatch(word.strip("()[]")) for word in self._words(at))

    def _is_familiar(self, at: int) -> bool:
        """One of its cells comes again further down its column, or does but for the digits."""
        below = [row for row in self.rows[at + 1 :] if row != self.rows[at]]
        return any(
            shape_of(self.rows[at][place]) in {shape_of(row[place]) for row in below}
            for place in np.flatnonzero(self.kinds[at] != "blank")
        )

    def _is_like_data(self, at: int) -> bool:
        words = self._words(at)
        return self._lacks_values(at) or self._is_familiar(at) or len(set(words)) == 1 < len(words)

    def _heads_groups(self, at: int) -> bool:
        """The row names groups of columns, and the next one names the columns in each."""
        if at + 1 >= len(self.rows) - 1 or self.follows_gap[at + 1] or self._lacks_values(at + 1):
            return False
        if any(self.fitting[each] and not self._are_years(each) for each in (at, at + 1)):
            return False
        upper, lower = self.rows[at : at + 2]
        # SurveyMonkey puts these under its questions. Further down, they would be somebody's answer.
        headings = ANSWER_HEADINGS.intersection(lower).difference(*self.rows[at + 2 :])
        if headings and self.filled[at] > 1 and not all(lower):
            return True
        return heads_groups(upper, lower, self._merged_across[self.places[at]])

    def _names_the_index(self, top: int, at: int) -> bool:
        """Under grouped columns, the first column's name may have a row of its own, or share one with units."""
        others = self.rows[at][1:]
        is_alone = self.kinds[at, 0] == "text" and all(_UNIT.fullmatch(cell.lower()) for cell in others if cell)
        return is_alone and not any(row[0] for row in self.rows[top:at]) and not self._is_familiar(at)

    def _describes(self, at: int, header: int) -> bool:
        """A further row of the header, like the questions and import IDs of a survey."""
        row, words = self.rows[at], self._words(at)
        if all(cell.startswith('{"ImportId"') for cell in row if cell):
            return True
        if self.fitting[at] or self._is_like_data(at):
            return False
        if len(set(words)) == self.valued.sum() >= _MANY_NAMES and not any(map(_NO_VALUE.fullmatch, words)):
            return True
        names = map(_letters, self.rows[header])
        echoes = np.array([bool(name) and name == _letters(cell) for name, cell in zip(names, row, strict=True)])
        questions = np.array([_QUESTION.match(cell) is not None for cell in row])
        if words and (echoes.any() or questions[self.valued].any()):
            return True
        return (echoes | questions).sum() >= max(2, self.filled[at] / 2)

    def _are_units(self, at: int) -> bool:
        if self.fitting[at] or self._lacks_values(at) or not any(map(_UNIT.fullmatch, self._words(at))):
            return False
        return all(_UNIT.fullmatch(cell.lower()) or _BESIDE_UNITS.fullmatch(cell) for cell in self.rows[at])

    def _numbers(self, at: int) -> list[int]:
        """The row's cells in columns of values, if they are all whole numbers."""
        cells = [cell for cell, valued in zip(self.rows[at], self.valued, strict=True) if valued and cell]
        return list(map(int, cells)) if all(cell.isdecimal() and len(cell) < 20 for cell in cells) else []

    def _are_years(self, at: int) -> bool:
        """Whether the row's only values are years, in columns that go on to hold something else."""
        places = np.flatnonzero((self.kinds[at] == self.usual) & self.valued)

        def has_years(row: int) -> bool:
            return all(_YEAR.fullmatch(self.rows[row][place]) for place in places)

        return len(places) > 1 and has_years(at) and not any(map(has_years, range(at + 1, len(self.rows))))

    def _is_numbered(self, at: int) -> bool:
        """Columns named by years, or 0, 1, 2 as pandas leaves them."""
        has_fractions = any("." in cell for later in self.rows[at + 1 :] for cell in later)

        def is_series(row: int) -> bool:
            values = self._numbers(row)
            steps = {second - first for first, second in pairwise(values)}
            are_years = len(steps) == 1 and 0 not in steps and min(values) >= 1800 and max(values) <= 2100
            return are_years or (steps == {1} and values[0] == 0 and (has_fractions or len(values) > 4))

        return is_series(at) and not any(map(is_series, range(at + 1, len(self.rows))))


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())
