"""The sorted k-distance curve."""

import numpy as np
import plotly.graph_objects as go

from covey.figures.style import INK, axis, colour_of, figure_of, line
from covey.methods.ssmd.levels import Levels
from covey.wording import figure

_STEPS = 1500
_MOST_NAMED = 10


def _curve(k_distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points along the sorted curve, and the share of all points below each."""
    steps = np.unique(np.linspace(0, len(k_distances) - 1, _STEPS).round().astype(int))
    return np.argsort(k_distances, kind="stable")[steps], steps / max(1, len(k_distances) - 1)


def radius_figure(k_distances: np.ndarray, eps: float) -> go.Figure:
    points, shares = _curve(k_distances)
    traces = [
        line(shares, k_distances[points], "k-distance"),
        line([0, 1], [eps, eps], "eps", line={"color": INK, "dash": "dot"}),
    ]
    return figure_of(traces, axis(tickformat=".0%"), axis(), 150, showlegend=False, margin=dict.fromkeys("lrtb", 4))


def levels_figure(k_distances: np.ndarray, levels: Levels) -> go.Figure:
    """Each level's stretch of the curve, with its eps as a dotted line."""
    points, shares = _curve(k_distances)
    traces, count = [], len(levels.eps)
    for colour in range(min(count, _MOST_NAMED)):
        chosen = levels.of_point[points] % _MOST_NAMED == colour
        name = f"Level {colour + 1}: eps {figure(levels.eps[colour])}"
        marker = {"color": colour_of(colour), "size": 4}
        traces.append(line(shares[chosen], k_distances[points[chosen]], name, mode="markers", marker=marker))
        if count <= _MOST_NAMED:
            style = {"color": colour_of(colour), "dash": "dot", "width": 1}
            traces.append(line([0, 1], [levels.eps[colour]] * 2, name, line=style, showlegend=False))
    x = axis("Rows, densest first", tickformat=".0%")
    y = axis("k-distance", type="log", dtick="D2", minorloglabels="complete")
    return figure_of(traces, x, y, showlegend=count <= _MOST_NAMED, legend={"itemsizing": "constant"})
