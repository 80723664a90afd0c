"""The exports."""

from collections.abc import Callable
from functools import partial
from typing import IO

import streamlit as st

from covey.analysis.cache import cache
from covey.export.delimited import count_guarded, guard_notes
from covey.export.project import SUFFIX, write_project
from covey.export.report import write_report
from covey.export.script import script_of
from covey.export.sql import case_of
from covey.export.workbook import MOST_ROWS
from covey.scale.whole import Output, write_summary
from covey.wording import plural
from pages.server.workspace import Shown
from pages.widgets.controls import choice, named
from pages.widgets.downloads import download, download_labels
from pages.widgets.jobs import wait_for
from pages.widgets.text import safe

_FORMATS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}


def downloads(shown: Shown) -> None:
    source, table = shown.work.source, shown.result.prepared.file
    st.subheader("Hand over")
    formats = {name: title for name, title in _FORMATS.items() if name != "xlsx" or table.whole_rows <= MOST_ROWS}
    format = choice(
        st.segmented_control, "Format of the labels", "format", "csv", required=True, width="stretch", **named(formats)
    )
    about = "Adds how sure each label is, from 0 to 1, and the row's second-best cluster."
    with_confidence = choice(st.checkbox, "With confidence", "with confidence", False, help=about)
    files: list[tuple[str, str, Callable[[IO[bytes]], object], str]] = [
        ("Download report", "_report.html", partial(write_report, shown), "One page that opens offline and prints."),
        (
            "Save project",
            SUFFIX,
            partial(write_project, shown.work, shown),
            "Holds your table. Upload it to carry on, or to label next month's file.",
        ),
        (
            "Download SQL",
            "_clusters.sql",
            lambda file: file.write(case_of(shown, shown.names()).text().encode()),
            "Rules as one CASE, with how often it agrees.",
        ),
        (
            "Download script",
            "_clusters.py",
            lambda file: file.write(script_of(source, shown).encode()),
            "Python that gives the same labels.",
        ),
    ]
    with st.container(gap="xsmall"):
        download_labels(shown, format, with_names=True, with_confidence=with_confidence, width="stretch")
        st.caption(" ".join(["Every row as typed, with its cluster and name.", *_guard_notes(shown, format)]))
    if shown.result.prepared.units.summary:
        whole = shown.result.prepared.whole
        summary = partial(_write_summary, shown, format, with_confidence)
        about = safe(f"One row for each {whole.noun}, with its cluster and name.")
        files.insert(0, (safe(f"Download {plural(whole.noun)}"), f"_summary.{format}", summary, about))
    for label, ending, write, about in files[:-1] if source.is_streamed else files:  # a script reads it whole
        with st.container(gap="xxsmall"):
            download(label, table.name, ending, write, width="stretch")
            st.caption(about)


def _write_summary(shown: Shown, format: str, with_confidence: bool, file: IO[bytes]) -> None:
    write_summary(shown, Output(file, format, shown.names()), with_confidence)


def _guard_notes(shown: Shown, format: str) -> list[str]:
    prepared = shown.result.prepared
    if format != "csv" or len(prepared.file) < prepared.file.whole_rows:
        return []
    key = ("guarded", prepared.key)
    return guard_notes(wait_for("guarded", key, lambda: cache.get(key, lambda: count_guarded(prepared.file.cells))))
