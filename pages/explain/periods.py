"""Another period: label a new file, and show who moved between the clusters."""

from datetime import date
from typing import IO

import numpy as np
import pandas as pd
import streamlit as st

from covey.analysis.assigning.assignment import Assignment, assign
from covey.analysis.assigning.labeller import labeller_of
from covey.analysis.assigning.moves import Moves, moves_between, moves_since
from covey.analysis.cache import cache
from covey.data.sources.catalogue import File
from covey.data.steps.keep import day_of
from covey.export.delimited import write_frame
from covey.figures.moves import moves_heatmap
from covey.scale.whole import Output, write_units
from covey.wording import counted, share
from pages.server.store import workspace
from pages.server.workspace import Shown
from pages.widgets.chart import chart
from pages.widgets.controls import choice, plain_table, uploader
from pages.widgets.downloads import download
from pages.widgets.jobs import wait_for
from pages.widgets.text import safe


def new_file(shown: Shown) -> None:
    space, prepared = workspace(), shown.result.prepared
    if prepared.units.summary:
        st.markdown("Upload a later log. It is summed up in the same way, with recency counted from its own last day.")
    else:
        st.markdown("Give new rows these clusters. The file needs the same feature columns, in any order.")
    uploader("Upload the new file", lambda name, data: setattr(space, "new_file", File(name, data)), width=420)
    new = space.new_file
    if not new:
        return

    def work() -> tuple[Assignment, Moves | None]:
        labeller = labeller_of(shown)
        assignment = assign(labeller, new, labeller.read(new))
        now, then = (prepared.units, shown.all_labels()), (assignment.units, assignment.found.labels)
        return assignment, moves_between(labeller.id_column, now, then)

    key = ("assigned", shown.result.key, shown.numbers.tobytes(), new.key)
    (units, found, notes), moves = wait_for("tab", key, lambda: cache.get(key, work))
    names, format, unusual = (
        shown.names(),
        space.choices.get("format", "csv"),
        np.count_nonzero(np.asarray(found.is_unusual)),
    )
    st.success(
        safe(f"Labelled {counted(len(units.table), units.table.noun)} of {new.name}. Unlike any cluster: {unusual:,}.")
    )
    if notes:
        st.warning("  \n".join(map(safe, notes[:8])))
    before, after = (
        pd.Series(each).value_counts(normalize=True).rename(names) for each in (shown.all_labels(), found.labels)
    )
    shares = pd.DataFrame({"Now": before.groupby(level=0).sum(), "In the new file": after.groupby(level=0).sum()})
    plain_table(shares.fillna(0).map(share).reset_index(names="Cluster"), width=640)

    def write(file: IO[bytes]) -> None:
        write_units(units, found, None, Output(file, format, names))

    download("Download the labelled file", new.name, f"_labelled.{format}", write, type="primary")
    if moves:
        _show(moves, names, new.name)


def since_a_day(shown: Shown) -> None:
    """For a log with dates."""
    units = shown.result.prepared.units
    assert units.days
    first, last = units.days
    earliest, usual, latest = (date.fromisoformat(day_of(day)) for day in (first, last - min(91, units.span / 4), last))
    limits = {"min_value": earliest, "max_value": latest, "width": 260}
    day = choice(
        st.date_input, "Compare with the log as it stood on", f"day up to {latest} from {earliest}", usual, **limits
    )
    if not day:
        return
    job = ("moves", shown.result.key, shown.numbers.tobytes(), str(day))
    moves = wait_for("tab", job, lambda: cache.get(job, lambda: moves_since(shown, str(day))))
    if moves:
        _show(moves, shown.names(), units.table.name)


def _show(moves: Moves, names: dict[int, str], file_name: str) -> None:
    st.markdown(f"**{safe(moves.in_words())}**")
    chart(moves_heatmap(moves.counts(names)), "moves")
    download("Download who moved", file_name, "_moves.csv", lambda file: write_frame(moves.listing(names), file))
