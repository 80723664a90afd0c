"""The evidence of the Kappa ensemble, covering k-means and the hierarchy, and methods against the number of links."""

from collections.abc import Callable

import numpy as np
import plotly.graph_objects as go
from scipy.cluster.hierarchy import dendrogram

from covey.analysis.judging.comparisons import LINK_COUNTS
from covey.figures.heatmap import formatted, heatmap
from covey.figures.style import INK, NOISE, axis, colour_of, figure_of, line, plain, symbol_of
from covey.methods.covering.steps import Step
from covey.methods.kappa.estimator import KappaEnsemble
from covey.methods.kappa.members import TITLES
from covey.methods.trees.hierarchical import Hierarchical
from covey.wording import counted, shortened

BANDS = ("poor", "fair", "moderate", "good", "very good")
_LEAVES = 60


def kappa_heatmap(model: KappaEnsemble, k: int) -> go.Figure:
    """Shaded in the five bands of the paper's Table 2. The best subset is starred, and its pairs are bold."""
    kappas, subset = model.agreements_[k - 2], model.subsets_[k - 2]
    names = [
        f"★ {TITLES[name]}" if chosen else TITLES[name] for name, chosen in zip(model.members_, subset, strict=True)
    ]
    text = np.array(formatted(kappas), object)
    text[np.ix_(subset, subset)] = "<b>" + text[np.ix_(subset, subset)] + "</b>"
    return heatmap(np.ceil(kappas * 5).clip(1), names, names, text.tolist(), (1, 5.8))


def path_figure(path: list[Step], chosen: int) -> go.Figure:
    traces = []
    for place, action in enumerate(("Cover", "Split", "Merge")):
        if steps := [(len(step.centres), step.inertia) for step in path if step.action == action]:
            marker = {"symbol": symbol_of(place), "size": 7 if place else 13}
            traces.append(
                line(
                    np.array(steps)[:, 0],
                    np.array(steps)[:, 1],
                    action,
                    colour_of(place),
                    mode="lines+markers",
                    marker=marker,
                )
            )
    if chosen:
        top = max(step.inertia for step in path)
        traces.append(line([chosen] * 2, [0, top], f"k = {chosen}", line={"color": INK, "dash": "dot"}))
    whole_steps = len({len(step.centres) for step in path}) // 10 + 1
    return figure_of(traces, axis("Number of clusters", dtick=whole_steps), axis("Inertia"), 280)


def dendrogram_figure(model: Hierarchical, labels: np.ndarray, name_of_row: Callable[[int], str]) -> go.Figure:
    """The last merges, with the cut. `labels` are the colours by row. A leaf is one row, or says how many it holds."""
    merges, count = model.merges_, len(model.merges_) + 1
    rows = np.append(model.leaf_rows(), np.zeros(len(merges), int))  # by node: one of its rows
    for place, first in enumerate(merges[:, 0].astype(int).tolist()):
        rows[count + place] = rows[first]
    first_above = 2 * count - model.n_clusters_

    def colour(node: int) -> str:
        return NOISE if node >= first_above else colour_of(labels[rows[node]])

    def title(node: int) -> str:
        return shortened(name_of_row(rows[node]), 20) if node < count else counted(int(merges[node - count, 3]), "row")

    tree = dendrogram(merges, _LEAVES, "lastp", no_plot=True, link_color_func=colour)
    traces = []
    for own in dict.fromkeys(tree["color_list"]):
        chosen = np.array(tree["color_list"]) == own
        x, y = (
            np.pad(np.array(tree[name])[chosen], ((0, 0), (0, 1)), constant_values=np.nan).ravel()
            for name in ("icoord", "dcoord")
        )
        traces.append(line(x, y, "", own, hoverinfo="y"))
    places = 5 + 10 * np.arange(len(tree["leaves"]))
    marker = {"color": list(map(colour, tree["leaves"])), "size": 7}
    traces.append(line(places, 0 * places, "", mode="markers", marker=marker, hoverinfo="skip"))
    heights = np.concatenate([[0], merges[:, 2], merges[-1:, 2] * 1.1])
    level = heights[max(0, count - model.n_clusters_) :][:2].mean()
    traces.append(line([0, places[-1] + 5], [level] * 2, "Cut", line={"color": INK, "dash": "dot"}))
    leaves = axis(
        tickvals=places,
        ticktext=[plain(title(each)) for each in tree["leaves"]],
        tickangle=-60,
        showgrid=False,
        tickfont={"size": 11},
    )
    return figure_of(traces, leaves, axis("Distance at the merge"), 440, showlegend=False)


def links_figure(scores: dict[str, np.ndarray], column: int, title: str) -> go.Figure:
    traces = [
        line(
            LINK_COUNTS,
            values[:, column],
            name,
            colour_of(place),
            mode="lines+markers",
            marker={"symbol": symbol_of(place)},
        )
        for place, (name, values) in enumerate(scores.items())
    ]
    return figure_of(traces, axis("Random links"), axis(title, range=[0, 1.02]))
