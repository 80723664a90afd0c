"""The scatter plot of the current table, and the choice of its view."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from covey.analysis.cache import cache
from covey.analysis.projection import Projection, axes_of, is_flat, map_axes, project
from covey.analysis.rows import row_cells
from covey.analysis.run import Prepared
from covey.plots.scatter import scatter_figure
from covey.plots.style import Trace
from pages.server.workspace import Shown
from pages.widgets.chart import chart
from pages.widgets.controls import choice, named
from pages.widgets.jobs import wait_for
from pages.widgets.text import safe

_HOVER_COLUMNS = 8
_MOST_AXES = 1000


def choose_projection(prepared: Prepared) -> Projection:
    """Draws its controls in the current container."""
    columns, view, pair = list(axes_of(prepared))[:_MOST_AXES], "", ()
    if not is_flat(prepared):
        views = {"map": "Map"} if map_axes(prepared) else {}
        views |= {"pca": "Overview"} | ({"pair": "Two columns"} if len(columns) > 1 else {})
        views |= {"tsne": "t-SNE"} if len(prepared.X) >= 10 and prepared.X.shape[1] > 1 else {}
        hidden = {"label_visibility": "collapsed"}
        view = choice(
            st.segmented_control,
            "View",
            "view on a map" if "map" in views else "view",
            next(iter(views)),
            required=True,
            **named(views),
            **hidden,
        )
        if view == "pair":
            pair = tuple(
                choice(st.selectbox, label, label, columns[place], options=columns, width=170, **hidden)
                for place, label in enumerate(("Across", "Up"))
            )
    return wait_for("projection", (prepared.key, view, pair), lambda: project(prepared, view, pair))


def scatter(
    shown: Shown,
    projection: Projection,
    overlays: Sequence[Trace] = (),
    also: Sequence[int] = (),
    picking: dict[str, Any] | None = None,
    height: int = 470,
) -> None:
    prepared, extra = shown.result.prepared, np.setdiff1d(np.array(also, int), projection.rows)
    figure = scatter_figure(
        projection,
        prepared.X,
        shown.colour_labels,
        shown.by_colour(lambda number: _shortened(shown.short_name(number))),
        overlays,
        height,
        extra,
    )
    details = [cache.get(("details", projection.key), lambda: _details(prepared, projection.rows))]
    chart(figure, "scatter", details + ([_details(prepared, extra)] if len(extra) else []), picking)


def scatter_caption(prepared: Prepared, projection: Projection, *more: str) -> None:
    drawn, rows = len(projection.rows), len(prepared.X)
    sample = f"Showing a random {drawn:,} of the {rows:,} rows." if drawn < rows else ""
    st.caption(
        safe(" ".join([projection.caption, sample, *more, "Drag to zoom, and double-click empty space to zoom out."]))
    )


def _shortened(name: str) -> str:
    return name if len(name) <= 17 else f"{name[:16]}…"


def _details(prepared: Prepared, rows: np.ndarray) -> str:
    cells = row_cells(prepared, rows, _HOVER_COLUMNS)
    columns = [(name[:30], values.str.slice(0, 40).tolist()) for name, values in cells.items()]
    return json.dumps({"rows": rows.tolist(), "columns": columns}, separators=(",", ":"))
