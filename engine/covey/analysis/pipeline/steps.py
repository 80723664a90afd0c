"""The recipe's steps, which lead from a file's rows to the things that are clustered."""

from collections.abc import Iterator

import pyarrow as pa

from covey.analysis.cache import cache
from covey.analysis.pipeline.recipe import Recipe
from covey.data.reading import Reading
from covey.data.sources.catalogue import Source
from covey.data.steps.lines import Log
from covey.data.steps.proposal import propose
from covey.data.steps.recognition import Repetition, repeated_unit
from covey.data.steps.summary import Summary
from covey.data.steps.units import Units, units_of
from covey.data.table import Table, with_rows_to_group


def load(source: Source, reading: Reading) -> Table:
    return cache.get(("table", source.key, repr(reading)), lambda: with_rows_to_group(source.load(reading)))


def log_of(source: Source, table: Table, conventions: Reading | None = None) -> Log:
    """`table` was loaded from `source`."""

    def columns(step: str, places: list[int]) -> Iterator[pa.Table]:
        stream = source.stream(table.reading)
        assert stream
        return stream.columns(places, step)

    return Log(table, columns if source.is_streamed else None, conventions)


def repetition_of(source: Source, reading: Reading) -> Repetition | None:
    """Whether the file looks like a log or a panel."""
    return cache.get(("repeats", source.key, repr(reading)), lambda: repeated_unit(Log(load(source, reading))))


def per_column(source: Source, recipe: Recipe) -> str:
    if recipe.per is not None:
        return recipe.per
    found = repetition_of(source, recipe.reading)
    return found.per if found and found.is_clear else ""


def summary_for(source: Source, recipe: Recipe) -> Summary | None:
    per = per_column(source, recipe)
    if not per or recipe.summary:
        return recipe.summary if per else None
    key = ("proposal", source.key, repr(recipe.reading), per)
    return cache.get(key, lambda: propose(Log(load(source, recipe.reading)), per))


def units_for(source: Source, recipe: Recipe) -> Units:
    def make() -> Units:
        log = log_of(source, load(source, recipe.reading))
        return units_of(log, summary_for(source, recipe), recipe.keep)

    return cache.get(("units", source.key, recipe.key("reading", "keep", "per", "summary")), make)
