"""Show how the file was read, and take corrections."""

from dataclasses import replace
from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from covey.analysis.run import Result, load
from covey.data.reading import SPACES, Reading
from covey.data.sources import File, Source
from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.project import Project, is_project, open_project
from covey.wording import listed
from pages.data.columns import MOST_LISTED
from pages.widgets.controls import control, editable_table, named
from pages.widgets.frame import page_named
from pages.widgets.jobs import wait_for
from pages.widgets.store import workspace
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
    return _read(workspace().source, workspace().recipe.reading)


def take_incoming() -> None:
    """A table that cannot be read leaves the current one as it is."""
    space = workspace()
    if not space.incoming:
        return
    source, reading = space.incoming
    opened: tuple[Project, Result] | None = None
    try:
        if isinstance(source, File) and is_project(source):
            opened = wait_for("read", source.key, lambda: open_project(source.data))
        else:
            table = _read(source, reading)
    except CoveyError as error:
        st.error(safe(f"Could not read {getattr(source, 'name', 'the table')}. {error}"))
        with st.expander("Read it another way"):
            _file_controls(source, reading, reading, [], is_text=True)
        _wait_for_a_decision()
    if opened or source.key != space.source.key or len(table) != len(current_table()):
        if lost := space.work_on_rows():
            st.warning(
                f"The current table has {listed(lost)}, which a new table cannot keep. You can save them on Explain."
            )
            st.button("Drop them and go on", on_click=space.forget_rows, type="primary")
            _wait_for_a_decision()
        space.forget_rows()
    if opened:
        space.open(*opened)
        st.switch_page(page_named("Explain"))
    space.adopt(source, reading, list(table.frame.columns))


def _wait_for_a_decision() -> NoReturn:
    st.button("Back to the current table", on_click=workspace().withdraw)
    st.stop()


def reading_controls(table: Table) -> None:
    source, given = workspace().source, workspace().recipe.reading
    if table.format in ("Text", "Workbook"):
        _file_controls(source, given, table.reading, table.sheets, table.format == "Text")
    else:
        st.markdown(f"{table.format} data states its own columns and types.")
    if table.reading.decimal or table.reading.day_first:
        st.caption("Dates and numbers follow one convention in each column. Double-click a convention to change it.")
    for part in ("day_first", "decimal"):
        _conventions_table(table, source, given, part)
    if given != Reading():
        st.button("Undo my corrections", on_click=workspace().offer, args=(source,))


def _file_controls(source: Source, given: Reading, used: Reading, sheets: list[str], is_text: bool) -> None:
    def field(widget: Any, name: str, label: str, **options: Any) -> None:
        def store(value: Any) -> None:
            start = Reading() if name == "sheet" else replace(given, decimal={}, day_first={})
            workspace().offer(source, replace(start, **{name: value}))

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
        workspace().offer(source, replace(given, **{part: getattr(given, part) | {list(used)[row]: value}}))

    if rows := [(name, titles[value], *table.example(name)) for name, value in list(used.items())[:MOST_LISTED]]:
        config = {"Convention": st.column_config.SelectboxColumn(options=list(titles.values()), required=True)}
        frame = pd.DataFrame(rows, columns=["Column", "Convention", "Typed", "Read as"])
        editable_table(frame, part, ["Convention"], store, column_config=config)
