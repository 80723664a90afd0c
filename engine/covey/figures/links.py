"""Links, and the rows that they moved, drawn over the scatter plot."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull

from covey.analysis.views.projection import Projection
from covey.constraints.links import Link, by_kind
from covey.data.matrix import sample_rows
from covey.figures.scatter import drawn_places
from covey.figures.style import ALARM, INK, Trace, line, plain
from covey.wording import shortened

_GAP = np.full((1, 2), np.nan)


def link_traces(projection: Projection, X: np.ndarray, links: Sequence[Link]) -> list[Trace]:
    """Together is solid, with dots at its ends. Apart is dashed, with crosses. A lasso is an outline."""
    traces = []
    for together, name, colour, dash, symbol in (
        (True, "Together", INK, "solid", "circle"),
        (False, "Apart", ALARM, "dash", "x"),
    ):
        groups = [link.rows for link in links if link.together == together and not link.name]
        if groups:
            places = drawn_places(projection, X, np.concatenate(groups))
            paths = [_outline(each) for each in np.split(places, np.cumsum([len(rows) for rows in groups])[:-1])]
            x, y = np.vstack([part for path in paths for part in (path, _GAP)]).T
            marker = {"color": colour, "symbol": symbol, "size": 7 if together else 10}
            style = {"color": colour, "width": 2, "dash": dash}
            traces.append(line(x, y, name, mode="lines+markers", line=style, marker=marker, hoverinfo="skip"))
    return traces


def rings_trace(projection: Projection, X: np.ndarray, rows: np.ndarray, name: str, size: int = 9) -> Trace:
    """Of many rows, a sample is ringed, so that their new colour still shows."""
    x, y = drawn_places(projection, X, rows[sample_rows(len(rows), 120)]).T
    marker = {"color": INK, "symbol": "circle-open", "size": size, "opacity": 0.5 if len(rows) > 30 else 1}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker, "meta": "rows"}


def question_trace(projection: Projection, X: np.ndarray, rows: Sequence[int]) -> Trace:
    x, y = drawn_places(projection, X, np.array(rows)).T
    marker = {"color": INK, "symbol": "circle-open", "size": 22, "line": {"width": 3}}
    style = {"color": INK, "dash": "dot", "width": 1.5}
    return line(x, y, "Question", mode="lines+markers", marker=marker, line=style, hoverinfo="skip", meta="focus")


def named_traces(projection: Projection, X: np.ndarray, links: Sequence[Link]) -> list[Trace]:
    """A ring on each named row, or on a sample of very many, and each name once."""
    named = by_kind(links).named
    if not named:
        return []
    rows = np.array(list(named))
    firsts = {name: row for row, name in reversed(named.items())}
    x, y = drawn_places(projection, X, np.array(list(firsts.values()))).T
    texts = [f"<b>{plain(shortened(name, 20))}</b>" for name in firsts]
    font = {"size": 14, "color": INK, "shadow": "auto"}
    options: Trace = {"mode": "text", "textposition": "top center", "hoverinfo": "skip", "showlegend": False}
    return [
        rings_trace(projection, X, rows, "Named", 15) | {"showlegend": False},
        line(x, y, "", text=texts, textfont=font, **options),
    ]


def groups_trace(projection: Projection, X: np.ndarray, labels: np.ndarray) -> Trace:
    """An outline around each group, less its farthest rows."""
    paths = []
    for label in np.unique(labels):
        places = drawn_places(projection, X, np.flatnonzero(labels == label))
        gaps = np.linalg.norm(places - places.mean(axis=0), axis=1)
        paths += [_outline(places[gaps <= np.quantile(gaps, 0.97)]), _GAP]
    x, y = np.vstack(paths).T
    return line(x, y, "True groups", line={"color": INK, "dash": "dot", "width": 1.6}, hoverinfo="skip")


def letters_trace(projection: Projection, X: np.ndarray, names: dict[int, str]) -> Trace:
    x, y = drawn_places(projection, X, np.array(list(names))).T
    text = [f"<b>{name}</b>" for name in names.values()]
    font = {"size": 30, "color": INK, "shadow": "auto"}
    return line(x, y, "", mode="text", text=text, textposition="top left", textfont=font, hoverinfo="skip")


def _outline(places: np.ndarray) -> np.ndarray:
    if len(places) < 4 or not np.ptp(places, axis=0).all():
        return places
    corners = ConvexHull((places - places[0]) / np.ptp(places, axis=0), qhull_options="QJ").vertices
    return places[np.append(corners, corners[0])]
