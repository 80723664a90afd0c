"""Keep only some rows, by a value, a range or a period."""

from datetime import date

import pandas as pd
import streamlit as st

from covey.analysis.work.way_back import keep_only
from covey.data.cells.values import type_of
from covey.data.kinds.category import levels_of
from covey.data.steps.keep import Keep
from covey.data.steps.lines import Log
from covey.data.table import Table
from covey.wording import counted, listed
from pages.data.columns import MOST_LISTED
from pages.widgets.actions import act, current_work, once_button
from pages.widgets.aside import bring_back_button
from pages.widgets.controls import choice
from pages.widgets.text import safe

_MOST_OFFERED = 500
_TYPES = ("number", "date", "category", "boolean", "text")


def keep_controls(file: Table) -> None:
    kept, lines = current_work().recipe.keep, Log(file).lines()
    rows = "row" if len(file) == file.whole_rows else "sampled row"
    if kept:
        conditions = listed([each.in_words() for each in kept])
        st.markdown(safe(f"Keeping the {counted(int(lines.pass_all(kept).sum()), rows)} where {conditions}."))
        bring_back_button(None)
    st.caption(
        "The other rows are set aside, and not lost: they stay in the labels that you download, with the cluster -2."
    )
    columns = [
        name
        for name in list(file.frame)[:MOST_LISTED]
        if type_of(file.frame[name]) in _TYPES and file.blanks[name] < len(file)
    ]
    if not columns:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = choice(st.selectbox, "Keep the rows where", "kept column", columns[0], options=columns, width=240)
        inverted = st.selectbox("Test", ["is", "is not"], width=110, label_visibility="hidden") == "is not"
        condition = _condition(column, file.frame[column], inverted, f"{current_work().source.key} {column}")
    if condition:
        count = int(lines.pass_all([*kept, condition]).sum())
        label = f"Keep {count:,} of the {counted(len(file), rows)}"
        once_button(label, (kept, condition), lambda: act(keep_only, condition), type="primary", disabled=count < 2)


def _condition(column: str, values: pd.Series, inverted: bool, key: str) -> Keep | None:
    if type_of(values) == "date":
        first, last = (
            min(max(each.date(), date(1900, 1, 1)), date(9999, 1, 1)) for each in (values.min(), values.max())
        )
        low, high = (
            st.date_input(label, start, first, last, key=f"{label} {key}", width=160)
            for label, start in (("From", first), ("To", last))
        )
        return None if (low, high) == (first, last) else Keep(column, (), str(low), str(high), inverted)
    if type_of(values) == "number":
        least, most = (
            st.number_input(label, value=None, placeholder=f"{end:.15g}", format="%g", key=f"{label} {key}", width=170)
            for label, end in (("At least", values.min()), ("At most", values.max()))
        )
        return None if least is None and most is None else Keep(column, (), least, most, inverted)
    codes, levels = levels_of(values)
    common = [levels[code] for code in pd.Series(codes).value_counts().index[:_MOST_OFFERED]]
    chosen = st.multiselect(
        "One of",
        common,
        format_func=lambda level: level or "(blank)",
        accept_new_options=True,
        key=f"values {key}",
        width=420,
    )
    return Keep(column, tuple(chosen), inverted=inverted) if chosen else None
