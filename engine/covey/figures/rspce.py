"""RSPCE's evidence."""

import numpy as np
import plotly.graph_objects as go
from scipy.stats import gamma

from covey.analysis.judging.rspce_evidence import Comparison
from covey.analysis.views.projection import Projection
from covey.analysis.work.numbering import Numbering, cluster_name
from covey.figures.heatmap import DIVERGING, formatted, heatmap
from covey.figures.scatter import balls_trace, centres_trace, plane_figure
from covey.figures.style import ACCENT, INK, NOISE, axis, colour_of, figure_of, line
from covey.methods.rspce.estimator import RSPCE

_CDF_STEPS = 400


def balls_figure(model: RSPCE, projection: Projection, numbering: Numbering) -> go.Figure:
    """Every block's balls, coloured by the cluster that they merged into (Fig. 2)."""
    balls, groups = model.balls_, model.ensemble_.groups
    traces = []
    for group in np.unique(groups).tolist():
        centres, radii = balls.centres[groups == group], balls.radii[groups == group]
        if group < 0:
            traces.append(balls_trace(projection, centres, radii, "Too little support", color=NOISE, dash="dot"))
        else:
            number, colour = (each[group] if group < len(each) else group for each in numbering)
            name = f"{cluster_name(number)}: {model.ensemble_.support[group]:.0%} of blocks"
            traces.append(balls_trace(projection, centres, radii, name, color=colour_of(colour)))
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


def shells_figure(distances: np.ndarray, mixture: np.ndarray) -> go.Figure:
    """A block's distances from an observer, and the gamma components that were fitted to them."""
    counts, edges = np.histogram(distances, 40)
    bars = {"type": "bar", "x": (edges[1:] + edges[:-1]) / 2, "y": counts, "marker": {"color": "rgba(128,128,128,0.4)"}}
    x, area = np.linspace(edges[0], edges[-1], 150), len(distances) * (edges[1] - edges[0])
    curves = [
        line(x, area * weight * gamma.pdf(x, shape, scale=scale), f"Shell {place + 1}", colour_of(place))
        for place, (weight, shape, scale) in enumerate(mixture)
    ]
    return figure_of([bars, *curves], axis("Distance"), axis("Rows"), showlegend=False, bargap=0.05, hovermode=False)


def votes_figure(block_ks: np.ndarray, answer: int, most: int) -> go.Figure:
    blocks = np.arange(1, len(block_ks) + 1)
    traces = [
        {"type": "bar", "x": blocks, "y": block_ks, "name": "One block", "marker": {"color": ACCENT}},
        line([0.4, most + 0.6], [answer] * 2, "Merged", line={"color": INK, "dash": "dot"}),
    ]
    return figure_of(traces, axis("Block", dtick=1), axis("Clusters", dtick=1, range=[0, block_ks.max() + 1.5]))
