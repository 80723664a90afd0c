"""The evidence of the density-based methods."""

from collections.abc import Callable
from typing import cast

import streamlit as st

from covey.analysis.views.projection import Projection
from covey.figures.density import levels_figure, radius_figure
from covey.figures.scatter import scatter_figure
from covey.methods.density.dbscan import DBSCAN
from covey.methods.ssmd.estimator import GraphClusterer
from covey.methods.ssmd.rivals import CDBSCAN
from covey.wording import counted, figure
from pages.server.workspace import Shown
from pages.widgets.chart import chart


def k_distances_beside_radius(shown: Shown) -> None:
    model = shown.result.fitted
    if isinstance(model, DBSCAN | CDBSCAN):
        with st.session_state.beside_radius:
            chart(radius_figure(model.k_distances_, model.eps_), "radius-chart")
            st.caption(f"Rows under the dotted radius ({figure(model.eps_)}) are cores. Aim for the curve's bend.")


def _levels(shown: Shown, projection: Projection) -> None:
    model = cast(GraphClusterer, shown.result.fitted)
    st.markdown(
        f"A row's k-distance is how far it must reach to find {model.min_samples} rows. A step in the sorted curve is "
        f"a change of density. {model.title} finds **{counted(len(model.levels_.eps), 'level')}** of density here. "
        "A level has one radius, and can hold many clusters, which gaps and thin places part."
    )
    levels, (left, right) = model.levels_.of_point[model.nearest_exemplars_], st.columns(2)
    with left:
        chart(levels_figure(model.k_distances_, model.levels_), "levels-curve")
    with right:
        X = shown.result.prepared.X
        chart(scatter_figure(projection, X, levels, lambda level: f"Level {level + 1}", height=340), "levels-scatter")


TABS: dict[str, Callable[[Shown, Projection], None]] = {"Density levels": _levels}
