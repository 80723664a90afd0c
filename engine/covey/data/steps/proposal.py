"""Propose a summary, and make the measures that a user adds to it."""

import re
from dataclasses import replace

import pandas as pd

from covey.data.cells.values import type_of
from covey.data.kinds.category import levels_of
from covey.data.names import distinct_names, words_of
from covey.data.preparing.roles import is_id_name
from covey.data.steps import recognition
from covey.data.steps.lines import Log
from covey.data.steps.summary import WAYS, Measure, Summary
from covey.errors import CoveyError

_MOST_LEVELS = 60  # of a category that is worth describing by
_MOST_SHARES = 20
_MOST_PERIODS = 400
_MOST_EXTRAS = 12  # beside a log's own measures
_MOST_MEASURES = 300
_CODE = re.compile(r"\b(code|sku|zip|postcode|phone|line|year|month|day|week|hour)\b")


def propose(log: Log, per: str) -> Summary:
    per = log.own_name(per)
    when, order = recognition.time_column(log, per), recognition.order_column(log, per)
    is_dated = bool(when) and type_of(log.table.frame[when]) == "date"
    if when and not order and recognition.is_panel(log, per, when):
        summary = Summary(per, (), when)
        measures = [measure_of(log, summary, "latest", name) for name in _others(log, summary)]
        measures = [replace(each, describes=_is_fixed_word(log, each.column, per)) for each in measures]
    elif is_dated:
        summary = Summary(per, (), when, order, recognition.returns_column(log), recognition.guest_key(log, per))
        measures = _of_a_log(log, summary)
        if amount := with_measures(summary, measures).amount:
            summary = replace(summary, currency=recognition.main_currency(log, [amount.column, amount.times]))
    else:
        summary = Summary(per, (), when, order)
        measures = [measure_of(log, summary, "rows"), *(_usual(log, summary, name) for name in _others(log, summary))]
    return with_measures(summary, measures[:_MOST_MEASURES] or [measure_of(log, summary, "rows")])


def with_measures(summary: Summary, measures: list[Measure]) -> Summary:
    """Titles are made distinct."""
    titles = distinct_names([summary.per, *(each.title for each in measures)])[1:]
    return replace(
        summary, measures=tuple(replace(each, title=title) for each, title in zip(measures, titles, strict=True))
    )


def measure_of(log: Log, summary: Summary, how: str, column: str = "", times: str = "") -> Measure:
    """With a plain title, and with the levels that this log has."""
    if how not in WAYS:
        raise CoveyError(f"There is no measure {how!r}. Choose from {', '.join(WAYS)}.")
    if not WAYS[how].takes:
        titles = {"recency": "Days since last order", "tenure": "Days since first order", "orders": "Orders"}
        return Measure(titles.get(how, "Rows"), how)
    if not column:
        raise CoveyError(f"“{WAYS[how].title}” needs a column.")
    column, times = log.own_name(column), log.own_name(times) if times and WAYS[how].takes == "number" else ""
    of = f"{column} × {times}" if times else column
    titles = {"total": f"Total {of}", "per-order": f"{of} per order", "mean": f"Mean {of}", "shares": f"Share of {of}:"}
    return Measure(titles.get(how, of), how, column, times, _levels(log, summary, how, column))


def _levels(log: Log, summary: Summary, how: str, column: str) -> tuple[str, ...]:
    if how == "shares":
        codes, levels = levels_of(log.table.frame[column])
        return tuple(levels[code] for code in sorted(pd.Series(codes).value_counts().index[:_MOST_SHARES]))
    if how != "curve" or not summary.when:
        return ()
    periods = [each for each in levels_of(log.table.frame[summary.when])[1] if each]
    if len(periods) > _MOST_PERIODS:
        raise CoveyError(f"A curve can have {_MOST_PERIODS} points, and “{summary.when}” has {len(periods):,} values.")
    return tuple(periods)


def _of_a_log(log: Log, summary: Summary) -> list[Measure]:
    """Recency, frequency and value make the segments. Whatever else the log holds describes them."""
    amount, price, is_repeated = recognition.amount_columns(log, summary.order)
    recency, orders, tenure = (measure_of(log, summary, how) for how in ("recency", "orders", "tenure"))
    others = [name for name in _others(log, summary) if name not in (amount, price)]
    if not amount:
        titles = ("Days since last seen", "Visits", "Days since first seen")
        own = [replace(each, title=title) for each, title in zip((recency, orders, tenure), titles, strict=True)]
        return own + [_usual(log, summary, name) for name in others]
    total = Measure("Total spend", "total", amount, price, once_per_order=is_repeated)
    own = [recency, orders, total, replace(total, title="Mean order value", how="per-order"), tenure]
    quantity = recognition.quantity_column(log)
    extras = [Measure("Items bought", "total", quantity)] if quantity else []
    extras += [_usual(log, summary, name) for name in others if name != quantity]
    return own + [replace(each, describes=True) for each in extras[:_MOST_EXTRAS]]


def _others(log: Log, summary: Summary) -> list[str]:
    """The columns that are worth summing up: no codes, no other dates, and no words that hardly repeat."""
    frame, found = log.table.frame, []
    for name in frame.columns[: 2 * _MOST_MEASURES]:
        value_type = type_of(frame[name])
        if name in (summary.per, summary.when, summary.order, summary.returns) or frame[name].count() == 0:
            continue
        if (value_type == "number" and not is_id_name(name) and not _CODE.search(words_of(name))) or (
            value_type in ("category", "boolean") and len(log.table.levels(name, _MOST_LEVELS)) > 1
        ):
            found.append(name)
    return found


def _usual(log: Log, summary: Summary, column: str) -> Measure:
    if not recognition.varies_within(log, column, summary.per):
        return measure_of(log, summary, "latest", column)
    return measure_of(log, summary, "mean" if type_of(log.table.frame[column]) == "number" else "commonest", column)


def _is_fixed_word(log: Log, column: str, per: str) -> bool:
    """A country's continent would sort the countries by itself."""
    return type_of(log.table.frame[column]) != "number" and not recognition.varies_within(log, column, per)
