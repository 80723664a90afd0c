"""The evidence of the Kappa ensemble, covering k-means and the hierarchy."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
import streamlit as st

from covey.analysis.judging.comparisons import compare_starts
from covey.analysis.steering.actions import name_of_row
from covey.analysis.views.projection import Projection, project
from covey.figures.how_many import curve_figure
from covey.figures.methods import BANDS, dendrogram_figure, kappa_heatmap, path_figure
from covey.figures.scatter import balls_trace, scatter_figure
from covey.methods.covering.estimator import CoveringKMeans
from covey.methods.kappa.estimator import KappaEnsemble
from covey.methods.trees.hierarchical import Hierarchical
from covey.wording import figure
from pages.server.workspace import Shown
from pages.widgets.chart import chart
from pages.widgets.controls import choice, plain_table
from pages.widgets.jobs import wait_for

type Tabs = dict[str, Callable[[Shown, Projection], None]]


def _curves(ks: np.ndarray, curves: dict[str, np.ndarray], k: int) -> None:
    for column, (name, values) in zip(st.columns(len(curves)), curves.items(), strict=True):
        with column:
            st.markdown(f"**{name}**")
            chart(curve_figure(ks, values, k, 220), f"curve-{name}")


def _kappa_curves(shown: Shown, projection: Projection) -> None:
    model = cast(KappaEnsemble, shown.result.fitted)
    if len(model.ks_):
        st.caption(
            "Kappa is 1 where two methods draw the same groups. A subset's quality adds up how far its pairs pass the "
            "threshold. The number of clusters, k, runs along the bottom."
        )
        curves = {"Quality of the best subset, by k": model.qualities_, "Its mean kappa": model.mean_kappas_}
        _curves(model.ks_, curves, model.ks_[model.best_])


def _kappa_members(shown: Shown, projection: Projection) -> None:
    model = cast(KappaEnsemble, shown.result.fitted)
    if len(model.ks_):
        best = int(model.ks_[model.best_])
        k = choice(st.selectbox, "At k", f"kappa k {best}", best, options=model.ks_.tolist(), width=140)
        chart(kappa_heatmap(model, k), "kappa-heatmap")
        st.caption(f"Stars mark the best subset. The shades are steps of 0.2: {', '.join(BANDS)}.")


def _covers(shown: Shown, projection: Projection) -> None:
    model, prepared = cast(CoveringKMeans, shown.result.fitted), shown.result.prepared
    covers, count = model.covers_, len(model.covers_.radii)
    st.markdown(
        "Each cover takes about half of the rows that are left. So their number follows the rows, not the clusters."
    )
    step = choice(st.select_slider, "Covers so far", "covers", min(2, count), options=list(range(count + 1)), width=400)
    labels = np.full(len(prepared.X), -1)
    own = covers.labels_of(prepared.X[model.rows_])
    labels[model.rows_] = np.where(own < step, own, -1)
    projection = replace(project(prepared) if projection.map else projection, rows=model.rows_)
    balls = [balls_trace(projection, covers.centres[:step], covers.radii[:step], "Balls")] if step else []
    chart(
        scatter_figure(
            projection, prepared.X, labels, lambda n: "Not covered" if n < 0 else f"Cover {n + 1}", balls, 400
        ),
        "covers-chart",
    )


def _path(shown: Shown, projection: Projection) -> None:
    model = cast(CoveringKMeans, shown.result.fitted)
    chart(path_figure(model.path_, model.n_clusters_), "path")
    if model.indices_:
        st.caption("The indices by k. Davies-Bouldin and SD are best when low, and the others when high.")
        _curves(model.ks_, model.indices_, model.n_clusters_)


def _starts(shown: Shown, projection: Projection) -> None:
    model, X = cast(CoveringKMeans, shown.result.fitted), shown.result.prepared.X
    table = wait_for("tab", ("starts", shown.result.key), lambda: compare_starts(X[model.rows_], model.seeds_))
    plain_table(table.map(figure).reset_index(names="Start"))
    st.caption(f"Cost is inertia, on {len(model.rows_):,} rows. The random starts are means of five runs.")


def _dendrogram(shown: Shown, projection: Projection) -> None:
    model = cast(Hierarchical, shown.result.fitted)
    if len(model.merges_):
        st.markdown("The last merges. A cut through long branches gives clusters that stand well apart.")
        chart(dendrogram_figure(model, shown.colour_labels, partial(name_of_row, shown.result.prepared)), "dendrogram")


KAPPA: Tabs = {"Agreement by k": _kappa_curves, "Who agrees": _kappa_members}
COVERING: Tabs = {"Covers": _covers, "Split and merge": _path, "Against other starts": _starts}
HIERARCHY: Tabs = {"Dendrogram": _dendrogram}
