"""Auto's runners-up, and how its levels nest."""

from functools import partial
from typing import cast

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from covey.analysis.cache import cache
from covey.analysis.views.projection import Projection
from covey.analysis.work.numbering import matched_numbers, renumbered
from covey.analysis.work.work import Work
from covey.figures.levels import RELATIONS, levels_figure, nested_levels
from covey.figures.scatter import thumbnail
from covey.methods.auto.estimator import Auto
from covey.wording import counted
from pages.server.workspace import Shown
from pages.widgets.actions import act, once_button
from pages.widgets.chart import chart


def runners_up(shown: Shown, projection: Projection) -> None:
    model = cast(Auto, shown.result.fitted)
    if len(model.alternatives_) < 2:
        return
    st.markdown("**Other ways to see it**")
    for place, alternative in enumerate(model.alternatives_):
        if model.view or place != min(model.alternative, len(model.alternatives_) - 1):
            with st.container(gap=None):
                key = ("thumbnail", shown.result.key, shown.numbering, projection.key, place)
                chart(cache.get(key, partial(_thumbnail, shown, projection, alternative)), f"runner-up-{place}")
                title = f"{RELATIONS[model.relations_[place]]}: {counted(alternative.max() + 1, 'cluster')}"
                use = partial(act, Work.change_settings, alternative=place, view=0)
                once_button(title, (shown.result.key, place), use, width="stretch")


def levels(shown: Shown, projection: Projection) -> None:
    model = cast(Auto, shown.result.fitted)
    nested = nested_levels(model)
    if len(nested) < 2:
        st.caption("No coarser or finer level of this answer stands out.")
        return
    exemplars = model.nearest_exemplars_[projection.rows]
    found = {title: labels[exemplars] for title, labels in nested.items()}
    st.markdown("A table can have more than one right number of clusters. Each level here splits the one above it.")
    chart(levels_figure(found, shown.colour_labels[projection.rows], shown.by_colour(shown.short_name)), "levels")


def _thumbnail(shown: Shown, projection: Projection, alternative: np.ndarray) -> go.Figure:
    labels = alternative[cast(Auto, shown.result.fitted).nearest_exemplars_]
    return thumbnail(
        projection.thinned(1000),
        shown.result.prepared.X,
        renumbered(labels, matched_numbers(labels, shown.colour_labels)),
    )
