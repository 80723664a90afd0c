"""Steer: these belong together, those don't."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from covey.analysis.describing.rows import row_cells
from covey.analysis.pipeline.run import Prepared
from covey.analysis.steering.actions import add_links, led_by_the_main_cluster, next_question
from covey.analysis.views.projection import Projection
from covey.analysis.work.aside import with_their_nearest
from covey.analysis.work.way_back import set_aside
from covey.analysis.work.work import Work
from covey.constraints.links import Link
from covey.data.names import distinct_names
from covey.errors import CoveyError
from covey.figures.links import link_traces, named_traces, question_trace, rings_trace
from covey.methods.base import CentreClusterer, Inquiring, Steerable
from covey.methods.registry import DEFAULT_METHOD, METHODS
from covey.wording import shortened
from pages.server.workspace import Shown
from pages.steer import ask, naming, whole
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
    "name": ":material/sell: Name",
    "ask": ":material/help: Ask me",
    "whole": ":material/call_split: Merge or split",
    "aside": ":material/content_cut: Set aside",
}
_WIDEST_CELL = 30  # characters that fit in the table beside the chart
_MOST_TEXTS, _LONGEST_TEXT = 2, 600
_HINTS = {
    "together": "Click two points that belong together.",
    "apart": "Click two points that belong apart.",
    "lasso": "Draw around points that belong together.",
    "name": "Click a point, or draw around several, to say which group they are examples of.",
    "whole": "Choose a cluster to split, or two to merge.",
    "aside": "Draw around points to leave out of the clustering.",
}
_PICKING = {"together": "pair", "apart": "pair", "lasso": "lasso", "name": "rows", "aside": "lasso"}
_QUESTIONS = {"row": "One row's group", "pair": "Pairs of rows"}
_HEAD_START = 0.08  # seconds in which the browser paints the chart, before the rest of the page keeps it busy
_MOST_MARKED = 2000  # linked rows that are drawn beside the sample


def page() -> None:
    prepared, shown = current_prepared(), None
    # The browser draws in the order of arrival, so after a click the chart goes first.
    was_clicked = st.session_state.pop("was_clicked", False)
    if not was_clicked:
        with st.sidebar:
            method_controls(prepared)
    try:
        shown = current_result()
    except CoveyError as error:  # such as links that this k cannot hold, which the tabs below can mend
        st.header("No result with these links and settings.")
        st.error(safe(link_tools.refusal() or error))
        bring_back_button(None)
    else:
        _steering(shown, was_clicked)
    if was_clicked:
        with st.sidebar:
            method_controls(prepared)
    tools = {
        "Your links": link_tools.listing,
        "Link by ID": link_tools.by_id,
        "Names from a column": link_tools.from_column,
        "Import and export": link_tools.files,
    }
    if prepared.reference is not None:
        tools["Draw from the labels"] = link_tools.drawn
    tabs = {title: partial(draw, prepared) for title, draw in tools.items()}
    if shown:
        tabs["Columns that matter"] = partial(ask.learned_columns, shown)
    lazy_tabs("steer tab", tabs)


def _made_for(prepared: Prepared, tool: str) -> str:
    """What gives a pick its meaning. Links may change meanwhile, so that quick clicks all count."""
    return f"{prepared.key} {tool}"


def _take_picks(shown: Shown, tool: str, drawn: np.ndarray) -> None:
    """`shown` was on the screen, with the `drawn` rows."""
    prepared = shown.result.prepared
    picks = new_picks("scatter", _made_for(prepared, tool))
    if not picks:
        return
    st.session_state.was_clicked = True
    if tool == "name":
        naming.pick_rows(shown, picks[-1])
    elif tool != "aside":
        for rows in picks:
            link_tools.steer(add_links, prepared, [Link(led_by_the_main_cluster(shown.result, rows), tool != "apart")])
    elif shown.has_the_result_of(current_work()):  # the first lasso changes the rows, so it alone counts
        act(set_aside, shown.result, with_their_nearest(prepared.X, drawn, picks[0]))
    else:
        tell("The clusters had changed since that lasso was drawn, so it did nothing.")


def _steering(shown: Shown, was_clicked: bool) -> None:
    top = st.container()
    hidden: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
    tool = choice(st.segmented_control, "Tool", "tool", "together", **hidden, **named(_TOOLS))
    left, right = st.container(key="chart-row").columns([2, 1])
    asked: Sequence[int] = naming.picked_rows(shown) if tool == "name" else ()
    if tool == "ask":
        with right, st.container(key="asking"):
            about = choice(st.segmented_control, "Ask about", "question", "row", **hidden, **named(_QUESTIONS))
        asked = next_question(shown.result, shown.work.skipped, about == "row") or ()
    with left:
        place = st.container()
        with st.container(horizontal=True, vertical_alignment="center"):
            projection = choose_projection(shown.result)
        with place:
            _chart(shown, projection, tool, asked)
        if was_clicked:
            time.sleep(_HEAD_START)
        scatter_caption(shown.result.prepared, projection)
    with top:
        headline(shown, lambda: download_labels(shown), cautious=False)
    with right:
        _status(shown, _hint(shown, tool, asked), tool == "ask", "" if tool == "name" and asked else shown.change)
        ask.doubts(shown)
        _tool_panel(shown, tool, asked)
        whole.other_view(shown, projection)
        links = shown.work.recipe.links
        compared = asked or (links[-1].rows if links and tool in ("together", "apart") else ())
        if 0 < len(compared) <= 2:
            _side_by_side(shown, compared)


def _chart(shown: Shown, projection: Projection, tool: str, asked: Sequence[int]) -> None:
    prepared, links = shown.result.prepared, shown.work.recipe.links
    linked = [row for link in links for row in link.rows[:_MOST_MARKED]][-_MOST_MARKED:]
    overlays = link_traces(projection, prepared.X, links) + named_traces(projection, prepared.X, links)
    if tool == "name" and len(asked) > 1:
        overlays.append(rings_trace(projection, prepared.X, np.array(asked), "Picked", 12))
    elif asked:
        overlays.append(question_trace(projection, prepared.X, asked) | {"showlegend": False})
    moved = np.intersect1d([] if shown.moved is None else shown.moved, np.append(projection.rows, linked)).astype(int)
    if len(moved) and not asked:
        overlays.insert(0, rings_trace(projection, prepared.X, moved, "Moved"))
    picking = {"mode": _PICKING.get(tool), "confirmed": last_pick(), "made_for": _made_for(prepared, tool)}
    take = partial(_take_picks, shown, tool, projection.rows)
    scatter(shown, projection, overlays, [*linked, *asked], picking if tool in _PICKING else None, 500, take)


def _hint(shown: Shown, tool: str, asked: Sequence[int]) -> str:
    if tool == "name" and asked:
        return "Which group is this row in?" if len(asked) == 1 else f"Which group are these {len(asked):,} rows in?"
    if tool != "ask":
        return _HINTS[tool]
    if len(asked) == 1 and shown.labels[asked[0]] not in shown.own_names:
        cluster = shown.short_name(shown.labels[asked[0]])
        return f"What do you call the ringed row's group? A new name goes to all of {cluster}, and becomes a button."
    questions = (
        "No question is left to ask.",
        "Which group is the ringed row in?",
        "Do the two ringed rows belong in the same cluster?",
    )
    return questions[len(asked)]


def _tool_panel(shown: Shown, tool: str, asked: Sequence[int]) -> None:
    if tool == "whole":
        whole.merge_and_split(shown)
    elif asked and tool == "name":
        naming.name_buttons(shown, asked, "Cancel", partial(naming.pick_rows, shown, []))
    elif asked:
        ask.answer_buttons(shown, tuple(asked))


def _status(shown: Shown, hint: str, is_asking: bool, change: str) -> None:
    refusal, model = link_tools.refusal(), shown.result.fitted
    with st.container():
        if not isinstance(model, Inquiring if is_asking else Steerable):
            st.warning(f"{model.title} cannot {'ask questions' if is_asking else 'use links'}.")
            _offer_switch()
        elif refusal:
            st.error(safe(refusal))
        elif isinstance(model, CentreClusterer) and model.has_torn_rows():
            st.warning(f"{model.title} cannot fit round clusters to every link, so a linked row moved alone.")
            _offer_switch()
        elif change:
            st.success(f"**{safe(change)}**  \n{hint}")
        else:
            st.info(hint)


def _offer_switch() -> None:
    title = METHODS[DEFAULT_METHOD].title
    act_button(f"Switch to {title}", Work.use_method, DEFAULT_METHOD, type="primary")


def _side_by_side(shown: Shown, rows: Sequence[int]) -> None:
    prepared = shown.result.prepared
    cells = row_cells(prepared, np.array(rows), 60)
    names = cells.iloc[:, 0] if prepared.column_with("id") else "Row " + cells.iloc[:, 0]
    table = cells.iloc[:, 1:].T.set_axis(distinct_names(names.tolist()), axis=1)
    is_long = table.map(lambda cell: len(str(cell)) > _WIDEST_CELL).any(axis=1)
    texts = table[is_long].iloc[:_MOST_TEXTS]  # a table would cut them off
    for column, by_row in texts.iterrows():
        for name, text in by_row.items():
            st.caption(safe(f"{column} of {name}"))
            st.text(shortened(str(text), _LONGEST_TEXT), width="stretch")
    table = table.drop(texts.index)
    table.loc["(now in)"] = [shown.short_name(shown.labels[row]) for row in rows]
    st.dataframe(
        table.iloc[np.roll(np.arange(len(table)), 1)],
        height="content" if len(table) <= 13 else 430,
        row_height=28,
        column_config={"_index": st.column_config.Column(width=115)},
    )
