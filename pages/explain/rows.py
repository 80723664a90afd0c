"""Single rows: find one, and see which are least sure of their cluster."""

import numpy as np
import streamlit as st

from covey.analysis.cache import cache
from covey.analysis.describing.explanation import Explanation
from covey.analysis.describing.rows import row_cells, rows_matching
from covey.analysis.describing.stability import steadiness_by_confidence
from covey.figures.profiles import silhouette_figure
from covey.methods.confidence import ConfidenceModel, confidence_model
from covey.wording import counted
from pages.server.workspace import Shown
from pages.widgets.chart import chart
from pages.widgets.controls import choice, plain_table
from pages.widgets.jobs import wait_for

_MOST_FOUND = 50


def find(shown: Shown) -> None:
    prepared = shown.result.prepared
    text = choice(
        st.text_input,
        "Find a row",
        "sought",
        "",
        placeholder="Part of an ID or a name, or a row's number",
        width=420,
        icon=":material/search:",
    )
    if not text.strip():
        return
    found = wait_for(
        "tab", ("search", prepared.key, text), lambda: rows_matching(prepared.whole, prepared.column_with("id"), text)
    )
    clustered = found[np.isin(found, prepared.rows)]
    aside = f" Among the rows set aside: {len(found) - len(clustered):,}." if len(clustered) < len(found) else ""
    sampled = (
        " Only the sample of this large file is searched." if len(prepared.whole) < prepared.whole.whole_rows else ""
    )
    st.caption(f"Found {counted(len(found), 'row')}.{aside}{sampled}")
    if len(clustered):
        _rows_table(shown, np.searchsorted(prepared.rows, clustered[:_MOST_FOUND]))


def borderline(shown: Shown, explanation: Explanation, is_checked: bool) -> None:
    """`is_checked` says whether the runs on random subsets have ended."""
    rows = explanation.borderline()
    if not len(rows):
        st.caption("With one cluster, no row is on a border.")
        return
    names, (left, right) = shown.names(), st.container(key="chart-row").columns([3, 2])
    with left:
        st.caption("Near 1, a row is deep in its cluster. Below 0, it is nearer to another. Of 5,000 rows at most.")
        chart(
            silhouette_figure(explanation.silhouettes, shown.colour_labels, shown.by_colour(names.__getitem__)),
            "silhouettes",
        )
    if is_checked:
        key = ("steadiness", shown.result.key)
        steadiness = wait_for("tab", key, lambda: cache.get(key, lambda: steadiness_by_confidence(shown.result)))
        percent = st.column_config.NumberColumn(format="percent", step=0.01)
        with right:
            st.caption(
                "What a row's confidence is worth: how often it kept its cluster, in ten runs on random subsets."
            )
            plain_table(
                steadiness.round(2).reset_index(names="Confidence"), column_config=dict.fromkeys(steadiness, percent)
            )
    _rows_table(shown, rows)


def _rows_table(shown: Shown, rows: np.ndarray) -> None:
    X, names = shown.result.prepared.X, shown.names() | {-1: ""}
    key = ("confidence", shown.result.key, shown.numbers.tobytes())
    model: ConfidenceModel = cache.get(key, lambda: confidence_model(X, shown.labels))
    confidence, second = model.of(X[rows], shown.labels[rows])
    cells = row_cells(shown.result.prepared, rows, 60)
    added = {
        "(cluster)": [names[number] or "Noise" for number in shown.labels[rows].tolist()],
        "(confidence)": confidence.round(2),
        "(second best)": [names[number] for number in second.tolist()],
    }
    for place, (title, values) in enumerate(added.items(), start=1):
        cells.insert(place, title, values, allow_duplicates=True)
    plain_table(cells)
