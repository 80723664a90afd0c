"""Curves that grow as a lesson steps forward, on axes that stay put."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from covey.figures.style import ACCENT, INK, Trace, axis, colour_of, figure_of, line, symbol_of


def _dotted(values: Sequence[float], name: str, place: int = 0, start: int = 0) -> Trace:
    marker = {"size": 6, "symbol": symbol_of(place)}
    x = list(range(start, start + len(values)))
    return line(x, list(values), name, colour_of(place), mode="lines+markers", marker=marker)


def cost_figure(costs: Sequence[float], best: float, steps: int) -> go.Figure:
    end = max(steps, 4) + 0.5
    traces = [
        _dotted(costs, "This start", start=1),
        line([0, end], [best] * 2, "Best", line={"color": INK, "dash": "dot"}),
    ]
    y = axis("Sum of squared distances", range=[0, 1.1 * max([*costs, 2 * best])])
    return figure_of(traces, axis("Step", range=[0, end], dtick=steps // 10 + 1), y, showlegend=True)


def uncovered_figure(sizes: np.ndarray, shown: int) -> go.Figure:
    left = sizes.sum() - np.append(0, sizes.cumsum())[: shown + 1]
    bars = {"type": "bar", "y": left.tolist(), "text": left.tolist(), "marker": {"color": ACCENT}, "hoverinfo": "skip"}
    return figure_of([bars], axis("Balls", range=[-0.5, len(sizes) + 0.5], dtick=1), axis("Rows"))


def questions_figure(chosen: Sequence[float], random: Sequence[float], most: int) -> go.Figure:
    traces = [_dotted(chosen, "Chosen"), _dotted(random, "Random (mean of five)", 1)]
    return figure_of(
        traces,
        axis("Questions", range=[-0.3, most + 0.3], dtick=1),
        axis("Match (ARI)", tickformat=".0%", range=[0, 1.05]),
    )
