"""A table's rows, without the repeated headers, empty lines, side notes and footers among them."""

from collections import Counter

import numpy as np
import pyarrow as pa

from covey.data.cells.column import kind_of_cell
from covey.data.files.footers import without_footers
from covey.data.files.grid import Grid, blank_rows, first_columns, matching_rows, quoted, rows_at, take_rows
from covey.data.files.layout import Layout
from covey.errors import CoveyError
from covey.wording import counted

_JUDGED_ROWS = 500


class Body:
    """Cuts the rows out of one grid, or out of a file's grids in turn, and keeps count of what it leaves."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._rows_before = 0
        self._waiting = 0  # blank rows, which are inside the table only if a filled one follows
        self._counts = Counter[str]()
        self._side_note = ""
        self._footers: list[str] = []

    def cut(self, grid: Grid, is_last: bool) -> tuple[pa.Table, np.ndarray]:
        """The table, and the rows of this grid that it ends with."""
        layout, cells = self._layout, grid.cells
        for place in range(cells.num_columns, layout.edge):
            cells = cells.append_column(str(place), pa.repeat("", len(cells)))
        own = first_columns(cells, layout.edge)
        is_row = self._rows_before + np.arange(len(cells)) >= layout.start
        self._leave_out_repeats(own, is_row)
        self._leave_out_side_notes(cells, grid.lengths, is_row)
        own = own.select(list(layout.names))
        is_blank = blank_rows(own)
        filled = np.flatnonzero(is_row & ~is_blank)
        if is_last:
            filled, self._footers = without_footers(own, filled, is_whole=not self._rows_before)
        end = filled[-1] + 1 if len(filled) else 0
        if not layout.keeps_empty_lines:
            is_empty_line = is_row & (grid.lengths == 0)
            self._counts["empty lines"] += int(is_empty_line[: end if is_last else None].sum())
            is_row &= ~is_empty_line
        rows = np.flatnonzero(is_row[:end])
        table = take_rows(own, rows)
        self._counts["blank rows"] += int(is_blank[rows].sum())
        if end and self._waiting:
            blanks = pa.Table.from_arrays([pa.repeat("", self._waiting)] * own.num_columns, own.column_names)
            table = pa.concat_tables([blanks, table])
            self._counts["blank rows"] += self._waiting
            self._waiting = 0
        self._waiting += int((is_row & is_blank)[end:].sum())
        self._rows_before += len(cells)
        return table.rename_columns(list(layout.names.values())), rows

    def notes(self, is_finished: bool = True) -> list[str]:
        counts = self._counts
        notes = self._layout.notes.copy()
        if counts["repeats"]:
            notes.append(f"Left out {counted(counts['repeats'], 'repeat')} of the header.")
        if counts["side notes"]:
            lines = counted(counts["side notes"], "line")
            notes.append(f"Left out {lines} of notes beside the table, starting {self._side_note}.")
        if counts["empty lines"]:
            notes.append(f"Left out {counted(counts['empty lines'], 'empty line')} between the rows.")
        if counts["blank rows"]:
            rows = counted(counts["blank rows"], "blank row")
            notes.append(f"Kept {rows} inside the table, so that the labels line up with the file.")
        if is_finished and self._waiting:
            notes.append(f"Left out {counted(self._waiting, 'blank row')} after the table.")
        return notes + self._footers

    def _leave_out_repeats(self, own: pa.Table, is_row: np.ndarray) -> None:
        for row in self._layout.header if len(self._layout.names) > 1 else []:
            names = row[: own.num_columns]
            if any(map(str.strip, names)):
                is_repeat = is_row & matching_rows(own, names)
                self._counts["repeats"] += int(is_repeat.sum())
                is_row &= ~is_repeat

    def _leave_out_side_notes(self, cells: pa.Table, lengths: np.ndarray, is_row: np.ndarray) -> None:
        """Refuse rows that overrun the header, since their cells may have slid into the wrong columns."""
        layout = self._layout
        # These were empty in the file's first grid, and so have no place in the table.
        dropped = [place for place in range(layout.edge) if place not in layout.names]
        overruns = np.flatnonzero(is_row & ~blank_rows(cells.select(dropped))).tolist() if dropped else []
        beside = cells.select(range(layout.edge, cells.num_columns))
        noted = np.flatnonzero(is_row & ~blank_rows(beside)) if beside.num_columns else np.zeros(0, int)
        if layout.is_text and len(noted):
            overruns += self._overruns(cells, lengths, noted)
        if overruns:
            raise CoveyError(
                f"Row {self._rows_before + min(overruns) + 1:,} has more cells than the header's {len(layout.names)}. "
                "If one of its values holds the separator, put that value in quotation marks."
            )
        lines = [row[layout.edge :] for row in layout.header] if not self._rows_before else []
        lines = [line for line in lines if any(map(str.strip, line))]
        self._counts["side notes"] += len(lines) + len(noted)
        lines += rows_at(beside, noted[:1]) if len(noted) else []
        if lines and not self._side_note:
            self._side_note = quoted(lines[0])

    def _overruns(self, cells: pa.Table, lengths: np.ndarray, noted: np.ndarray) -> list[int]:
        """A spreadsheet pads the header to the width of the notes, and people leave a gap before them."""
        layout = self._layout
        is_longer = lengths[noted] > layout.header_length
        touches = ~blank_rows(cells.select([layout.edge]))[noted]
        overruns = noted[is_longer & touches].tolist()
        doubtful = noted[is_longer ^ touches][:_JUDGED_ROWS]
        for at, row in zip(doubtful.tolist(), rows_at(cells, doubtful), strict=True):
            kinds = zip(row[: layout.edge], layout.kinds, strict=False)
            has_slid = any(kind_of_cell(cell.strip()) not in (kind, "blank") for cell, kind in kinds if kind != "blank")
            extra = row[layout.edge]
            is_rest_of_cell = extra.strip() and (extra.startswith(" ") or kind_of_cell(extra) != "text")
            if has_slid or is_rest_of_cell:
                overruns.append(at)
        return overruns
