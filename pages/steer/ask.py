"""Ask me: Covey picks the pair, and the user answers."""

import streamlit as st

from covey.analysis.steering import name_of_row
from covey.constraints.links import Link
from covey.methods.auto.estimator import Auto
from pages.steer import links as link_tools
from pages.widgets.store import workspace
from pages.widgets.text import safe
from pages.widgets.workspace import Shown

_QUIET_ANSWERS = 4
_FEW_ROWS = 0.01


def answer_buttons(shown: Shown, pair: tuple[int, int]) -> None:
    space, prepared = workspace(), shown.result.prepared
    with st.container(horizontal=True, gap="xsmall"):
        for label, together in (("Same", True), ("Different", False)):
            st.button(
                label,
                type="primary",
                on_click=link_tools.add,
                args=(prepared, lambda kind=together: [Link(pair, kind)]),
            )
        st.button("Not sure", on_click=space.skipped.append, args=(pair,))
    recent = shown.recent_moves[-_QUIET_ANSWERS:]
    if len(recent) == _QUIET_ANSWERS and max(recent) <= _FEW_ROWS * len(shown.labels):
        st.caption(f"The last {_QUIET_ANSWERS} answers changed almost nothing, so you can stop here.")


def doubts(shown: Shown) -> None:
    model = shown.result.fitted
    if isinstance(model, Auto) and len(model.doubted_):
        a, b = (name_of_row(shown.result.prepared, row) for row in model.doubted_[-1])
        more = f" and {len(model.doubted_) - 1} more" * (len(model.doubted_) > 1)
        st.caption(
            safe(
                f"⚠ Your other answers speak against the link of {a} with {b}{more}. It holds, but moves no other rows."
            )
        )
