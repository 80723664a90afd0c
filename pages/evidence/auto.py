"""Auto's runners-up."""

from dataclasses import replace
from typing import cast

import streamlit as st

from covey.analysis.numbering import matched_numbers, renumbered
from covey.analysis.projection import Projection
from covey.data.matrix import sample_rows
from covey.methods.auto.estimator import Auto
from covey.plots.scatter import thumbnail
from covey.wording import counted
from pages.widgets.chart import chart
from pages.widgets.store import workspace
from pages.widgets.workspace import Shown


def runners_up(shown: Shown, projection: Projection) -> None:
    model, X = cast(Auto, shown.result.fitted), shown.result.prepared.X
    if len(model.alternatives_) < 2:
        return
    st.markdown("**Other ways to see it**")
    small = replace(projection, rows=projection.rows[sample_rows(len(projection.rows), 1000)])
    for place, alternative in enumerate(model.alternatives_):
        if place != min(model.alternative, len(model.alternatives_) - 1):
            labels = alternative[model.nearest_exemplars_]
            with st.container(gap=None):
                chart(
                    thumbnail(small, X, renumbered(labels, matched_numbers(labels, shown.labels))), f"runner-up-{place}"
                )
                found = counted(labels.max() + 1, "cluster")
                title = f"Use these {found}" if labels.max() + 1 == shown.result.k else f"Use {found}"
                title += "" if place else " (the best)"
                st.button(
                    title,
                    key=f"use-{place}",
                    on_click=workspace().change_settings,
                    args=({"alternative": place},),
                    width="stretch",
                )
