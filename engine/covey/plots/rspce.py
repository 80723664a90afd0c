"""RSPCE's evidence."""

import numpy as np
import plotly.graph_objects as go

from covey.analysis.numbering import cluster_name
from covey.analysis.projection import Projection
from covey.analysis.rspce_evidence import Comparison
from covey.methods.rspce.estimator import RSPCE
from covey.plots.heatmap import DIVERGING, formatted, heatmap
from covey.plots.scatter import balls_trace, centres_trace, plane_figure
from covey.plots.style import ACCENT, INK, NOISE, axis, colour_of, figure_of, line

_CDF_STEPS = 400


def balls_figure(model: RSPCE, projection: Projection, numbers: np.ndarray) -> go.Figure:
    """Every block's balls, coloured by the cluster that they merged into (Fig. 2)."""
    balls, groups = model.balls_, model.ensemble_.groups
    traces = []
    for group in np.unique(groups).tolist():
        centres, radii = balls.centres[groups == group], balls.radii[groups == group]
        if group < 0:
            traces.append(balls_trace(projection, centres, radii, "Too little support", color=NOISE, dash="dot"))
        else:
            number = int(numbers[group]) if group < len(numbers) else group
            name = f"{cluster_name(number)}: {model.ensemble_.support[group]:.0%} of blocks"
            traces.append(balls_trace(projection, centres, radii, name, color=colour_of(number)))
    return plane_figure(
        projection, [*traces, centres_trace(projection, model.ensemble_.centres, "Merged centres")], 420, 230
    )


def k_heatmap(found: dict[str, np.ndarray], answer: int) -> go.Figure:
    """The k in each block, a line per method (Fig. 3). Colour shows a departure from the answer."""
    ks = np.array(list(found.values()))
    reach = max(2, int(np.nanmax(np.abs(ks - answer))))
    limits = answer - reach, answer + reach
    return heatmap(ks, list(found), range(1, ks.shape[1] + 1), formatted(ks, "{:.0f}"), limits, DIVERGING, "Block")


def k_by_blocks_figure(found: np.ndarray) -> go.Figure:
    """Fig. 5."""
    sizes, edge = np.arange(1, len(found) + 1), {"color": ACCENT, "width": 1, "dash": "dot"}
    traces = [
        line(sizes, found.max(axis=1), "Most", line=edge),
        line(sizes, found.min(axis=1), "Fewest", line=edge, fill="tonexty", fillcolor="rgba(47,134,201,0.15)"),
        line(sizes, found.mean(axis=1), "Mean", mode="lines+markers"),
    ]
    low, high = int(found.min()), int(found.max())
    y = axis("Clusters found", range=[low - 1.2, high + 1.2], dtick=(high - low) // 8 + 1)
    return figure_of(traces, axis("Blocks in the ensemble", dtick=len(found) // 20 + 1), y, 260, hovermode="x unified")


def cdf_figure(reference: np.ndarray, name: str, comparisons: list[Comparison], title: str) -> go.Figure:
    """Fig. 6."""
    traces = []
    for place, (label, values) in enumerate([*((each.name, each.values) for each in comparisons), (name, reference)]):
        steps = np.unique(np.linspace(0, len(values) - 1, _CDF_STEPS).round().astype(int))
        style = {"color": colour_of(place), "width": 1.5} if place < len(comparisons) else {"color": INK, "dash": "dot"}
        x, y = np.sort(values)[np.append(0, steps)], np.append(0, (steps + 1) / len(values))
        traces.append(line(x, y, label, line=style | {"shape": "hv"}))
    return figure_of(traces, axis(title), axis("Share at or below", tickformat=".0%"))
