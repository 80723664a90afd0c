"""The current table and result, as every page gets them."""

import io
from pathlib import PurePath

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

    return workspace().show(wait_for("result", (source.key, recipe), work))


def download_labels(shown: Shown) -> None:
    table = shown.result.prepared.table

    def write() -> io.BytesIO:
        write_labels(table, shown.labels, file := io.BytesIO())
        return file

    st.download_button(
        "Download labels",
        write,
        f"{PurePath(table.name.removesuffix('.gz')).stem}_clusters.csv",
        "text/csv",
        help="Every row of your table, in order and as typed, with a cluster column",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )
