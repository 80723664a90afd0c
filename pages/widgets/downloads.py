"""Download buttons.

A press goes to the server like any other, so it arrives after whatever was typed before it. The file is made from the
work as it then stands, and page.js has the browser fetch it.
"""

import io
from collections.abc import Callable
from pathlib import PurePath
from typing import IO, Any

import streamlit as st

from covey.errors import CoveyError
from covey.scale.whole import Output, write_answer
from pages.server.streamed import export_url
from pages.server.workspace import Export, Shown
from pages.widgets.actions import current_work, is_up_to_date, once_button
from pages.widgets.jobs import wait_for
from pages.widgets.text import safe


def download(
    label: str, name: str, ending: str, write: Callable[[IO[bytes]], object], streams: bool = False, **options: Any
) -> None:
    """The file is called after the file `name`. One that `streams` is sent as it is written, and never held."""
    work = current_work()
    wish = (ending, work.source.key, work.recipe)

    def ask() -> None:
        if is_up_to_date():  # an older tab gets no file of work that it never showed
            st.session_state.wanted_file = wish

    def make() -> bytes:
        file = io.BytesIO()
        write(file)
        return file.getvalue()

    once_button(label, ending, ask, icon=":material/download:", **options)
    wanted = st.session_state.get("wanted_file")
    if wanted is None or wanted[0] != ending:
        return
    if wanted != wish:
        forget_download()
        return
    export = Export(PurePath(name.removesuffix(".gz")).stem + ending, write, 0)
    if not streams:
        try:
            data = wait_for("download", (ending, work), make, forget_download)
        except CoveyError as error:
            forget_download()
            st.error(safe(error))
            return
        export = Export(export.name, lambda file: file.write(data), len(data))
    forget_download()
    st.session_state.ready_file = export_url(export)
    st.rerun()


def forget_download() -> None:
    st.session_state.pop("wanted_file", None)


def download_labels(
    shown: Shown, format: str = "csv", with_names: bool = False, with_confidence: bool = False, **options: Any
) -> None:
    """Of every row, also where the table is only a sample of its file."""
    source, table = shown.work.source, shown.result.prepared.file

    def write(file: IO[bytes]) -> None:
        names = shown.names() if with_names or shown.own_names else None
        write_answer(shown, source.stream(table.reading), Output(file, format, names), with_confidence)

    streams = source.is_streamed
    about = f"Labels all {table.whole_rows:,} rows." if streams else None
    download(
        "Download labels", table.name, f"_clusters.{format}", write, streams, type="primary", help=about, **options
    )
