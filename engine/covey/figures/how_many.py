"""The evidence on k."""

from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from covey.analysis.how_many.criteria import ScoreCurve
from covey.analysis.how_many.evidence import Evidence
from covey.analysis.how_many.sweep import Sweep
from covey.figures.heatmap import heatmap
from covey.figures.style import ACCENT, INK, axis, colour_of, figure_of, line
from covey.methods.registry import METHODS
from covey.metrics.agreement import cross_table


def curve_figure(ks: np.ndarray, values: np.ndarray, choice: int, height: int = 170) -> go.Figure:
    hover = "k = %{x}: %{y:.3~g}<extra></extra>"
    chosen = {"color": colour_of(1), "size": 12, "line": {"color": INK, "width": 1}}
    traces = [
        line(ks, values, "", mode="lines+markers", marker={"size": 5}, hovertemplate=hover),
        line(ks[ks == choice], values[ks == choice], "", mode="markers", marker=chosen, hovertemplate=hover),
    ]
    margin = dict.fromkeys("lrtb", 6)
    return figure_of(traces, axis(dtick=len(ks) // 10 + 1), axis(nticks=5), height, showlegend=False, margin=margin)


def criteria_heatmap(evidence: Evidence, most: int) -> go.Figure:
    """How well each criterion likes each k, with a dot on its choice."""
    rows: dict[str, tuple[np.ndarray, int]] = {}
    for method, k in evidence.estimates.items():
        rows[METHODS[method].title] = np.where(np.arange(1, most + 1) == min(k, most), 1.0, 0.0), k
    for name, curve in evidence.curves.items():
        if isinstance(curve, ScoreCurve):
            merits, lowest = np.full(most, np.nan), np.nanmin(curve.merits)
            merits[curve.ks - 1] = ((curve.merits - lowest) / (np.nanmax(curve.merits) - lowest or 1)) ** 3
            rows[name] = merits, curve.choice
    text = [
        ["●" if k == choice else f"{choice} →" if k == most < choice else "" for k in range(1, most + 1)]
        for _, choice in rows.values()
    ]
    values = np.array([merits for merits, _ in rows.values()])
    figure = heatmap(values, list(rows), range(1, most + 1), text, title="Number of clusters")
    return figure.update_layout(height=80 + 24 * len(rows))


def splits_figure(sweep: Sweep) -> go.Figure:
    """Each cluster as a dot, joined to those of the next k that take its rows."""
    fits, rows = sweep.path[: len(sweep.ks) + 1], len(sweep.X)
    places = [np.array([0.5])]
    widths: dict[int, list[tuple[float, float]]] = {1: [], 3: [], 7: []}
    for k, (before, after) in enumerate(pairwise(fits), start=1):
        flows = cross_table(before.labels, after.labels)
        places.append((np.argsort(np.argsort(places[-1] @ flows / flows.sum(axis=0), kind="stable")) + 0.5) / (k + 1))
        for a, b in np.argwhere(flows > 0.1 * flows.sum(axis=0)):
            share = flows[a, b] / rows
            widths[7 if share > 0.2 else 3 if share > 0.05 else 1] += [
                (k, places[-2][a]),
                (k + 1, places[-1][b]),
                (np.nan, np.nan),
            ]
    grey = "rgba(128,128,128,0.45)"
    traces = [
        line(np.array(path)[:, 0], np.array(path)[:, 1], "", line={"color": grey, "width": width}, hoverinfo="skip")
        for width, path in widths.items()
        if path
    ]
    sizes = np.concatenate([np.bincount(fit.labels) for fit in fits]) / rows
    ks = np.repeat(np.arange(1, len(fits) + 1), [len(each) for each in places])
    marker = {"size": 5 + 30 * np.sqrt(sizes), "color": ACCENT, "opacity": 1}
    hover = {"text": [f"{size:.0%} of the rows" for size in sizes], "hoverinfo": "text"}
    traces.append(line(ks, np.concatenate(places), "", mode="markers", marker=marker) | hover)
    return figure_of(
        traces, axis("Number of clusters", dtick=1, showgrid=False), axis(visible=False), 440, showlegend=False
    )
