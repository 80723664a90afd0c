"""The answer that a page leads with."""

from collections.abc import Callable

import streamlit as st

from covey.analysis.judging.verdict import Verdict, verdict_of
from covey.analysis.pipeline.run import Result
from covey.analysis.work.work import Work
from covey.methods.base import Steerable
from covey.wording import counted, listed
from pages.server.workspace import Shown
from pages.widgets.actions import act_button
from pages.widgets.aside import bring_back_button
from pages.widgets.text import safe
from pages.widgets.units import back_to_rows_button, offer_summary


def headline(shown: Shown, actions: Callable[[], object], cautious: bool = True) -> None:
    result = shown.result
    verdict, table = verdict_of(result), result.prepared.table
    with st.container(gap="xsmall"):  # one element whatever it holds, so that the chart below keeps its place
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header(safe(verdict.headline))
            bring_back_button(shown)
            actions()
        size = table.size_in_words
        if result.prepared.units.summary:
            rows = counted(result.prepared.file.whole_rows, "row")
            size = f"a file of {rows}, summed up by {result.prepared.units.summary.per}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                safe(" ".join([f"{table.name}, {size}.", *result.model.notes_, _links(result)])), width="content"
            )
            back_to_rows_button()
        if cautious:
            offer_summary()
            _standing(verdict, result)


def _standing(verdict: Verdict, result: Result) -> None:
    """Segments are the usual case, so only a result that should not stand as it is gets a warning."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if verdict.caution:
            st.warning(safe(f"{verdict.caution} {verdict.detail}"))
        else:
            st.markdown(safe(verdict.detail), width="stretch")
        if k := verdict.slice_k:
            label = "Choose how many" if k == result.k else f"Slice into {k} groups"
            about = "Switch to k-means, where a slider sets the number of groups."
            act_button(label, lambda work: work.use_method("kmeans", n_clusters=k), help=about)
        elif result.k != verdict.recommended_k > 1:
            act_button(f"Switch to Auto's {verdict.recommended_k}", Work.use_recommended)


def _links(result: Result) -> str:
    links, model = result.recipe.links, result.fitted
    if not links:
        return ""
    named, plain = sum(len(link.rows) for link in links if link.name), sum(not link.name for link in links)
    yours = listed([counted(count, noun) for count, noun in ((plain, "link"), (named, "named row")) if count])
    if not isinstance(model, Steerable):
        return f"{model.title} ignores your {yours}."
    broken = model.links_.broken(model.labels_)
    return f"{model.title} breaks {counted(broken, 'linked pair')}." if broken else f"Follows your {yours}."
