"""The roles of the columns, and their preparation."""

from typing import Any

import pandas as pd
import streamlit as st

from covey.analysis.run import Prepared
from covey.data.cells.column import kind_of
from covey.data.prepare import SCALES
from covey.data.roles import ROLES, assign_roles
from covey.data.table import Table
from pages.widgets.controls import control, editable_table, named
from pages.widgets.store import workspace

_LOGS = {"auto": "Automatic", True: "Always", False: "Never"}
_ROLE_HELP = (
    "Features make the clusters. Describe-only columns are shown but not used. "
    "A reference label holds known groups to score against. An ID names the rows."
)


def preparation_controls() -> None:
    space = workspace()
    with st.expander("Preparation"):
        about = (
            "Automatic leaves numbers that share a unit, such as x and y, as they are, and otherwise standardises "
            "each column so that none dominates. Robust uses quartiles in place of the standard deviation."
        )
        control(
            st.selectbox,
            "Scaling",
            "scale",
            space.recipe.scale,
            lambda new: space.edit(scale=new),
            help=about,
            **named(SCALES),
        )
        about = "Keeps a few huge values, as in spending, from crowding the rest. Automatic does so when it scales."
        control(
            st.selectbox,
            "Logarithm of skewed columns",
            "log",
            space.recipe.log,
            lambda new: space.edit(log=new),
            help=about,
            **named(_LOGS),
        )


def columns_table(table: Table, prepared: Prepared | None) -> None:
    space = workspace()
    roles = prepared.preparation.roles_ if prepared else assign_roles(table.frame, space.recipe.roles)
    names = list(roles)

    def store(row: int, column: str, value: Any) -> None:
        if column == "Weight":
            space.edit(weights=space.recipe.weights | {names[row]: 1.0 if value is None else value})
        else:
            role = next(role for role, title in ROLES.items() if title == value)
            others = {
                name: old for name, old in space.recipe.roles.items() if old != role or role not in ("id", "label")
            }
            space.edit(roles=others | {names[row]: role})

    rows = [
        {
            "Column": name,
            "Role": ROLES[role],
            "Why": reason,
            "Weight": space.recipe.weights.get(name, 1.0) if role == "feature" else None,
            "Read as": kind_of(table.frame[name]).capitalize().replace("Boolean", "Yes or no"),
            "Example": table.example(name)[0],
            "Blank": table.blanks[name] or None,
        }
        for name, (role, reason) in roles.items()
    ]
    st.caption("Covey has guessed each column's role. Double-click a role or a weight to change it.")
    editable_table(
        pd.DataFrame(rows).astype({"Weight": float, "Blank": float}),
        "roles",
        ["Role", "Weight"],
        store,
        height="content" if len(rows) <= 40 else 600,
        column_config={
            "Role": st.column_config.SelectboxColumn(options=list(ROLES.values()), required=True, help=_ROLE_HELP),
            "Why": st.column_config.TextColumn(width=260),
            "Weight": st.column_config.NumberColumn(
                width=80, min_value=0.0, max_value=100.0, help="2 counts double, and 0 not at all."
            ),
            "Blank": st.column_config.NumberColumn(
                format="localized", help="Blank cells are filled. No row is dropped."
            ),
        },
    )
