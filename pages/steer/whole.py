"""Steer whole clusters: merge two, split one, or take the view that the links point to."""

from functools import partial

import streamlit as st

from covey.analysis.cache import cache
from covey.analysis.pipeline.run import fit
from covey.analysis.steering.actions import merge_clusters, split_cluster
from covey.analysis.views.projection import Projection
from covey.analysis.work.numbering import matched_numbers, renumbered
from covey.analysis.work.work import Work
from covey.figures.scatter import thumbnail
from covey.methods.base import Inquiring
from covey.wording import counted
from pages.server.workspace import Shown
from pages.steer.links import steer
from pages.widgets.actions import act, once_button
from pages.widgets.chart import chart
from pages.widgets.controls import choice, named


def merge_and_split(shown: Shown) -> None:
    titles = {number: shown.short_name(number) for number in sorted(shown.numbers.tolist())}
    if not titles:
        return
    numbers = list(titles)
    first = choice(st.selectbox, "Cluster", "chosen cluster", numbers[0], **named(titles))
    others = {number: title for number, title in titles.items() if number != first}
    made_for = shown.result.key, first
    once_button("Split it in two", made_for, partial(steer, split_cluster, shown, first), icon=":material/call_split:")
    if others:
        second = choice(st.selectbox, "Or merge it with", "merged cluster", next(iter(others)), **named(others))
        merge = partial(steer, merge_clusters, shown, first, second)
        once_button("Merge the two", (made_for, second), merge, icon=":material/call_merge:")


def other_view(shown: Shown, projection: Projection) -> None:
    result, model = shown.result, shown.result.fitted
    view = cache.get(("offered view", result.key), model.suggest_view) if isinstance(model, Inquiring) else 0
    if not view:
        return
    labels = fit(result.prepared, result.recipe.setting(view=view)).labels_
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**Your links suit another view**, with {counted(labels.max() + 1, 'cluster')}.")
        coloured = renumbered(labels, matched_numbers(labels, shown.colour_labels))
        chart(thumbnail(projection.thinned(1000), result.prepared.X, coloured), "offered-view")
        once_button("Use this view", (result.key, view), partial(act, Work.change_settings, view=view), width="stretch")
