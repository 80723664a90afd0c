"""Group the lines of a log with DuckDB. Only made-up names enter the SQL, and never the user's text."""

from collections.abc import Callable, Iterator
from contextvars import copy_context
from functools import cache, partial
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from covey.data.cells.values import as_numbers, type_of
from covey.data.kinds.category import levels_of, places_among
from covey.data.steps.keep import Keep
from covey.data.steps.lines import Lines, Log
from covey.data.steps.summary import Measure, Summary
from covey.errors import CoveyError
from covey.progress import checkpoint
from covey.threads import THREADS, ahead

_MEMORY = "600MB"  # beyond it, DuckDB spills to the temporary folder
_STEP = "Summing up the rows"


def grouped(
    log: Log, summary: Summary, keep: tuple[Keep, ...], days: tuple[float, float] = (-np.inf, np.inf)
) -> pa.Table:
    """A row for each key, in order: `key`, `lines` (kept), `stands`, `first_day`, `last_day`, and m0, m1, ….

    A key stands if any of its lines was not undone. A date outside `days` counts as blank.
    Lines are grouped by order first, so an order counts once however many lines it has.
    """
    by_order = [
        "count(*) FILTER (kept) AS lines",
        "min(day) AS first_day",
        "max(day) AS last_day",
        "bool_or(sale) AS sale",
        "bool_or(stands) AS stands",
    ]
    by_key = [
        "sum(lines)::BIGINT AS lines",
        "min(first_day) AS first_day",
        "max(last_day) AS last_day",
        "bool_or(stands) AS stands",
    ]
    for place, measure in enumerate(summary.measures):
        inner, outer = _aggregates(measure, f"m{place}")
        by_order += inner
        by_key += outer
    query = (
        f"SELECT key, {', '.join(by_key)} FROM (SELECT key, purchase, {', '.join(by_order)} FROM lines "
        "WHERE key IS NOT NULL GROUP BY key, purchase) GROUP BY key ORDER BY key"
    )
    found = _run(query, _numbered_lines(log, summary, keep, days))
    for place, measure in enumerate(summary.measures):
        if measure.how == "commonest":
            found = found.append_column(f"m{place}", _commonest(log, summary, keep, measure))
    return found


def _aggregates(measure: Measure, name: str) -> tuple[list[str], list[str]]:
    """For the grouping by order, and for that by key."""
    orders = "count(purchase) FILTER (sale)"
    match measure.how:
        case "recency" | "tenure":
            end, day = ("max", "last_day") if measure.how == "recency" else ("min", "first_day")
            return [], [f"coalesce({end}({day}) FILTER (sale), {end}({day})) AS {name}"]
        case "orders":
            return [], [f"{orders} AS {name}"]
        case "rows":
            return [], [f"sum(lines)::BIGINT AS {name}"]
        case "total" | "per-order":
            over = f" / nullif({orders}, 0)" if measure.how == "per-order" else ""
            return [f"{'avg' if measure.once_per_order else 'sum'}({name}) AS {name}"], [f"sum({name}){over} AS {name}"]
        case "mean":
            return [f"sum({name}) AS {name}", f"count({name}) AS {name}n"], [f"sum({name}) / sum({name}n) AS {name}"]
        case "latest":
            turn = f"CASE WHEN {name} IS NOT NULL THEN turn END"
            return [f"arg_max({name}, {turn}) AS {name}", f"max({turn}) AS {name}t"], [
                f"arg_max({name}, {name}t) AS {name}"
            ]
    inner, outer = [], []
    for level in range(len(measure.levels)):
        part, where = f"{name}_{level}", f"FILTER ({name}l = {level})"
        if measure.how == "shares":
            inner.append(f"count(*) {where} AS {part}")
            outer.append(f"sum({part}) / nullif(sum(lines), 0) AS {part}")
        else:
            inner += [f"sum({name}) {where} AS {part}", f"count({name}) {where} AS {part}n"]
            outer.append(f"sum({part}) / sum({part}n) AS {part}")
    return inner, outer


def _numbered_lines(
    log: Log, summary: Summary, keep: tuple[Keep, ...], days: tuple[float, float]
) -> Iterator[pa.Table]:
    """A line that is not kept has only its key, so that its customer is set aside and not lost."""
    start = 0
    for lines in log.batches(_STEP, [*summary.columns(), *(each.column for each in keep)]):
        is_kept = lines.pass_all(keep)
        is_dropped = None if is_kept.all() else ~is_kept
        times = _times(lines, summary.when)
        amounts_of = cache(partial(_amounts, lines, summary))
        signs = lines.signs(summary.returns, summary.order) if summary.returns else np.ones(len(lines), np.int8)
        stands = signs != 0
        if summary.amount:
            signs = np.where(amounts_of(summary.amount.column, summary.amount.times, True) < 0, -1, signs)
        columns = {
            "key": lines.keys(summary.per, summary.guest),
            "purchase": lines.keys(summary.order) if summary.order else pa.array(times, from_pandas=True),
            "kept": is_kept,
            "sale": is_kept & (signs > 0),
            "stands": stands,
            "day": pa.array(np.floor(times), mask=~(is_kept & (times >= days[0]) & (times <= days[1]))),
        }
        if any(each.how == "latest" for each in summary.measures):  # by time, and then by place in the file
            seconds = np.nan_to_num(np.rint(times * 86_400), nan=-(2.0**32)).clip(-(2.0**32), 2.0**33).astype(np.int64)
            columns["turn"] = seconds * 2**29 + (start + np.arange(len(lines))) % 2**29
        for place, measure in enumerate(summary.measures):
            columns |= _inputs(lines, summary, measure, f"m{place}", is_dropped, amounts_of)
        start += len(lines)
        yield pa.table(columns)


def _inputs(
    lines: Lines,
    summary: Summary,
    measure: Measure,
    name: str,
    is_dropped: np.ndarray | None,
    amounts_of: Callable[..., np.ndarray],
) -> dict[str, Any]:
    found = {}
    if measure.levels:
        values = lines.values(measure.column if measure.how == "shares" else summary.when)
        found[f"{name}l"] = pa.array(places_among(measure.levels, values).astype(np.int32), mask=is_dropped)
    if measure.how == "latest" and type_of(lines.values(measure.column)) not in ("number", "date", "duration"):
        found[name] = _words(lines, measure.column, is_dropped)
    elif measure.how in ("total", "per-order", "mean", "latest", "curve"):
        numbers = amounts_of(measure.column, measure.times, measure.how in ("total", "per-order"))
        is_blank = np.isnan(numbers) if is_dropped is None else np.isnan(numbers) | is_dropped
        found[name] = pa.array(numbers, mask=is_blank if is_blank.any() else None)
    return found


def _times(lines: Lines, when: str) -> np.ndarray:
    """In days. Periods that are words have no order but the file's."""
    if not when or type_of(lines.values(when)) not in ("date", "number"):
        return np.full(len(lines), np.nan)
    return as_numbers(lines.values(when))


def _amounts(lines: Lines, summary: Summary, column: str, times: str, is_summed: bool) -> np.ndarray:
    numbers = as_numbers(lines.values(column))
    if times:
        price = as_numbers(lines.values(times))
        if (price < 0).any():  # some returns have a negative quantity and a negative price
            price = np.where(numbers < 0, np.abs(price), price)
        numbers = numbers * price
    if summary.currency and summary.amount and (column, times) == (summary.amount.column, summary.amount.times):
        counts = summary.currency.passes(lines.of_the_order(summary.currency.column, summary.order))
        numbers = np.where(counts, numbers, np.nan)
    if summary.returns and is_summed:
        signs = lines.signs(summary.returns, summary.order)
        numbers = np.where(signs < 0, -np.abs(numbers), np.where((signs == 0) & (numbers > 0), 0, numbers))
    return numbers


def _words(lines: Lines, column: str, is_dropped: np.ndarray | None) -> pa.Array:
    codes, levels = levels_of(lines.values(column))
    return pa.array([each or None for each in levels], pa.string()).take(pa.array(codes, mask=is_dropped))


def _commonest(log: Log, summary: Summary, keep: tuple[Keep, ...], measure: Measure) -> pa.ChunkedArray:
    """By key. Of equally common values, the first in the alphabet wins."""

    def batches() -> Iterator[pa.Table]:
        for lines in log.batches(_STEP, [summary.per, measure.column, *(each.column for each in keep)]):
            yield pa.table(
                {
                    "key": lines.keys(summary.per, summary.guest),
                    "word": _words(lines, measure.column, ~lines.pass_all(keep)),
                }
            )

    query = (
        "SELECT min((-uses, word))[2] AS word FROM (SELECT key, min(word) AS word, count(word) AS uses FROM lines "
        "WHERE key IS NOT NULL GROUP BY key, lower(word)) GROUP BY key ORDER BY key"
    )
    return _run(query, batches())["word"]


def _run(query: str, tables: Iterator[pa.Table]) -> pa.Table:
    import duckdb  # slow to import, and most tables need none

    tables = ahead(tables)
    first, context, failures = next(tables), copy_context(), list[BaseException]()

    def batches() -> Iterator[pa.RecordBatch]:
        """DuckDB calls it from its own threads, and would hide an error or a cancellation."""
        everything = chain([first], tables)
        try:
            while (table := context.run(next, everything, None)) is not None:
                context.run(checkpoint)
                yield from table.cast(first.schema).to_batches()
        except BaseException as error:
            failures.append(error)

    with TemporaryDirectory(prefix="covey-") as folder:
        settings: dict[str, Any] = {
            "threads": THREADS,
            "memory_limit": _MEMORY,
            "temp_directory": folder,
            "preserve_insertion_order": False,
        }
        offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        try:
            with duckdb.connect(config=settings | offline) as database:
                database.execute("SET enable_progress_bar = false")
                database.register("lines", pa.RecordBatchReader.from_batches(first.schema, batches()))
                found = pa.table(database.sql(query))
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            raise CoveyError(f"There is no room to sum up the rows. {str(error).splitlines()[0][:200]}") from None
    if failures:
        raise failures[0]
    return found
