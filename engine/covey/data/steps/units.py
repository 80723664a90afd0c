"""The things that are clustered, and which of them each row of the file belongs to."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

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
_STRAYS, _FEWEST_DATED = 0.01, 20  # the share of the units that may have a mistyped date, among at least so many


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
        keys = lines.keys(self.summary.per, self.summary.guest).combine_chunks().dictionary_encode()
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
    if summary.currency and summary.currency.column in [each.column for each in keep]:
        summary = replace(summary, currency=None)
    found = grouped(log, summary, keep)
    if likely_days := _likely_days(found) if any(WAYS[each.how].needs_dates for each in summary.measures) else None:
        found = grouped(log, summary, keep, likely_days)
    notes_of = partial(_notes, log, summary, keep, found)
    found = found.filter(found["stands"])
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
    notes = notes_of(days)
    if likely_days:
        notes.append(f"A few values of {summary.when} lie far outside that period. They count as blank.")
    table = Table(log.table.name, cells, frame, "Summary", Reading(), notes, formats=formats, noun=summary.noun)
    return Units(log, table, is_kept, keep, summary, keys, days)


def _likely_days(found: pa.Table) -> tuple[float, float] | None:
    """None unless some dates lie outside them. One mistyped year would add itself to everyone's recency."""
    firsts, lasts = (found[name].drop_null().to_numpy() for name in ("first_day", "last_day"))
    if len(lasts) < _FEWEST_DATED:
        return None
    first, last = np.quantile(firsts, _STRAYS, method="higher"), np.quantile(lasts, 1 - _STRAYS, method="lower")
    low, high = first - max(last - first, 3650), last + min(max((last - first) / 2, 180), 365)
    return (low, high) if firsts.min() < low or lasts.max() > high else None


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
    log: Log, summary: Summary, keep: tuple[Keep, ...], found: pa.Table, days: tuple[float, float] | None
) -> list[str]:
    lines, stands = found["lines"].to_numpy(), found["stands"].to_numpy()
    used = int(lines[stands].sum())
    period = f", dated {day_of(days[0])} to {day_of(days[1])}" if days else ""
    notes = [f"The {plural(summary.noun)} are summed up from {counted(used, 'row')}{period}."]
    if left := log.table.whole_rows - int(lines.sum()):
        guests = f" (or {summary.guest}, which stands for guests)" if summary.guest else ""
        notes.append(
            f"Set aside {counted(left, 'row')} with no {summary.per}{guests}{', or not kept' if keep else ''}."
        )
    if undone := int((lines[~stands] > 0).sum()):
        notes.append(
            f"Set aside the rows of {counted(undone, summary.noun)} whose orders were all cancelled or failed."
        )
    if summary.currency:
        notes.append(
            f"Currencies cannot be added up, so amounts count only where {summary.currency.in_words()}. "
            "Convert the others, or keep only the rows of one currency."
        )
    return notes
