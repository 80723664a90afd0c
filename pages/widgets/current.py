"""The current table and result, as every page gets them."""

import io
from collections.abc import Callable
from pathlib import PurePath
from typing import IO, Any

import streamlit as st

from covey.analysis.run import Prepared, Result, prepare, run
from covey.analysis.verdict import verdict_of
from covey.export.labels import write_labels
from pages.widgets.jobs import wait_for
from pages.widgets.store import workspace
from pages.widgets.workspace import Shown


def current_prepared() -> Prepared:
    source, recipe = workspace().source, workspace().recipe
    return wait_for("prepare", (source.key, recipe), lambda: prepare(source, recipe))


def current_result() -> Shown:
    source, recipe = workspace().source, workspace().recipe

    if (shown := workspace().shown) and shown.result.recipe == recipe:  # a change of source clears it
        return shown

    def work() -> Result:
        verdict_of(result := run(source, recipe))
        return result

    return workspace().show(wait_for("result", (source.key, recipe), work, workspace().return_to_shown))


def download(label: str, name: str, ending: str, write: Callable[[IO[bytes]], object], **options: Any) -> None:
    """A download that is made only when its button is pressed. It is called after the file `name`."""

    def make() -> io.BytesIO:
        write(file := io.BytesIO())
        return file

    stem = PurePath(name.removesuffix(".gz")).stem
    st.download_button(label, make, stem + ending, on_click="ignore", icon=":material/download:", **options)


def download_labels(shown: Shown) -> None:
    table = shown.result.prepared.whole

    def write(file: IO[bytes]) -> None:
        write_labels(table, shown.all_labels(), file, names=shown.names() if any(shown.own_names.values()) else None)

    download("Download labels", table.name, "_clusters.csv", write, type="primary")
