"""The look that all figures share. It reads on a light or a dark page."""

from html import escape
from typing import Any

import plotly.graph_objects as go

from covey.data.notation import Notation

INK = "#31333f"  # the dashboard swaps this for its theme's text colour
NOISE = "#9a9a9a"
GRID = "rgba(128,128,128,0.18)"
ACCENT = "#2f86c9"
ALARM = "#e0335a"
# Okabe and Ito's colour-blind safe hues, then more. Symbols tell clusters apart too.
PALETTE = (
    "#2f86c9",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#56c4e9",
    "#8465d6",
    "#b5b531",
    "#b03060",
    "#9c6b3f",
    "#6cc070",
    "#f08c8c",
    "#4a5bc4",
    "#e3c84b",
    "#1b8a99",
    "#c04fc9",
    "#7d8f2e",
    "#b7a3ee",
    "#e0335a",
    "#6a8caf",
)
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "star", "triangle-down", "x")
SCALE = [[0, "rgba(47,134,201,0.06)"], [1, "rgba(47,134,201,0.8)"]]

type Trace = dict[str, Any]


def colour_of(number: int) -> str:
    return NOISE if number < 0 else PALETTE[number % len(PALETTE)]


def symbol_of(number: int) -> str:
    return "x-thin-open" if number < 0 else SYMBOLS[number % len(SYMBOLS)]


def plain(text: object) -> str:
    """Users' text, safe from plotly's links and templates."""
    return escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": plain(title), "standoff": 8, "font": {"size": 13}},
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
    } | more


def notation_settings(notation: Notation, low: float, high: float) -> dict[str, Any]:
    """For an axis whose numbers run from `low` to `high`."""
    settings: dict[str, Any] = {"type": notation.axis_type}
    if ticks := notation.ticks(low, high):
        settings |= {"tickvals": ticks[0], "ticktext": [plain(text[:30]) for text in ticks[1]]}
    return settings


def figure_of(traces: list[Trace], x: dict[str, Any], y: dict[str, Any], height: int = 340, **layout: Any) -> go.Figure:
    shared = {
        "template": {},
        "height": height,
        "xaxis": x,
        "yaxis": y,
        "font": {"color": INK, "size": 13},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 10, "r": 10, "t": 24, "b": 10},
        "colorway": PALETTE,
    }
    # plotly's checks cost more than a whole rerun. The tests run them on every figure.
    return go.Figure({"data": traces, "layout": shared | layout}, _validate=False)


def line(x: Any, y: Any, name: str, colour: str = ACCENT, **more: Any) -> Trace:
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": plain(name), "line": {"color": colour}} | more
