"""Draw a plotly figure in a component that keeps its zoom."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.runtime import Runtime

from covey.figures.style import INK
from pages.server.paths import PLOTLY_PATH


@cache
def _component(runtime: Runtime) -> Any:
    """Components are registered with a runtime, and tests start many."""
    script = "\n".join(
        (Path(__file__).parent / name).read_text("utf-8") for name in ("load.js", "marks.js", "brush.js", "chart.js")
    )
    return st.components.v2.component("chart", js=script, isolate_styles=False)


def chart(
    figure: go.Figure,
    key: str,
    details: Sequence[str] = (),
    picking: dict[str, Any] | None = None,
    on_picks: Callable[[], None] = lambda: None,
    labelled: bool = False,
) -> None:
    """`details` holds what to show of a row under the pointer. If `labelled`, its first cell stands beside the mark.

    With `picking`, the chart reports what its "mode" says: a "pair" or "lasso" of rows, "rows" by a click or a lasso,
    a "place" or a "brush" stroke. `on_picks` is called before the page is next drawn.
    """
    component, names = _component(Runtime.instance()), [f"{key}-details-{place}" for place in range(len(details))]
    data = {
        "figure": figure.to_json(validate=False),
        "height": figure.layout.height,
        "details": names,
        "labelled": labelled,
        "picking": picking,
        "ink": INK,
        "plotly": PLOTLY_PATH,
    }
    component(key=key, data=data, on_picks_change=on_picks)
    for name, text in zip(names, details, strict=True):
        component(key=name, data={"name": name, "text": text})


def new_picks(key: str, made_for: str) -> list[list[Any]]:
    """The picks since the last call. The chart resends them until `last_pick` says they came.

    Each names the "made_for" of the chart that it was made on. Those made for anything else are dropped.
    """
    picks = (st.session_state.get(key) or {}).get("picks") or []
    fresh = [pick for pick in picks if pick["number"] > last_pick()]
    if fresh:
        st.session_state.last_pick = fresh[-1]["number"]
    kept = [pick["values"] for pick in fresh if pick["made_for"] == made_for]
    if len(kept) < len(fresh):
        st.toast("That click was made on a chart that has since changed, so it did nothing.", duration="long")
    return kept


def last_pick() -> int:
    return st.session_state.get("last_pick", 0)
