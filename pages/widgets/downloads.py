"""Download buttons."""

import io
from collections.abc import Callable
from pathlib import PurePath
from typing import IO, Any

import streamlit as st

from covey.analysis.cache import cache
from covey.data.large import Large
from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.labels import write_labels
from covey.scale.whole import write_whole
from pages.widgets.jobs import wait_for
from pages.widgets.store import workspace
from pages.widgets.streamed import export_url
from pages.widgets.text import safe
from pages.widgets.workspace import Shown

_ICON = ":material/download:"


def download(
    label: str, name: str, ending: str, write: Callable[[IO[bytes]], object], slow_key: object = None, **options: Any
) -> None:
    """A download that is made only when its button is pressed. It is called after the file `name`.

    With `slow_key`, which stands for its content, a first press makes it with progress, and a second saves it.
    """

    def make() -> bytes:
        write(file := io.BytesIO())
        return file.getvalue()

    data: bytes | Callable[[], bytes] = make
    if slow_key:
        space, key = workspace(), ("download", ending, slow_key)

        def forget() -> None:
            space.choices.pop("download", None)
            space.jobs.pop("download", None)

        if space.choices.get("download") != key:
            st.button(label, icon=_ICON, on_click=space.choices.update, args=({"download": key},), **options)
            return
        try:
            data = wait_for("download", key, lambda: cache.get(key, make), forget)
        except CoveyError as error:
            forget()
            st.error(safe(error))
            return
        label = "Ready: save the file"
    st.download_button(
        label,
        lambda: data() if callable(data) else data,
        _named_after(name, ending),
        on_click="ignore",
        icon=_ICON,
        key=f"save {ending}",
        **options,
    )


def if_slow(table: Table, format: str, *key: object) -> object:
    """The key, if writing the table in this format would take over a second or so."""
    return repr(key) if table.frame.size > (150_000 if format == "xlsx" else 10_000_000) else None


def download_labels(shown: Shown, format: str = "csv", with_names: bool = False, **options: Any) -> None:
    """Of every row, also where the table is only a sample of its file."""
    source, table, ending = workspace().source, shown.result.prepared.whole, f"_clusters.{format}"

    def write(file: IO[bytes]) -> None:
        names = shown.names() if with_names or any(shown.own_names.values()) else None
        if isinstance(source, Large):
            write_whole(shown, source.stream(table.reading), file, format, names)
        else:
            write_labels(table, shown.all_labels(), file, format, names)

    if isinstance(source, Large):
        url, about = export_url(_named_after(table.name, ending), write), f"Labels all {table.whole_rows:,} rows."
        st.link_button("Download labels", url, icon=_ICON, type="primary", help=about, **options)
    else:
        slow_key = if_slow(table, format, shown.result.key, shown.numbers.tolist(), shown.own_names, with_names)
        download("Download labels", table.name, ending, write, slow_key, type="primary", **options)


def _named_after(name: str, ending: str) -> str:
    return PurePath(name.removesuffix(".gz")).stem + ending
