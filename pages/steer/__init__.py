"""Steer: these belong together, those don't."""

from functools import partial

import numpy as np
import streamlit as st

from covey.analysis.aside import with_their_nearest
from covey.analysis.rows import row_cells
from covey.analysis.run import Prepared
from covey.analysis.steering import next_question
from covey.analysis.way_back import set_aside
from covey.analysis.work import Work
from covey.constraints.links import Link
from covey.errors import CoveyError
from covey.methods.auto.estimator import Auto
from covey.methods.base import CentreClusterer, Steerable
from covey.methods.registry import DEFAULT_METHOD, METHODS
from covey.plots.links import link_traces, question_trace, rings_trace
from covey.wording import counted
from pages.server.store import workspace
from pages.server.workspace import Shown
from pages.steer import ask
from pages.steer import links as link_tools
from pages.widgets.actions import act, act_button, current_work, tell
from pages.widgets.aside import bring_back_button
from pages.widgets.chart import last_pick, new_picks
from pages.widgets.controls import choice, lazy_tabs, named
from pages.widgets.current import current_prepared, current_result
from pages.widgets.downloads import download_labels
from pages.widgets.headline import headline
from pages.widgets.method import method_controls
from pages.widgets.scatter import choose_projection, scatter, scatter_caption
from pages.widgets.text import safe

_TOOLS = {
    "together": ":material/link: Together",
    "apart": ":material/link_off: Apart",
    "lasso": ":material/lasso_select: Lasso",
    "aside": ":material/content_cut: Set aside",
    "ask": ":material/help: Ask me",
}
_HINTS = {
    "together": "Click two points that belong together.",
    "apart": "Click two points that belong apart.",
    "lasso": "Draw around points that belong together.",
    "aside": "Draw around points to leave out of the clustering.",
    "ask": "Do the two ringed rows belong in the same cluster?",
}


def page() -> None:
    prepared = current_prepared()
    _take_picks(prepared)
    with st.sidebar:
        method_controls(prepared)
    try:
        shown = current_result()
    except CoveyError as error:  # such as links that this k cannot hold, which the tabs below can mend
        st.header("No result with these links and settings.")
        st.error(safe(link_tools.refusal() or error))
        bring_back_button(None)
    else:
        _steering(prepared, shown)
    tabs = {"Your links": link_tools.listing, "Link by ID": link_tools.by_id, "Import and export": link_tools.files}
    if prepared.reference is not None:
        tabs["Draw from the labels"] = link_tools.drawn
    lazy_tabs("steer tab", {title: partial(draw, prepared) for title, draw in tabs.items()})


def _made_for(prepared: Prepared, tool: str) -> str:
    """What gives a pick its meaning. Links may change meanwhile, so that quick clicks all count."""
    return f"{prepared.key} {tool}"


def _take_picks(prepared: Prepared) -> None:
    space = workspace()
    tool, shown = space.choices.get("tool", "together"), space.shown
    picks = new_picks("scatter", _made_for(prepared, tool))
    if not picks:
        return
    if tool != "aside":
        for rows in picks:
            link_tools.add(prepared, partial(_picked, rows, tool))
    elif shown and shown.has_the_result_of(current_work()):  # the first lasso changes the rows, so it alone counts
        act(set_aside, shown.result, with_their_nearest(prepared.X, st.session_state.drawn_rows, picks[0]))
    else:
        tell("The clusters had changed since that lasso was drawn, so it did nothing.")
    st.rerun()


def _steering(prepared: Prepared, shown: Shown) -> None:
    headline(shown, lambda: download_labels(shown), cautious=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        tool = choice(
            st.segmented_control,
            "Tool",
            "tool",
            "together",
            required=True,
            label_visibility="collapsed",
            **named(_TOOLS),
        )
        st.space("stretch")
        projection = choose_projection(prepared)
    st.session_state.drawn_rows = projection.rows
    links, (left, right) = shown.work.recipe.links, st.columns([2, 1])
    linked = [row for link in links for row in link.rows]
    question = next_question(shown.result, shown.work.skipped) if tool == "ask" else None
    with left:
        overlays = link_traces(projection, prepared.X, links)
        if question:
            overlays.append(question_trace(projection, prepared.X, question))
        if shown.moved is not None and len(
            moved := np.intersect1d(shown.moved, np.append(projection.rows, linked).astype(int))
        ):
            overlays.insert(0, rings_trace(projection, prepared.X, moved, "Moved"))
        picking = {
            "mode": "lasso" if tool in ("lasso", "aside") else "pair",
            "confirmed": last_pick(),
            "made_for": _made_for(prepared, tool),
        }
        scatter(
            shown, projection, overlays, [*linked, *(question or ())], None if tool == "ask" else picking, height=520
        )
        scatter_caption(prepared, projection)
    with right:
        _status(shown, _HINTS[tool] if question or tool != "ask" else "No question is left to ask.", tool == "ask")
        ask.doubts(shown)
        if question:
            ask.answer_buttons(shown, question)
            _side_by_side(prepared, shown, question)
        elif links and len(links[-1].rows) == 2:
            _side_by_side(prepared, shown, links[-1].rows)


def _picked(rows: list[int], tool: str) -> list[Link]:
    return [Link(tuple(rows), tool != "apart")]


def _status(shown: Shown, hint: str, is_asking: bool) -> None:
    refusal, model = link_tools.refusal(), shown.result.fitted
    with st.container():
        if not isinstance(model, Auto if is_asking else Steerable):
            st.warning(f"{model.title} cannot {'ask questions' if is_asking else 'use links'}.")
            _offer_switch()
        elif refusal:
            st.error(safe(refusal))
        elif isinstance(model, CentreClusterer) and model.has_torn_rows():
            st.warning(f"{model.title} cannot fit round clusters to every link, so a linked row moved alone.")
            _offer_switch()
        elif shown.moved is not None:
            st.success(
                f"**{counted(len(shown.moved), 'row')} moved.** {hint}"
                if len(shown.moved)
                else f"**No row moved.** {hint}"
            )
        else:
            st.info(hint)


def _offer_switch() -> None:
    title = METHODS[DEFAULT_METHOD].title
    act_button(f"Switch to {title}", Work.use_method, DEFAULT_METHOD, type="primary")


def _side_by_side(prepared: Prepared, shown: Shown, rows: tuple[int, ...]) -> None:
    cells = row_cells(prepared, np.array(rows), 60)
    names = cells.iloc[:, 0] if prepared.column_with("id") else "Row " + cells.iloc[:, 0]
    table = cells.iloc[:, 1:].T.set_axis([names[0], names[1] + " " * (names[0] == names[1])], axis=1)
    table.loc["(now in)"] = [shown.short_name(shown.labels[row]) for row in rows]
    st.dataframe(
        table.iloc[np.roll(np.arange(len(table)), 1)],
        height="content" if len(table) <= 13 else 430,
        row_height=28,
        column_config={"_index": st.column_config.Column(width=115)},
    )
