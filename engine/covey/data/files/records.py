"""Lines of delimited text to records, by the rules of quoting and the ways in which people break them."""

import csv
import re
from collections.abc import Iterator

from covey.data.cells.column import kind_of_cell
from covey.errors import CoveyError

_NO_SEPARATOR = "\x1f"
_MANY_LINES = 8  # more than an address has

csv.field_size_limit(2**31 - 1)


class UnclosedQuote(CoveyError):
    def __init__(self, line: int) -> None:
        super().__init__(
            f'Line {line:,} has a quotation mark (") that does not close at the end of its cell. Close it or remove it.'
        )
        self.line = line


def records(lines: Iterator[str], separator: str, skip_spaces: bool) -> Iterator[list[str]]:
    """An empty line has no cells."""
    separator = separator or _NO_SEPARATOR
    held: list[str] = []  # the lines of the present record

    def holding() -> Iterator[str]:
        for line in lines:
            held.append(line)
            yield line

    source = holding()
    reader = csv.reader(source, delimiter=separator, skipinitialspace=skip_spaces, strict=True)
    finished = 0
    while True:
        try:
            row = next(reader, None)
        except csv.Error:
            row = _loose_record("".join(held), source, separator, skip_spaces)
        if not held:
            return
        if row is None or (len(held) > 2 and _holds_rows(separator.join(row), separator)):
            raise UnclosedQuote(finished + 1)
        yield [] if len(row) == 1 and held[0].isspace() else row
        finished += len(held)
        held.clear()


def _loose_record(text: str, lines: Iterator[str], separator: str, skip_spaces: bool) -> list[str] | None:
    """A record with a cell that only starts with a quotation, like `"Heroes" (live)`. None if a quote stays open."""
    mark = re.escape(separator)
    before = " *+" if skip_spaces else ""
    after = "" if separator == " " else " *"
    cell = re.compile(
        rf'{before}(?:"(?P<quoted>(?:[^"]++|"")*+)"{after}(?=[{mark}\r\n]|\Z)'
        rf'|(?P<open>"(?:[^"]++|"")*+\Z)'
        rf'|(?P<typed>(?:"[^"\r\n]*"|(?!"))[^{mark}\r\n]*))'
    )
    row: list[str] = []
    start = 0
    while found := cell.match(text, start):
        if found["open"]:
            more = _through_next_quote(lines)
            if not more:
                return None
            text += more
            continue
        row.append(found["typed"] if found["quoted"] is None else found["quoted"].replace('""', '"'))
        if not text.startswith(separator, found.end()):
            return row
        start = found.end() + 1
    return None


def _through_next_quote(lines: Iterator[str]) -> str:
    taken = []
    for line in lines:
        taken.append(line)
        if '"' in line:
            return "".join(taken)
    return ""


def _holds_rows(record: str, separator: str) -> bool:
    """Two stray quotation marks make one cell of all the rows between them. Its lines then look like the first."""
    first, *later = (line.split(separator) for line in record.splitlines() or [""])
    if separator == " " or len(first) == 1 or {len(line) for line in later} != {len(first)}:
        return False
    if len(later) >= _MANY_LINES:
        return True
    is_prose = any(cell.startswith(" ") for line in later for cell in line[1:]) and not first[1].startswith(" ")
    kinds = [kind_of_cell(cell.strip()) for cell in first]
    valued = [place for place, kind in enumerate(kinds) if kind in ("number", "date")]
    are_alike = all(kind_of_cell(line[place].strip()) in (kinds[place], "blank") for line in later for place in valued)
    return bool(valued) and are_alike and not is_prose
