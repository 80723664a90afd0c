"""One row per customer, country or the like: the choice of the column, and the list of what is summed up."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from covey.analysis.pipeline.steps import summary_for
from covey.analysis.work.regrouping import edit_summary, use_per
from covey.analysis.work.work import Work
from covey.data.cells.values import type_of
from covey.data.steps.lines import Log
from covey.data.steps.proposal import measure_of, with_measures
from covey.data.steps.summary import WAYS, Summary
from covey.data.table import Table
from covey.errors import CoveyError
from covey.wording import counted
from pages.data.columns import MOST_LISTED
from pages.widgets.actions import act, act_button, current_work
from pages.widgets.controls import choice, control, editable_table, named, plain_table
from pages.widgets.text import safe

_PREVIEW_ROWS = 8
_OF_A_PANEL = {"latest": "The latest period", "mean": "The mean", "curve": "All periods, as a curve"}


def summary_controls(file: Table, table: Table) -> None:
    """`table` is the summary, if there is one."""
    work, columns = current_work(), list(file.frame)[:MOST_LISTED]
    try:
        summary = summary_for(work.source, work.recipe)
    except CoveyError:
        summary = None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {"": "Row of the file"} | {name: name for name in columns if type_of(file.frame[name]) != "vector"}
        per = summary.per if summary else ""
        control(st.selectbox, "One row per", "per", per, partial(act, use_per), width=220, **named(titles))
        if summary:
            _role_controls(file, summary, columns)
    if not summary:
        st.caption("If many rows are about one customer, shop or country, choose its column, and Covey sums them up.")
        return
    _measures_table(summary)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Add a column", icon=":material/add:"):
            _add_controls(file, summary, columns)
        if work.recipe.summary:
            act_button("Back to the proposal", edit_summary, None, type="tertiary")
    if table is not file:
        st.caption(safe(f"The first of {counted(len(table), table.noun)}:"))
        plain_table(table.frame.iloc[np.arange(min(len(table), _PREVIEW_ROWS)), :MOST_LISTED].round(2))


def _role_controls(file: Table, summary: Summary, columns: list[str]) -> None:
    def store(name: str, column: Any) -> None:
        act(edit_summary, replace(summary, **{name: column}))

    def take_periods_as(work: Work, how: str) -> Work:
        measures = [
            measure_of(Log(file), summary, how, each.column) if each in numbers else each for each in summary.measures
        ]
        return edit_summary(work, with_measures(summary, measures))

    titles = named({"": "None"} | {name: name for name in columns if name != summary.per})
    control(st.selectbox, "Date or period", "when", summary.when, partial(store, "when"), width=200, **titles)
    numbers = [each for each in summary.measures if each.column and type_of(file.frame[each.column]) == "number"]
    ways = {each.how for each in numbers}
    if (
        summary.when
        and len(ways) == 1
        and ways <= _OF_A_PANEL.keys()
        and not any(each.how == "orders" for each in summary.measures)
    ):
        choose = partial(act, take_periods_as)
        control(
            st.segmented_control,
            "Of each number, take",
            "periods",
            ways.pop(),
            choose,
            required=True,
            **named(_OF_A_PANEL),
        )
        return
    about = "Rows with the same value here are one order. Without it, each date and time is one."
    control(
        st.selectbox, "Order number", "order", summary.order, partial(store, "order"), width=200, help=about, **titles
    )


def _measures_table(summary: Summary) -> None:
    def store(row: int, column: str, value: Any) -> None:
        measures = list(summary.measures)
        if column == "Remove":
            del measures[row]
        elif column == "Column":
            measures[row] = replace(measures[row], title=str(value or measures[row].title)[:120])
        else:
            measures[row] = replace(measures[row], describes=not value)
        act(edit_summary, with_measures(summary, measures))

    rows = [(each.title, summary.meaning(each), not each.describes, False) for each in summary.measures]
    config = {
        "Column": st.column_config.TextColumn(width=200, help="Double-click to rename it."),
        "What it holds": st.column_config.TextColumn(width=520),
        "Cluster on it": st.column_config.CheckboxColumn(width=110, help="If not, it only describes the clusters."),
        "Remove": st.column_config.CheckboxColumn(width=80),
    }
    frame = pd.DataFrame(rows, columns=list(config))
    height = "content" if len(rows) <= 14 else 460
    editable_table(
        frame,
        "measures",
        ["Column", "Cluster on it", "Remove"],
        store,
        column_config=config,
        height=height,
        row_height=30,
    )


def _add_controls(file: Table, summary: Summary, columns: list[str]) -> None:
    how = choice(
        st.selectbox, "What", "new measure", "total", width=320, **named({key: way.title for key, way in WAYS.items()})
    )
    takes, column, times = WAYS[how].takes, "", ""
    wanted = {"number": ("number", "duration"), "level": ("category", "boolean", "text")}.get(takes)
    fitting = [name for name in columns if name != summary.per and (not wanted or type_of(file.frame[name]) in wanted)]
    if takes and fitting:
        column = choice(st.selectbox, "Of", "measured column", fitting[0], options=fitting)
    if takes == "number" and fitting:
        times = choice(
            st.selectbox, "Times", "measure factor", "", **named({"": "Nothing"} | {name: name for name in fitting})
        )

    def add(work: Work) -> Work:
        added = measure_of(Log(file), summary, how, column, times)
        return edit_summary(work, with_measures(summary, [*summary.measures, added]))

    act_button("Add", add, type="primary")
