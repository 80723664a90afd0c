"""The current table and result, as every page gets them."""

import io
from collections.abc import Callable
from pathlib import PurePath
from typing import IO

import streamlit as st

from covey.analysis.run import Prepared, Result, prepare, run
from covey.analysis.verdict import verdict_of
from covey.export.labels import write_labels
from pages.widgets.jobs import wait_for
from pages.widgets.workspace import Shown, workspace


def current_prepared() -> Prepared:
    source, recipe = workspace().source, workspace().recipe
    return wait_for("prepare", (source.key, recipe), lambda: prepare(source, recipe))


def current_result() -> Shown:
    source, recipe = workspace().source, workspace().recipe

    def work() -> Result:
        verdict_of(result := run(source, recipe))
        return result

    return workspace().show(wait_for("result", (source.key, recipe), work, workspace().return_to_shown))


def deferred(write: Callable[[IO[bytes]], object]) -> Callable[[], io.BytesIO]:
    """A download that is made only when its button is pressed."""

    def make() -> io.BytesIO:
        write(file := io.BytesIO())
        return file

    return make


def download_labels(shown: Shown) -> None:
    table = shown.result.prepared.table
    st.download_button(
        "Download labels",
        deferred(lambda file: write_labels(table, shown.labels, file)),
        f"{PurePath(table.name.removesuffix('.gz')).stem}_clusters.csv",
        "text/csv",
        help="Every row of your table, in order and as typed, with a cluster column",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )
