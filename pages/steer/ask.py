"""Ask me: Covey picks the pair, and the user answers."""

from functools import partial

import streamlit as st

from covey.analysis.steering import name_of_row
from covey.analysis.work import Work
from covey.constraints.links import Link
from covey.methods.auto.estimator import Auto
from pages.server.workspace import Shown
from pages.steer import links as link_tools
from pages.widgets.actions import act, once_button
from pages.widgets.text import safe

_QUIET_ANSWERS = 4
_FEW_ROWS = 0.01


def answer_buttons(shown: Shown, pair: tuple[int, int]) -> None:
    def answer(together: bool) -> None:
        link_tools.add(shown.result.prepared, lambda: [Link(pair, together)])

    question = shown.result.prepared.key, pair
    with st.container(horizontal=True, gap="xsmall"):
        once_button("Same", question, partial(answer, True), type="primary")
        once_button("Different", question, partial(answer, False), type="primary")
        once_button("Not sure", question, partial(act, Work.skip, pair))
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
