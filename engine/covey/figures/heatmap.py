"""A labelled grid of numbers."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from covey.figures.style import INK, SCALE, axis, figure_of, plain
from covey.wording import shortened

DIVERGING = [[0, "rgba(230,159,0,0.8)"], [0.5, "rgba(128,128,128,0.12)"], [1, "rgba(47,134,201,0.8)"]]


def heatmap(
    values: np.ndarray,
    rows: Sequence[object],
    columns: Sequence[object],
    text: Sequence[Sequence[str]],
    limits: tuple[float, float] = (0, 1),
    scale: Any = SCALE,
    title: str = "",
) -> go.Figure:
    """`text` is written in the cells, and is not escaped."""
    trace = {
        "type": "heatmap",
        "z": np.asarray(values, float).tolist(),
        "text": [list(line) for line in text],
        "texttemplate": "%{text}",
        "textfont": {"color": INK, "size": 13},
        "zmin": limits[0],
        "zmax": limits[1],
        "colorscale": scale,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    x, y = (
        axis(
            name,
            showgrid=False,
            ticks="",
            tickvals=list(range(len(each))),
            ticktext=[plain(shortened(str(label), most)) for label in each],
        )
        for name, each, most in ((title, columns, 40), ("", rows, 72))
    )
    return figure_of([trace], x, y | {"autorange": "reversed", "ticklabelstandoff": 6}, 90 + 28 * len(rows))


def wrapped(text: str, width: int, lines: int) -> str:
    """Escaped, and broken to fit a cell."""
    return "<br>".join(map(plain, wrap(text, width, max_lines=lines, placeholder="…")))


def formatted(values: np.ndarray, pattern: str = "{:.2f}") -> list[list[str]]:
    return [["" if np.isnan(value) else pattern.format(value) for value in line] for line in np.asarray(values, float)]
