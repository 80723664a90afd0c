"""Auto's runners-up."""

from functools import partial
from typing import cast

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from covey.analysis.cache import cache
from covey.analysis.numbering import matched_numbers, renumbered
from covey.analysis.projection import Projection
from covey.methods.auto.estimator import Auto
from covey.plots.scatter import thumbnail
from covey.wording import counted
from pages.widgets.chart import chart
from pages.widgets.store import workspace
from pages.widgets.workspace import Shown


def runners_up(shown: Shown, projection: Projection) -> None:
    model = cast(Auto, shown.result.fitted)
    if len(model.alternatives_) < 2:
        return
    st.markdown("**Other ways to see it**")
    for place, alternative in enumerate(model.alternatives_):
        if place != min(model.alternative, len(model.alternatives_) - 1):
            with st.container(gap=None):
                key = ("thumbnail", shown.result.key, shown.numbers.tobytes(), projection.key, place)
                chart(cache.get(key, partial(_thumbnail, shown, projection, alternative)), f"runner-up-{place}")
                found = counted(alternative.max() + 1, "cluster")
                title = f"Use another {shown.result.k}" if alternative.max() + 1 == shown.result.k else f"Use {found}"
                title += "" if place else " (the best)"
                st.button(
                    title,
                    key=f"use-{place}",
                    on_click=workspace().change_settings,
                    args=({"alternative": place},),
                    width="stretch",
                )


def _thumbnail(shown: Shown, projection: Projection, alternative: np.ndarray) -> go.Figure:
    labels = alternative[cast(Auto, shown.result.fitted).nearest_exemplars_]
    return thumbnail(
        projection.thinned(1000), shown.result.prepared.X, renumbered(labels, matched_numbers(labels, shown.labels))
    )
