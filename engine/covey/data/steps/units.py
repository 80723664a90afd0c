"""The things that are clustered, and which of them each row of the file belongs to."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.formats import CellFormat, column_of
from covey.data.cells.text import as_text
from covey.data.cells.words import read_booleans, read_categories
from covey.data.reading import Reading
from covey.data.steps.grouping import grouped
from covey.data.steps.keep import Keep, day_of
from covey.data.steps.lines import Lines, Log
from covey.data.steps.summary import WAYS, Measure, Summary
from covey.data.table import Table
from covey.errors import CoveyError
from covey.wording import counted, listed, plural

_DIGITS = 12  # sums differ beyond these by the order of their terms


@dataclass(frozen=True, eq=False)
class Units:
    """The outcome of the steps: the file's own rows, or one for each customer or the like."""

    log: Log
    table: Table
    is_kept: np.ndarray  # by unit: whether any of its lines passes `keep`
    keep: tuple[Keep, ...] = ()
    summary: Summary | None = None
    keys: pa.Array | None = None
    days: tuple[float, float] | None = None  # the first and the last of the kept lines

    @property
    def span(self) -> float:
        return self.days[1] - self.days[0] + 1 if self.days else 0.0

    def places(self, lines: Lines) -> np.ndarray:
        """Of a summary. By line: its unit, or -1 for one that has no key or is not kept."""
        assert self.summary
        keys = lines.keys(self.summary.per).combine_chunks().dictionary_encode()
        places = np.append(self._index.get_indexer(keys.dictionary.to_numpy(zero_copy_only=False)), -1)
        places = places[keys.indices.fill_null(-1).to_numpy()]
        return np.where(lines.pass_all(self.keep), places, -1) if self.keep else places

    @cached_property
    def _index(self) -> pd.Index:
        """Unlike Arrow's look-up, it is built once for all batches."""
        assert self.keys is not None
        return pd.Index(self.keys.to_numpy(zero_copy_only=False))

    def notes(self) -> list[str]:
        notes = [f"Keeps only the rows where {listed([each.in_words() for each in self.keep])}."] if self.keep else []
        return [*notes, *self.table.notes] if self.summary else notes


def units_of(log: Log, summary: Summary | None, keep: tuple[Keep, ...]) -> Units:
    if summary is None:
        return Units(log, log.table, log.lines().pass_all(keep), keep)
    summary.check()
    log.own_names(summary.columns())
    _check_types(log, summary)
    found = grouped(log, summary, keep)
    is_kept = found["lines"].to_numpy() > 0
    if not is_kept.any():
        raise CoveyError(f"No row with a value in “{summary.per}” is left to sum up.")
    is_dated = (
        bool(summary.when) and log.format_of(summary.when).type == "date" and found["last_day"].null_count < len(found)
    )
    days = (pc.min(found["first_day"]).as_py(), pc.max(found["last_day"]).as_py()) if is_dated else None
    keys = found["key"].combine_chunks()
    columns = {summary.per: as_text(pa.chunked_array([_without_decimals(keys)])).to_pandas()}
    roles, units = {summary.per: "id"}, {}
    for place, measure in enumerate(summary.measures):
        names = [f"m{place}_{level}" for level in range(len(measure.levels))] or [f"m{place}"]
        for title, name in zip(measure.titles(), names, strict=True):
            columns[title] = _values(log, measure, found[name], days)
            units[title] = _unit(log, measure)
            if measure.describes:
                roles[title] = "describe"
    frame = pd.DataFrame(columns, copy=False)
    frame.attrs["covey_roles"] = roles
    formats = {name: replace(column_of(values).format, unit=units.get(name, "")) for name, values in frame.items()}
    cells = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    notes = _notes(log, summary, keep, int(found["lines"].to_numpy().sum()), days)
    table = Table(log.table.name, cells, frame, "Summary", Reading(), notes, formats=formats, noun=summary.noun)
    return Units(log, table, is_kept, keep, summary, keys, days)


def _check_types(log: Log, summary: Summary) -> None:
    for measure in summary.measures:
        way = WAYS[measure.how]
        wanted = dict.fromkeys(filter(None, [measure.column, measure.times]), "number") if way.takes == "number" else {}
        if way.needs_dates:
            wanted[summary.when] = "date"
        for column, value_type in wanted.items():
            found = log.format_of(column).type
            if found != value_type and not (value_type == "number" and found in ("boolean", "duration")):
                raise CoveyError(f"“{measure.title}” needs {value_type}s, and “{column}” holds none.")


def _without_decimals(keys: pa.Array) -> pa.Array:
    """pandas saves whole numbers with blanks among them as decimals."""
    try:
        return keys.cast(pa.int64()) if pa.types.is_floating(keys.type) else keys
    except pa.ArrowInvalid:
        return keys


def _values(log: Log, measure: Measure, found: pa.ChunkedArray, days: tuple[float, float] | None) -> pd.Series:
    source = log.format_of(measure.column) if measure.column else CellFormat()
    if pa.types.is_string(found.type) or pa.types.is_large_string(found.type):
        text = as_text(found)
        return read_booleans(text) if source.type == "boolean" else read_categories(text, source.na_is_code)
    if pa.types.is_integer(found.type):
        return found.to_pandas()
    numbers = found.to_numpy()
    if WAYS[measure.how].needs_dates:
        return pd.Series((days[1] if days else np.nan) - numbers)
    if measure.how == "latest" and source.type == "date":
        return pd.Series(np.rint(numbers * 86_400).astype("datetime64[s]"))
    if measure.how == "latest":
        return pd.Series(numbers)
    size = np.nanmax(np.abs(numbers), initial=1e-200)
    return pd.Series(numbers.round(_DIGITS - int(np.ceil(np.log10(size)))) + 0.0)


def _unit(log: Log, measure: Measure) -> str:
    if measure.how not in ("total", "per-order", "mean", "latest", "curve"):
        return ""
    return "".join(log.format_of(name).unit for name in (measure.times, measure.column) if name)


def _notes(
    log: Log, summary: Summary, keep: tuple[Keep, ...], used: int, days: tuple[float, float] | None
) -> list[str]:
    period = f", dated {day_of(days[0])} to {day_of(days[1])}" if days else ""
    notes = [f"The {plural(summary.noun)} are summed up from {counted(used, 'row')}{period}."]
    if left := log.table.whole_rows - used:
        why = f"no {summary.per}{', or not kept' if keep else ''}"
        notes.append(f"Set aside {counted(left, 'row')} with {why}.")
    return notes
