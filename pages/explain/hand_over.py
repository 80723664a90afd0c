"""The exports, and labelling a new file."""

from collections.abc import Callable
from functools import partial
from typing import IO, Any

import numpy as np
import pandas as pd
import streamlit as st

from covey.analysis.cache import cache
from covey.analysis.labeller import labeller_of
from covey.data.large import Large
from covey.data.sources import File
from covey.data.table import Table
from covey.export.delimited import count_guarded, guard_notes
from covey.export.labels import write_labels
from covey.export.project import SUFFIX, write_project
from covey.export.report import write_report
from covey.export.script import script_of
from covey.export.workbook import MOST_ROWS
from covey.wording import counted, share
from pages.server.store import workspace
from pages.server.workspace import Shown
from pages.widgets.controls import choice, named, plain_table, uploader
from pages.widgets.downloads import download, download_labels
from pages.widgets.jobs import wait_for
from pages.widgets.text import safe

_FORMATS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}


def downloads(shown: Shown) -> None:
    source, table = shown.work.source, shown.result.prepared.whole
    st.subheader("Hand over")
    formats = {name: title for name, title in _FORMATS.items() if name != "xlsx" or table.whole_rows <= MOST_ROWS}
    format = choice(
        st.segmented_control, "Format of the labels", "format", "csv", required=True, width="stretch", **named(formats)
    )
    files: list[tuple[str, str, Callable[[IO[bytes]], object], str]] = [
        ("Download report", "_report.html", partial(write_report, shown), "One page that opens offline and prints."),
        (
            "Save project",
            SUFFIX,
            partial(write_project, shown.work, shown),
            "Holds your table. Upload it to carry on, or to label next month's file.",
        ),
        (
            "Download script",
            "_clusters.py",
            lambda file: file.write(script_of(source, shown).encode()),
            "Python that gives the same labels.",
        ),
    ]
    with st.container(gap="xsmall"):
        download_labels(shown, format, with_names=True, width="stretch")
        st.caption(" ".join(["Every row as typed, with its cluster and name.", *_guard_notes(shown, format)]))
    for label, ending, write, about in files[:-1] if isinstance(source, Large) else files:  # a script reads it whole
        with st.container(gap="xsmall"):
            download(label, table.name, ending, write, width="stretch")
            st.caption(about)


def _guard_notes(shown: Shown, format: str) -> list[str]:
    prepared = shown.result.prepared
    if format != "csv" or len(prepared.whole) < prepared.whole.whole_rows:
        return []
    key = ("guarded", prepared.key)
    return guard_notes(wait_for("guarded", key, lambda: cache.get(key, lambda: count_guarded(prepared.whole.cells))))


def new_file(shown: Shown) -> None:
    space = workspace()
    st.markdown("Give new rows these clusters. The file needs the same feature columns, in any order.")
    uploader("Upload the new file", lambda name, data: setattr(space, "new_file", File(name, data)), width=420)
    if not (new := space.new_file):
        return

    def work() -> tuple[Table, np.ndarray, Any, list[str]]:
        table = (labeller := labeller_of(shown)).read(new)
        found, notes = labeller.assign(table)
        return table, found.labels, found.is_unusual, notes

    key = ("assigned", shown.result.key, shown.numbers.tobytes(), new.key)
    table, labels, is_unusual, notes = wait_for("tab", key, lambda: cache.get(key, work))
    names, format = shown.names(), space.choices.get("format", "csv")
    st.success(safe(f"Labelled {counted(len(table), 'row')} of {new.name}. Unlike any cluster: {is_unusual.sum():,}."))
    if notes:
        st.warning("  \n".join(map(safe, notes[:8])))
    before, after = (
        pd.Series(each).value_counts(normalize=True).rename(names) for each in (shown.all_labels(), labels)
    )
    shares = pd.DataFrame({"Now": before.groupby(level=0).sum(), "In the new file": after.groupby(level=0).sum()})
    plain_table(shares.fillna(0).map(share).reset_index(names="Cluster"), width=640)
    write = partial(write_labels, table, labels, format=format, names=names, is_unusual=is_unusual)
    download("Download the labelled file", new.name, f"_labelled.{format}", write, type="primary")
