"""Give rows a name: those that the user picked, or one that Covey asks about."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from covey.analysis.steering.actions import group_names, name_rows
from covey.wording import shortened
from pages.server.workspace import Shown
from pages.steer.links import steer
from pages.widgets.actions import once_button
from pages.widgets.text import safe


def picked_rows(shown: Shown) -> list[int]:
    """Those that wait for a name."""
    made_for, rows = st.session_state.get("rows_to_name", (None, []))
    return rows if made_for == shown.result.prepared.key else []


def pick_rows(shown: Shown, rows: list[int]) -> None:
    st.session_state.rows_to_name = shown.result.prepared.key, rows


def name_buttons(shown: Shown, rows: Sequence[int], way_out: str, leave: Callable[[], object]) -> None:
    """One for each name so far, a box for a new one, and `way_out`."""
    made_for = shown.result.prepared.key, tuple(rows)

    def give(name: str) -> None:
        steer(name_rows, shown, rows, name)
        if name.strip():
            pick_rows(shown, [])

    with st.container(horizontal=True, gap="xsmall"):
        for name in group_names(shown):
            once_button(safe(shortened(name, 24)), (made_for, name), partial(give, name), type="primary")
        once_button(way_out, made_for, leave)
    with st.form("new name", clear_on_submit=True, border=False), st.container(horizontal=True, wrap=False):
        st.text_input("New group", key="new_name", placeholder="A new group's name", label_visibility="collapsed")
        st.form_submit_button("Name", on_click=lambda: give(st.session_state.new_name))
