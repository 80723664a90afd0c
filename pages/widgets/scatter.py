"""The scatter plot of the current table, and the choice of its view."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from covey.analysis.cache import cache
from covey.analysis.describing.rows import has_named_rows, row_cells
from covey.analysis.pipeline.run import Prepared, Result
from covey.analysis.views.projection import FEWEST_MAPPED, Projection, axes_of, default_view, is_flat, map_axes, project
from covey.figures.scatter import scatter_figure
from covey.figures.style import Trace
from pages.server.workspace import Shown
from pages.widgets.chart import chart
from pages.widgets.controls import choice, named
from pages.widgets.jobs import wait_for
from pages.widgets.text import safe

_HOVER_COLUMNS = 8
_NO_DETAILS = '{"rows":[]}'
_MOST_AXES = 1000
_MOST_LABELLED = 300  # rows


def choose_projection(result: Result) -> Projection:
    """Draws its controls in the current container."""
    prepared = result.prepared
    columns, view, pair = list(axes_of(prepared))[:_MOST_AXES], "", ()
    if not is_flat(prepared):
        views = {"map": "Map"} if map_axes(prepared) else {}
        views |= {"neighbours": "Neighbours"} if len(prepared.X) >= FEWEST_MAPPED and prepared.X.shape[1] > 1 else {}
        views |= {"pca": "Overview"} | ({"pair": "Two columns"} if len(columns) > 1 else {})
        first = wait_for("view", prepared.key, lambda: default_view(result))
        hidden = {"label_visibility": "collapsed"}
        view = choice(
            st.segmented_control,
            "View",
            f"view from {first}",
            first,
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
    on_picks: Callable[[], None] = lambda: None,
) -> None:
    prepared = shown.result.prepared
    extra = np.setdiff1d(np.append(also, projection.missed_rows(shown.result.labels)).astype(int), projection.rows)
    figure = scatter_figure(
        projection,
        prepared.X,
        shown.colour_labels,
        shown.by_colour(lambda number: _shortened(shown.short_name(number))),
        overlays,
        height,
        extra,
    )
    details = cache.get(("details", projection.key), lambda: _details(prepared, projection.rows))
    labelled = len(prepared.X) <= _MOST_LABELLED and has_named_rows(prepared)
    chart(
        figure,
        "scatter",
        [details, _details(prepared, extra) if len(extra) else _NO_DETAILS],
        picking,
        on_picks,
        labelled,
    )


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
