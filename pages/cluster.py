"""Cluster: what groups does this method find?"""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from covey.analysis.cache import cache
from covey.analysis.describing.profiles import outlines_of
from covey.analysis.judging.scores import READINGS, scores_of
from covey.analysis.views.projection import Projection
from covey.analysis.work.work import MOST_PINS, Work
from covey.figures.scatter import balls_trace, centres_trace
from covey.figures.style import Trace
from covey.methods.base import CentreClusterer
from covey.metrics.centres import mean_radii
from covey.wording import figure
from pages.evidence import auto, density, evidence_of
from pages.server.workspace import Shown
from pages.widgets.actions import act_button, current_work
from pages.widgets.controls import choice, lazy_tabs, plain_table
from pages.widgets.current import current_prepared, current_result
from pages.widgets.downloads import download_labels
from pages.widgets.headline import headline
from pages.widgets.jobs import wait_for
from pages.widgets.method import method_controls
from pages.widgets.scatter import choose_projection, scatter, scatter_caption


def page() -> None:
    prepared = current_prepared()
    with st.sidebar:
        method_controls(prepared)
    shown = current_result()
    density.k_distances_beside_radius(shown)
    headline(shown, lambda: _actions(shown))
    with st.container(horizontal=True, vertical_alignment="center"):
        projection = choose_projection(shown.result)
        overlays = _balls(shown, projection)
    has_runners_up = shown.result.fitted.has_runners_up()
    main, *side = st.container(key="chart-row").columns([5, 1] if has_runners_up else 1)
    with main:
        scatter(shown, projection, overlays, height=510 if has_runners_up else 470)
    for column in side:
        with column:
            auto.runners_up(shown, projection)
    scatter_caption(prepared, projection)
    evidence = evidence_of(shown.result)
    tabs = {"Clusters": partial(_clusters, shown), "Scores": partial(_scores, shown)}
    lazy_tabs("cluster tab", tabs | {title: partial(draw, shown, projection) for title, draw in evidence.items()})


def _actions(shown: Shown) -> None:
    work = current_work()
    is_pinned = work.recipe in work.pins
    label, about = "Pinned" if is_pinned else "Pin this run", f"Keep up to {MOST_PINS} runs for the Compare page"
    act_button(label, Work.pin_current, icon=":material/push_pin:", disabled=is_pinned, help=about)
    download_labels(shown)


def _balls(shown: Shown, projection: Projection) -> list[Trace]:
    model, X = shown.result.model, shown.result.prepared.X
    about = "A ball's radius is the mean distance from its cluster's rows to their centre."
    if not isinstance(model, CentreClusterer) or projection.map:
        return []
    if not choice(st.toggle, "Cluster balls", "balls", True, help=about):
        return []
    centres = model.cluster_centers_
    radii = cache.get(("radii", shown.result.key), lambda: mean_radii(X, centres, model.labels_))
    return [
        balls_trace(projection, centres, radii, "Cluster balls") | {"showlegend": False},
        centres_trace(projection, centres),
    ]


def _clusters(shown: Shown) -> None:
    result = shown.result
    profiles = wait_for("tab", ("traits", result.key), lambda: outlines_of(result))
    rows = [
        {
            "Cluster": shown.short_name(shown.numbers[cluster]),
            "Rows": result.sizes[cluster],
            "Share": result.sizes[cluster] / len(result.labels),
            "What sets it apart": "; ".join(
                f"{each.phrase} ({each.inside} against {each.overall})" for each, _ in profiles.lines(cluster)[:4]
            )
            or "Near the average on every feature",
        }
        for cluster in np.argsort(shown.numbers)
    ]
    config = {
        "Cluster": st.column_config.TextColumn(width=170 if shown.own_names else 90),
        "Rows": st.column_config.NumberColumn(format="localized", width=70),
        "Share": st.column_config.ProgressColumn(format="percent", step=0.01, min_value=0, max_value=1, width=110),
        "What sets it apart": st.column_config.TextColumn(width=820),
    }
    plain_table(pd.DataFrame(rows), column_config=config)
    st.caption("In brackets: the cluster's typical value, or its share in that category, against the whole table's.")


def _scores(shown: Shown) -> None:
    result = shown.result
    scores = wait_for("tab", ("scores", result.key), lambda: scores_of(result))
    rows = [
        (name, "", remark) if value is None else (name, figure(value), f"{READINGS[name]} {remark}")
        for name, (value, remark) in scores.items()
    ]
    st.table(pd.DataFrame(rows, columns=["Score", "Value", "How to read it"]), hide_index=True, border="horizontal")
    if result.prepared.reference is None:
        st.caption("To score against known groups, give a column the role Reference label on the Data page.")
