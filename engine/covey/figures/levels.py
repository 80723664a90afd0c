"""How the levels of an answer nest."""

from collections.abc import Callable, Mapping

import numpy as np
import plotly.graph_objects as go

from covey.figures.style import NOISE, axis, colour_of, figure_of, plain
from covey.methods.auto.estimator import Auto
from covey.wording import share

_MOSTLY = 0.85  # rows outside the sample may be placed a little differently at each level
RELATIONS = {"best": "Recommended", "coarser": "Coarser", "finer": "Finer", "other": "Other view"}


def nested_levels(model: Auto) -> dict[str, np.ndarray]:
    """By title, coarsest first: labels of the model's exemplars."""
    found = dict(zip(model.relations_, model.alternatives_, strict=True))
    return {
        f"{RELATIONS[each]}: {found[each].max() + 1}": found[each]
        for each in ("coarser", "best", "finer")
        if each in found
    }


def levels_figure(levels: Mapping[str, np.ndarray], shown: np.ndarray, name_of: Callable[[int], str]) -> go.Figure:
    """A bar of all rows for each level, coarsest first. A part inside one of the `shown` clusters takes its colour."""
    order = np.lexsort(list(levels.values())[::-1])
    traces = []
    for title, labels in levels.items():
        starts = np.flatnonzero(np.diff(labels[order], prepend=-2))
        sizes = np.diff(starts, append=len(order))
        colours, texts = [], []
        for start, size in zip(starts.tolist(), sizes.tolist(), strict=True):
            numbers, counts = np.unique(shown[order[start : start + size]], return_counts=True)
            number, is_inside = int(numbers[counts.argmax()]), counts.max() >= _MOSTLY * size
            is_whole = is_inside and counts.max() >= _MOSTLY * (shown == number).sum()
            colours.append(colour_of(number) if is_inside else NOISE)
            texts.append((f"{plain(name_of(number)[:30])}<br>" if is_whole else "") + plain(share(size / len(order))))
        marker = {"color": colours, "opacity": 0.55}
        gap = 0.003  # of the width, between two parts
        bars = {"base": starts / len(order), "x": (sizes / len(order) - gap).clip(gap / 3), "y": [title] * len(sizes)}
        text = {
            "text": texts,
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "hoverinfo": "text",
        }
        traces.append({"type": "bar", "orientation": "h", "marker": marker} | bars | text)
    x, y = axis(visible=False, range=[0, 1]), axis(autorange="reversed", showgrid=False, ticklabelstandoff=8)
    return figure_of(traces, x, y, 40 + 70 * len(levels), showlegend=False, barmode="overlay", bargap=0.08)
