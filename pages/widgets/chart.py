"""Draw a plotly figure in a component that keeps its zoom."""

from functools import cache
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit.runtime import Runtime

from covey.plots.style import INK
from pages.widgets.server import PLOTLY_PATH


@cache
def _component(runtime: Runtime) -> Any:
    """Components are registered with a runtime, and tests start many."""
    return st.components.v2.component(
        "chart", js=(Path(__file__).parent / "chart.js").read_text(), isolate_styles=False
    )


def chart(figure: go.Figure, key: str, details: str | None = None) -> None:
    """`details` holds what to show of a row under the pointer."""
    data = {
        "figure": figure.to_json(validate=False),
        "height": figure.layout.height,
        "details": details,
        "ink": INK,
        "plotly": PLOTLY_PATH,
    }
    _component(Runtime.instance())(key=key, data=data)
