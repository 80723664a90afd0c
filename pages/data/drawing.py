"""Draw a table with a brush."""

import streamlit as st

from covey.data.drawing import LARGEST_BRUSH, MOST_STROKES, Stroke, stroke_along
from covey.data.sources import Drawn, Sample
from covey.plots.scatter import canvas_figure
from covey.wording import counted
from pages.widgets.chart import chart, last_pick, new_picks
from pages.widgets.controls import choice, named
from pages.widgets.frame import page_named
from pages.widgets.store import workspace

_TOOLS = {"brush": ":material/brush: Brush", "erase": ":material/ink_eraser: Erase"}
_RADIUS = 6
_FEWEST_POINTS = 3


def take_strokes() -> None:
    space = workspace()
    for radius, erases, path in new_picks("canvas"):
        if len(space.drawing.strokes) < MOST_STROKES:
            redraw((*space.drawing.strokes, stroke_along(path, radius, erases)))


def redraw(strokes: tuple[Stroke, ...]) -> None:
    """The drawing is the current table as soon as it has points."""
    space = workspace()
    space.drawing = Drawn(strokes)
    if len(space.drawing.points) >= _FEWEST_POINTS:
        space.offer(space.drawing)
    elif isinstance(space.source, Drawn):  # the other pages must not go on showing points that are gone
        space.offer(Sample())
        space.is_drawing = True


def canvas() -> None:
    drawing = workspace().drawing
    is_ready, strokes = len(drawing.points) >= _FEWEST_POINTS, drawing.strokes
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(f"Drawing: {counted(len(drawing.points), 'point')}." if is_ready else "Click or drag to draw points.")
        if st.button("Find clusters", type="primary", icon=":material/arrow_forward:", disabled=not is_ready):
            st.switch_page(page_named("Cluster"))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        hidden = {"label_visibility": "collapsed", "required": True}
        erases = choice(st.segmented_control, "Tool", "brush", "brush", **hidden, **named(_TOOLS)) == "erase"
        radius = choice(st.slider, "Size", "brush size", _RADIUS, min_value=1, max_value=LARGEST_BRUSH, width=200)
        st.button(
            "Undo", icon=":material/undo:", on_click=_undo, disabled=not (strokes or "cleared" in workspace().choices)
        )
        st.button("Clear", on_click=_clear, disabled=not len(drawing.points))
    picking = {"mode": "brush", "radius": radius, "erases": erases, "confirmed": last_pick()}
    chart(canvas_figure(drawing.points), "canvas", picking=picking)
    if len(strokes) >= MOST_STROKES:
        st.warning(f"A drawing holds {MOST_STROKES} strokes. Undo some, or clear it.")


def _undo() -> None:
    space = workspace()
    redraw(space.drawing.strokes[:-1] if space.drawing.strokes else space.choices.pop("cleared", ()))


def _clear() -> None:
    workspace().choices.update(cleared=workspace().drawing.strokes, brush="brush")
    redraw(())
