"""The role and the kind of each column."""

from typing import Any

import pandas as pd
import streamlit as st

from covey.analysis.work.work import Work
from covey.data.kinds.registry import KINDS
from covey.data.names import by_column
from covey.data.preparing.plan import Plan
from covey.data.preparing.roles import ROLES
from covey.data.table import Table
from covey.data.titles import Titles
from pages.widgets.actions import act, current_work
from pages.widgets.controls import editable_table, named

MOST_LISTED = 1000
_KIND_TITLES = {key: kind.title for key, kind in KINDS.items()}
_ROLE_HELP = (
    "Features make the clusters. An outcome, such as churn, is what they are compared by. "
    "Describe-only columns are shown but not used. "
    "A reference label holds known groups to score against. An ID names the rows."
)
_KIND_HELP = "What the column holds, which decides how its rows are compared. Store numbers, say, are a category."


def columns_table(table: Table, plan: Plan) -> None:
    names, weights = list(plan.roles)[:MOST_LISTED], current_work().recipe.preparation.weights

    def store(row: int, column: str, value: Any) -> None:
        if column == "Weight":
            chosen = dict.fromkeys(plan.kinds[names[row]].columns, 1.0 if value is None else value)
            act(Work.edit_preparation, weights=weights | chosen)
        elif column == "Role":
            act(_with_role, [names[row]], _key_of(ROLES, value))
        elif value in _KIND_TITLES.values():
            act(_with_kind, [names[row]], _key_of(_KIND_TITLES, value))

    titles = Titles(plan.roles)
    rows = [
        {
            "Column": titles.of(name),
            "Role": ROLES[plan.roles[name].role],
            "Kind": plan.kinds[name].title,
            "Why": plan.roles[name].reason,
            "Weight": weights.get(name, 1.0) if plan.roles[name].role == "feature" else None,
            "Example": table.example(name)[0],
            "Blank": table.blanks[name] or None,
        }
        for name in names
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        listed = f" These are the first {MOST_LISTED:,} columns." if len(names) < len(plan.roles) else ""
        st.caption(
            f"Covey has guessed what each column is. Double-click a role, a kind or a weight to change it.{listed}"
        )
        with st.popover("Change several at once", icon=":material/checklist:"):
            _several_at_once(list(plan.roles))
    kinds = list(dict.fromkeys([*_KIND_TITLES.values(), *(plan.kinds[name].title for name in names)]))
    editable_table(
        pd.DataFrame(rows).astype({"Weight": float, "Blank": float}),
        "roles",
        ["Role", "Kind", "Weight"],
        store,
        height="content" if len(rows) <= 40 else 600,
        column_config={
            "Column": st.column_config.TextColumn(width=220 if max(map(len, names)) > 20 else None),
            "Role": st.column_config.SelectboxColumn(options=list(ROLES.values()), required=True, help=_ROLE_HELP),
            "Kind": st.column_config.SelectboxColumn(options=kinds, required=True, help=_KIND_HELP),
            "Why": st.column_config.TextColumn(width=260),
            "Weight": st.column_config.NumberColumn(
                width=80, min_value=0.0, max_value=100.0, help="2 counts double, and 0 not at all."
            ),
            "Example": st.column_config.TextColumn(width=170),
            "Blank": st.column_config.NumberColumn(
                format="localized", help="Blank cells are filled. No row is dropped."
            ),
        },
    )


def _several_at_once(names: list[str]) -> None:
    def changed(work: Work) -> Work:
        state = st.session_state
        picked = list(by_column(dict.fromkeys(state["several columns"]), names))
        if state["several kinds"]:
            work = _with_kind(work, picked, state["several kinds"])
        if state["several roles"]:
            work = _with_role(work, picked, state["several roles"])
        return work

    def apply() -> None:
        act(changed)

    with st.form("several", clear_on_submit=True, border=False, width=420):
        about = "Pick some, or type a pattern like Q* or a range like Q1..Q9."
        st.multiselect(
            "Columns", names[:MOST_LISTED], key="several columns", accept_new_options=True, placeholder=about
        )
        unchanged: dict[str, Any] = {"index": None, "placeholder": "Unchanged"}
        with st.container(horizontal=True):
            st.selectbox("Role", key="several roles", **named(ROLES), **unchanged)
            st.selectbox("Kind", key="several kinds", **named(_KIND_TITLES), **unchanged)
        st.form_submit_button("Apply", type="primary", on_click=apply)


def _with_role(work: Work, names: list[str], role: str) -> Work:
    roles = work.recipe.preparation.roles
    others = {name: old for name, old in roles.items() if old != role or role not in ("id", "label")}
    return work.edit_preparation(roles=others | dict.fromkeys(names, role))


def _with_kind(work: Work, names: list[str], kind: str) -> Work:
    return work.edit_preparation(kinds=work.recipe.preparation.kinds | dict.fromkeys(names, kind))


def _key_of(titles: dict[str, str], title: str) -> str:
    return next(key for key, each in titles.items() if each == title)
