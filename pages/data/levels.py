"""Correct the order of a column's levels, and its codes for "no answer"."""

from typing import Any

import streamlit as st

from covey.analysis.work.work import Work
from covey.data.preparing.plan import Plan
from covey.data.table import Table
from covey.data.titles import Titles
from pages.data.columns import MOST_LISTED
from pages.widgets.actions import act, current_work
from pages.widgets.controls import choice

_MOST_LEVELS = 40


def levels_and_codes(table: Table, plan: Plan) -> None:
    names = list(plan.roles)[:MOST_LISTED]
    first = next((name for name in names if plan.formats[name].missing or plan.kinds[name].order(name)), names[0])
    name = choice(
        st.selectbox, "Column", "column of levels", first, options=names, format_func=Titles(plan.roles).of, width=420
    )
    order, codes = list(plan.kinds[name].order(name)), plan.codes(name)
    levels = table.levels(name, _MOST_LEVELS)
    alike = [each for each in names if each != name and plan.is_like(each, name)]
    key = f"{name} {order} {codes}"  # the fields start afresh whenever what they show has changed

    def apply() -> None:
        state, preparation = st.session_state, current_work().recipe.preparation
        columns = [name, *alike] if state.get(f"alike {key}") else [name]
        new_order, new_codes = state.get(f"order {key}", order), state[f"codes {key}"]
        changes: dict[str, Any] = {}
        if new_order != order and new_order:
            changes["orders"] = preparation.orders | dict.fromkeys(columns, tuple(new_order))
            changes["kinds"] = {each: kind for each, kind in preparation.kinds.items() if each not in columns}
        elif new_order != order:
            changes["orders"] = {each: own for each, own in preparation.orders.items() if each not in columns}
            changes["kinds"] = preparation.kinds | dict.fromkeys(columns, "category")
        if new_codes != codes:
            changes["missing"] = preparation.missing | dict.fromkeys(columns, tuple(new_codes))
        act(Work.edit_preparation, **changes)

    with st.form("levels", border=False):
        if levels:
            st.multiselect(
                "Levels, from lowest to highest",
                list(dict.fromkeys(order + levels)),
                order,
                key=f"order {key}",
                placeholder="No order. To give it one, pick the levels in turn",
                help="A level that you leave out counts as blank. With none, the column is a plain category.",
            )
        st.multiselect(
            "Codes for “no answer”",
            list(dict.fromkeys(codes + levels)),
            codes,
            key=f"codes {key}",
            accept_new_options=True,
            placeholder="None. Pick or type one, such as 99",
            help="They count as blank. Exports keep them as typed.",
        )
        if alike:
            st.checkbox(f"Also for the other columns with these levels and codes ({len(alike):,})", key=f"alike {key}")
        st.form_submit_button("Apply", type="primary", on_click=apply)
