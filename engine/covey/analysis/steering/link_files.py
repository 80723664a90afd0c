"""Links from a file of them, and named rows from a partly filled column."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

import numpy as np

from covey.analysis.describing.rows import rows_with_ids
from covey.analysis.pipeline.run import Prepared
from covey.constraints.links import MOST_GROUP_NAMES, Link
from covey.data.cells.text import as_text
from covey.data.files.formats import read_cells
from covey.data.kinds.category import levels_of
from covey.data.reading import Reading
from covey.errors import CoveyError

NAMED = "named"
_MOST_FILE_BYTES = 5_000_000
_MOST_NAMED_ROWS = 50_000
_KINDS = {
    "together": "together",
    "must": "together",
    "must-link": "together",
    "apart": "apart",
    "cannot": "apart",
    "cannot-link": "apart",
    NAMED: NAMED,
}


def read_links(prepared: Prepared, data: bytes) -> list[Link]:
    """A table of two IDs and "together" or "apart", or of an ID, a name and "named"."""
    if len(data) > _MOST_FILE_BYTES:
        raise CoveyError("A file of links may be at most 5 MB.")
    table = read_cells(data, Reading(header_row=0)).table
    rows = list(zip(*(as_text(column).to_pylist() for column in table.columns), strict=True))
    rows = [row for row in rows if "".join(row).strip()]
    kinds = [_KINDS.get(row[-1].strip().lower().replace("_", "-")) for row in rows]
    start = 1 if rows and kinds[0] is None and not _names_a_row(prepared, rows[0][:2]) else 0  # after a header
    if table.num_columns != 3 or start == len(rows):
        raise CoveyError("A file of links has three columns: two row IDs, and “together” or “apart”.")
    if None in kinds[start:]:
        raise CoveyError(f"“{rows[kinds.index(None, start)][-1][:60]}” is neither “together” nor “apart”.")
    named = [row for row, kind in zip(rows, kinds, strict=True) if kind == NAMED]
    pairs = [(row, kind == "together") for row, kind in zip(rows[start:], kinds[start:], strict=True) if kind != NAMED]
    found = rows_with_ids(prepared, [cell for row, _ in pairs for cell in row[:2]])
    links = _named_links(prepared, named)
    for (first, together), run in groupby(
        zip(found[::2], [together for _, together in pairs], found[1::2], strict=True), lambda each: each[:2]
    ):
        others = [each[2] for each in run]
        is_lasso = together and len(others) > 3  # as it was exported
        links += (
            [Link((first, *others), True)] if is_lasso else [Link((first, other), bool(together)) for other in others]
        )
    return links


def _named_links(prepared: Prepared, lines: list[tuple[str, ...]]) -> list[Link]:
    by_name: dict[str, list[int]] = {}
    for row, (cell, name, _) in zip(rows_with_ids(prepared, [line[0] for line in lines]), lines, strict=True):
        if not name.strip():
            raise CoveyError(f"The line that names “{cell[:60]}” has no name in its second column.")
        by_name.setdefault(name.strip().removeprefix("'"), []).append(row)  # as exports guard formulas
    return [Link(tuple(rows), True, name=name) for name, rows in by_name.items()]


def _names_a_row(prepared: Prepared, cells: Sequence[str]) -> bool:
    for cell in cells:
        with suppress(CoveyError):
            rows_with_ids(prepared, [cell])
            return True
    return False


def naming_columns(prepared: Prepared) -> list[str]:
    """Those that are partly filled with a few values, the emptiest first."""
    table = prepared.table
    partly = table.blanks[(table.blanks > 0) & (table.blanks < len(table))].sort_values(ascending=False)
    return [name for name in partly.index[:200] if table.levels(name, MOST_GROUP_NAMES)]


def names_in_column(prepared: Prepared, column: str) -> list[Link]:
    codes, levels = levels_of(prepared.table.frame[column])
    links = [
        Link(tuple(np.flatnonzero(codes == code).tolist()), True, name=level)
        for code, level in enumerate(levels)
        if level
    ]
    if sum(len(link.rows) for link in links) > _MOST_NAMED_ROWS:
        raise CoveyError(f"A column can name at most {_MOST_NAMED_ROWS:,} rows.")
    return links
