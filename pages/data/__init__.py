"""Data: what am I clustering?"""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from covey.analysis.describing.rows import typed_cells
from covey.analysis.pipeline.run import Prepared, plan_of
from covey.analysis.views.projection import project
from covey.data.preparing.plan import Plan
from covey.data.sources.catalogue import Drawn, Generated
from covey.data.table import Table
from covey.errors import CoveyError
from covey.figures.scatter import scatter_figure
from covey.wording import counted
from pages.data.columns import MOST_LISTED, columns_table
from pages.data.drawing import canvas, take_strokes
from pages.data.keeping import keep_controls
from pages.data.levels import levels_and_codes
from pages.data.preparation import centring_control, preparation_controls
from pages.data.reading import current_table, reading_controls, take_incoming
from pages.data.source import source_controls
from pages.data.summary import summary_controls
from pages.widgets.actions import current_work
from pages.widgets.chart import chart
from pages.widgets.controls import lazy_tabs, plain_table
from pages.widgets.current import current_prepared, current_units
from pages.widgets.frame import page_named
from pages.widgets.jobs import wait_for
from pages.widgets.scatter import scatter_caption
from pages.widgets.text import safe
from pages.widgets.units import back_to_rows_button, offer_summary

_PREVIEW_ROWS = 200
_MOST_DOUBTS = 4


def page() -> None:
    if st.session_state.pop("has_opened_a_project", False):
        st.switch_page(page_named("Explain"))
    take_strokes()
    with st.sidebar:
        source_controls()
        preparation_controls()
    with st.container():
        take_incoming()
    source = current_work().source
    if isinstance(source, Drawn):
        canvas(source)
        return
    file = table = current_table()
    prepared: Prepared | None = None
    notes = file.notes
    try:
        units = current_units()
        table, notes = units.table, [*notes, *units.notes()]
        prepared = current_prepared()
    except CoveyError as error:
        problem = error
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(safe(f"{table.name}: {_size(file, table)}."))
        back_to_rows_button()
        if st.button("Find clusters", type="primary", icon=":material/arrow_forward:", disabled=not prepared):
            st.switch_page(page_named("Cluster"))
    with st.container():
        if prepared:
            st.markdown(safe(" ".join([*notes, *prepared.preparation.notes()])))
        else:
            st.error(safe(problem))
        offer_summary()
        if prepared and prepared.preparation.can_centre_ratings_:
            centring_control()
        if len(table) < table.whole_rows:
            st.info(
                "The file is too large to hold, so every page shows this sample. **Download labels** covers all rows."
            )
        if file.doubts:
            more = len(file.doubts) - _MOST_DOUBTS
            doubts = list(file.doubts[:_MOST_DOUBTS])
            if more > 0:
                doubts.append(f"{counted(more, 'more column')} to check.")
            st.warning("  \n".join(map(safe, doubts)) + " See **How it was read**.")
    tabs: dict[str, Callable[[], object]] = {
        "Columns": lambda: columns_table(table, _plan(prepared)),
        "Levels and codes": lambda: levels_and_codes(table, _plan(prepared)),
        "One row per…": lambda: summary_controls(file, table),
        "Keep only…": lambda: keep_controls(file),
        "Rows": lambda: _rows(file),
        "How it was read": lambda: reading_controls(file),
    }
    if table is not file:
        tabs = {"One row per…": tabs["One row per…"]} | tabs
    if prepared and isinstance(source, Generated):
        tabs = {"Picture": partial(_picture, prepared)} | tabs
    lazy_tabs("data tab", tabs)


def _size(file: Table, table: Table) -> str:
    if table is file:
        return f"{table.size_in_words}, {counted(table.frame.shape[1], 'column')}"
    return f"{table.size_in_words}, from {counted(file.whole_rows, 'row')}"


def _plan(prepared: Prepared | None) -> Plan:
    """A table that cannot be prepared still shows its columns, so that the user can mend the cause."""
    source, recipe = current_work().source, current_work().recipe
    return (
        prepared.preparation.plan_
        if prepared
        else wait_for("plan", (source.key, recipe), lambda: plan_of(source, recipe))
    )


def _picture(prepared: Prepared) -> None:
    projection = wait_for("projection", prepared.key, lambda: project(prepared))
    figure = scatter_figure(projection, prepared.X, np.zeros(len(prepared.X), int), height=460)
    chart(figure.update_layout(showlegend=False), "generated")
    scatter_caption(prepared, projection)


def _rows(table: Table) -> None:
    rows = np.arange(min(len(table), _PREVIEW_ROWS))
    st.caption(f"{'The first' if len(rows) < len(table) else 'All'} {len(rows):,} rows, as typed.")
    plain_table(typed_cells(table, rows, list(table.frame.columns)[:MOST_LISTED]))
