"""Draw a table with a brush."""

import streamlit as st

from covey.data.sources.catalogue import Drawn
from covey.data.sources.drawing import FEWEST_POINTS, LARGEST_BRUSH, MOST_STROKES, stroke_along
from covey.figures.scatter import canvas_figure
from covey.wording import counted
from pages.server.store import workspace
from pages.widgets.actions import current_work, offer
from pages.widgets.chart import chart, last_pick, new_picks
from pages.widgets.controls import choice, named
from pages.widgets.frame import page_named

_TOOLS = {"brush": ":material/brush: Brush", "erase": ":material/ink_eraser: Erase"}
_RADIUS = 6


def take_strokes() -> None:
    space = workspace()
    drawing = space.incoming[0] if space.incoming else current_work().source
    picks = new_picks("canvas", type(drawing).__name__)
    if picks and isinstance(drawing, Drawn):
        added = [stroke_along(path, radius, erases) for radius, erases, path in picks]
        offer(Drawn((*drawing.strokes, *added)[:MOST_STROKES]))


def canvas(drawing: Drawn) -> None:
    is_ready, strokes = len(drawing.points) >= FEWEST_POINTS, drawing.strokes
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(f"Drawing: {counted(len(drawing.points), 'point')}." if is_ready else "Click or drag to draw points.")
        if st.button("Find clusters", type="primary", icon=":material/arrow_forward:", disabled=not is_ready):
            st.switch_page(page_named("Cluster"))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        hidden = {"label_visibility": "collapsed", "required": True}
        erases = choice(st.segmented_control, "Tool", "brush", "brush", **hidden, **named(_TOOLS)) == "erase"
        radius = choice(st.slider, "Size", "brush size", _RADIUS, min_value=1, max_value=LARGEST_BRUSH, width=200)
        st.button("Clear", on_click=_clear, disabled=not len(drawing.points))
    picking = {
        "mode": "brush",
        "radius": radius,
        "erases": erases,
        "confirmed": last_pick(),
        "made_for": Drawn.__name__,
    }
    chart(canvas_figure(drawing.points), "canvas", picking=picking)
    if len(strokes) >= MOST_STROKES:
        st.warning(f"A drawing holds {MOST_STROKES} strokes. Undo some, or clear it.")


def _clear() -> None:
    workspace().choices["brush"] = "brush"
    offer(Drawn())
