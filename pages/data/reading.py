"""Show how the file was read, and take corrections."""

from dataclasses import replace
from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.steps import load
from covey.analysis.work.rereading import lost_by, reread
from covey.analysis.work.work import Work
from covey.data.reading import SPACES, Reading
from covey.data.sources.catalogue import File, Source
from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.project import is_project, open_project
from covey.wording import listed
from pages.data.columns import MOST_LISTED
from pages.server.store import workspace
from pages.widgets.actions import act, current_work, offer, once_button
from pages.widgets.controls import control, editable_table, named, stop_page
from pages.widgets.jobs import wait_for
from pages.widgets.text import safe

_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", SPACES: "Spaces", "": "None (one column)"}
_ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "shift_jis", "gb18030", "euc-kr"]
_CONVENTIONS: dict[str, dict[Any, str]] = {
    "decimal": {".": "Decimal point: 1,234.5", ",": "Decimal comma: 1.234,5"},
    "day_first": {True: "Day first: 31/12/2026", False: "Month first: 12/31/2026"},
}


def _read(source: Source, reading: Reading) -> Table:
    return wait_for("read", (source.key, reading), lambda: load(source, reading))


def current_table() -> Table:
    return _read(current_work().source, current_work().recipe.reading)


def take_incoming() -> None:
    """A table that cannot be read leaves the current one as it is."""
    space, work = workspace(), current_work()
    incoming = space.incoming
    if not incoming:
        return
    source, reading = incoming
    try:
        changed = wait_for("incoming", (source.key, reading, work), lambda: _work_on(source, reading, work))
    except CoveyError as error:
        st.error(safe(f"Could not read {getattr(source, 'name', 'the table')}. {error}"))
        with st.expander("Read it another way"):
            _file_controls(source, reading, reading, [], is_text=True)
        _wait_for_a_decision()

    def go_on() -> None:
        if act(lambda _: changed):
            space.withdraw()
            st.session_state.has_opened_a_project = isinstance(source, File) and is_project(source)

    lost = lost_by(work, changed)
    if lost:
        st.warning(f"The current table has {listed(lost)}, which a new table cannot keep. Undo brings them back.")
        once_button("Drop them and go on", source.key, go_on, type="primary")
        _wait_for_a_decision()
    go_on()
    st.rerun()


def _work_on(source: Source, reading: Reading, work: Work) -> Work:
    """Another table starts afresh, with nothing of the last one's."""
    if isinstance(source, File) and is_project(source):
        return open_project(source.data)[0].work
    if source.key == work.source.key:
        return work if reading == work.recipe.reading else reread(work, reading)
    if not source.may_be_empty:
        load(source, reading)
    return Work(source, Recipe(reading))


def _wait_for_a_decision() -> NoReturn:
    st.button("Back to the current table", on_click=workspace().withdraw)
    stop_page()


def reading_controls(table: Table) -> None:
    source, given = current_work().source, current_work().recipe.reading
    if table.format in ("Text", "Workbook"):
        _file_controls(source, given, table.reading, table.sheets, table.format == "Text")
    else:
        st.markdown(f"{table.format} data states its own columns and types.")
    if table.reading.decimal or table.reading.day_first:
        st.caption("Dates and numbers follow one convention in each column. Double-click a convention to change it.")
    for part in ("day_first", "decimal"):
        _conventions_table(table, source, given, part)
    if given != Reading(given.sheet):
        st.button("Reset my corrections", on_click=offer, args=(source, Reading(given.sheet)))


def _file_controls(source: Source, given: Reading, used: Reading, sheets: list[str], is_text: bool) -> None:
    def field(widget: Any, name: str, label: str, **options: Any) -> None:
        def store(value: Any) -> None:
            start = Reading() if name == "sheet" else given
            offer(source, replace(start, **{name: value}))

        control(
            widget, label, f"reading-{name}", getattr(used, name), store, placeholder="Automatic", width=200, **options
        )

    with st.container(horizontal=True):
        if sheets:
            field(st.selectbox, "sheet", "Sheet", options=sheets)
        if is_text:
            own = {used.separator: used.separator} if used.separator else {}
            field(st.selectbox, "separator", "Separator", **named(own | _SEPARATORS))
            field(
                st.selectbox,
                "encoding",
                "Encoding",
                options=list(dict.fromkeys(filter(None, [used.encoding, *_ENCODINGS]))),
            )
        field(st.number_input, "header_row", "Header row (0 for none)", min_value=0, max_value=1000)


def _conventions_table(table: Table, source: Source, given: Reading, part: str) -> None:
    titles, used = _CONVENTIONS[part], getattr(table.reading, part)

    def store(row: int, _: str, title: str) -> None:
        value = next(value for value in titles if titles[value] == title)
        offer(source, replace(given, **{part: getattr(given, part) | {list(used)[row]: value}}))

    if rows := [(name, titles[value], *table.example(name)) for name, value in list(used.items())[:MOST_LISTED]]:
        config = {"Convention": st.column_config.SelectboxColumn(options=list(titles.values()), required=True)}
        frame = pd.DataFrame(rows, columns=["Column", "Convention", "Typed", "Read as"])
        editable_table(frame, part, ["Convention"], store, column_config=config)
