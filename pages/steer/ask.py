"""Ask me: Covey picks a row or a pair, the user answers, and Covey says what it has learned."""

from functools import partial

import pandas as pd
import streamlit as st

from covey.analysis.steering.actions import name_of_row
from covey.analysis.steering.changes import telling_columns
from covey.analysis.work.work import Work
from covey.constraints.links import Link
from covey.methods.base import Inquiring
from pages.server.workspace import Shown
from pages.steer import links as link_tools
from pages.steer.naming import name_buttons
from pages.widgets.actions import act, once_button
from pages.widgets.controls import plain_table
from pages.widgets.text import safe

_QUIET_ANSWERS = 4
_FEW_ROWS = 0.01


def answer_buttons(shown: Shown, rows: tuple[int, ...]) -> None:
    """For a question about one row, or about a pair."""

    def answer(together: bool) -> None:
        link_tools.add(shown.result.prepared, lambda: [Link(rows, together)])

    question, skip = (shown.result.prepared.key, rows), partial(act, Work.skip, (rows[0], rows[-1]))
    if len(rows) == 1:
        name_buttons(shown, rows, "Not sure", skip)
    else:
        with st.container(horizontal=True, gap="xsmall"):
            once_button("Same", question, partial(answer, True), type="primary")
            once_button("Different", question, partial(answer, False), type="primary")
            once_button("Not sure", question, skip)
    recent = shown.recent_moves[-_QUIET_ANSWERS:]
    is_all_named = len(rows) > 1 or len(shown.own_names) == shown.result.k
    if is_all_named and len(recent) == _QUIET_ANSWERS and max(recent) <= _FEW_ROWS * len(shown.labels):
        st.caption(f"The last {_QUIET_ANSWERS} answers changed almost nothing, so you can stop here.")


def doubts(shown: Shown) -> None:
    model = shown.result.fitted
    if isinstance(model, Inquiring) and len(model.doubted_):
        a, b = (name_of_row(shown.result.prepared, row) for row in model.doubted_[-1])
        more = f" and {len(model.doubted_) - 1} more" if len(model.doubted_) > 1 else ""
        st.caption(
            safe(
                f"⚠ Your other answers speak against the link of {a} with {b}{more}. It holds, but moves no other rows."
            )
        )


def learned_columns(shown: Shown) -> None:
    model = shown.result.fitted
    if not isinstance(model, Inquiring) or not shown.result.recipe.links:
        st.caption(
            "Name or link some rows with Auto as the method, and Covey learns which columns tell your groups apart."
        )
        return
    st.caption("How much each column counts where Covey draws borders between your groups. The most telling is 100%.")
    weights = telling_columns(shown.result.prepared, model.column_weights())
    bar = st.column_config.ProgressColumn(min_value=0, max_value=1, format="percent", step=0.01, width=260)
    table = pd.DataFrame({"Column": list(weights), "Weight": list(weights.values())})
    plain_table(table, column_config={"Weight": bar}, width=560)
