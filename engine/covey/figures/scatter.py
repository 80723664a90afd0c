"""The rows on a plane, coloured by cluster."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from covey.analysis.views.projection import Projection
from covey.analysis.work.numbering import cluster_name
from covey.data.sources.drawing import CANVAS
from covey.figures.style import INK, NOISE, Trace, axis, colour_of, figure_of, line, notation_settings, plain, symbol_of

_MOST_SVG_POINTS = 1500
_MOST_TRACES = 60
_NO_ROWS = np.empty(0, int)


def scatter_figure(
    projection: Projection,
    X: np.ndarray,
    labels: np.ndarray,
    name_of: Callable[[int], str] = cluster_name,
    overlays: Sequence[Trace] = (),
    height: int = 500,
    also: np.ndarray = _NO_ROWS,
) -> go.Figure:
    """Every mark carries its row's number as `customdata`. `also` are rows to draw even if the sample lacks them."""
    rows = np.union1d(projection.rows, np.append(also, projection.missed_rows(labels)))
    places, shown = drawn_places(projection, X, rows), labels[rows]
    present = np.unique(shown)
    traces = []
    for number in present[:_MOST_TRACES].tolist():
        is_rest = len(present) > _MOST_TRACES and number == present[_MOST_TRACES - 1]
        chosen = shown >= number if is_rest else shown == number
        colour = [colour_of(each) for each in shown[chosen]] if is_rest else colour_of(number)
        size = float(np.interp(np.log10(len(rows)), [2, 4], [10, 4]))
        traces.append(
            {
                "type": "scattergl" if len(rows) > _MOST_SVG_POINTS else "scatter",
                "mode": "markers",
                "meta": "rows",
                "name": "Other clusters" if is_rest else plain(name_of(number)),
                "x": places[chosen, 0],
                "y": places[chosen, 1],
                "customdata": rows[chosen].astype(np.int32),
                "hovertemplate": "Row %{customdata}",
                "marker": {"color": colour, "symbol": symbol_of(number), "size": size, "opacity": 0.75},
            }
        )
    if len(rows) > _MOST_SVG_POINTS:  # WebGL is painted over SVG, so what goes on top must be WebGL too
        overlays = [each | {"type": "scattergl"} for each in overlays]
    return plane_figure(projection, [*traces, *overlays], height)


def drawn_places(projection: Projection, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    places = _on_axes(projection, projection.flatten_rows(X, rows))
    if projection.has_one_axis:
        places[:, 1] = (rows * 0.6180339887) % 1 - 0.5
    return places


def plane_figure(projection: Projection, traces: list[Trace], height: int, legend_width: int = 150) -> go.Figure:
    x, y = (axis(title, visible=bool(title)) for title in projection.titles)
    for settings, own, span in zip((x, y), projection.axes, projection.spans, strict=False):
        settings |= notation_settings(own.notation, *span)
    if projection.aspect:
        y |= {"scaleanchor": "x", "scaleratio": projection.aspect}
    layout: dict[str, Any] = {"hovermode": "closest", "showlegend": True, "legend": {"itemsizing": "constant"}}
    layout["margin"] = {"l": 64, "r": legend_width, "t": 24, "b": 48}  # fixed, or a new legend would shift the zoom
    return figure_of(traces, x, y, height, uirevision=str(hash(projection.key)), **layout)


def centres_trace(projection: Projection, centres: np.ndarray, name: str = "Centres") -> Trace:
    x, y = _on_axes(projection, projection.flatten(centres)).T
    marker = {"color": INK, "symbol": "cross", "size": 10}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker, "hoverinfo": "skip"}


def trails_trace(projection: Projection, stages: Sequence[np.ndarray]) -> Trace:
    """The way that each centre has come."""
    places = [*(projection.place(centres) for centres in stages), np.full((len(stages[0]), 2), np.nan)]
    x, y = np.stack(places, axis=1).reshape(-1, 2).T
    return line(x, y, "Trails", INK, hoverinfo="skip")


def balls_trace(projection: Projection, centres: np.ndarray, radii: np.ndarray, name: str, **style: Any) -> Trace:
    """Circles. A ball of many columns is drawn at the radius that its rows have in two."""
    angles = np.append(np.linspace(0, 2 * np.pi, 41), np.nan)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]) * np.sqrt(min(1, 2 / centres.shape[1]))
    outlines = projection.flatten(centres)[:, None] + radii[:, None, None] * circle
    if projection.has_one_axis:
        outlines[:, :, 1] = circle[:, 1] / 2
    x, y = _on_axes(projection, outlines.reshape(-1, 2)).T
    return line(x, y, name, line={"color": INK, "width": 1.2} | style, hoverinfo="skip")


def _on_axes(projection: Projection, plane: np.ndarray) -> np.ndarray:
    places = projection.in_units(plane)
    for place, own in enumerate(projection.axes):
        places[:, place] *= own.notation.axis_factor
    return places


def thumbnail(projection: Projection, X: np.ndarray, labels: np.ndarray) -> go.Figure:
    figure = scatter_figure(projection, X, labels, height=112).update_traces(marker_size=3)
    return figure.update_layout(
        showlegend=False, margin=dict.fromkeys("lrtb", 2), xaxis_visible=False, yaxis_visible=False
    )


def canvas_figure(points: np.ndarray) -> go.Figure:
    marker = {"color": colour_of(0), "symbol": "circle", "size": 6, "opacity": 0.75}
    marks = {
        "type": "scatter",
        "mode": "markers",
        "meta": "rows",
        "x": points[:, 0],
        "y": points[:, 1],
        "marker": marker,
    }
    frame: dict[str, Any] = {"showticklabels": False, "showgrid": False, "fixedrange": True, "constrain": "domain"}
    x, y = (axis(range=[0, side], showline=True, mirror=True, linecolor=NOISE, **frame) for side in CANVAS)
    margin = dict.fromkeys("lrtb", 4)
    traces = [marks] if len(points) else []
    return figure_of(traces, x, y | {"scaleanchor": "x"}, 520, showlegend=False, margin=margin)
