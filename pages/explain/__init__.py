"""Explain: what are these groups, and what do I hand over?"""

from functools import partial

import numpy as np
import streamlit as st

from covey.analysis.explanation import Explanation, explain, stability_of
from covey.analysis.profiles import profile_rows
from covey.analysis.rows import row_cells
from covey.plots.profiles import distribution_caption, distribution_figure, silhouette_figure, traits_heatmap
from pages.explain import hand_over, periods
from pages.explain.cards import cards
from pages.server.workspace import Shown
from pages.widgets.chart import chart
from pages.widgets.controls import choice, lazy_tabs, plain_table
from pages.widgets.current import current_result
from pages.widgets.headline import headline
from pages.widgets.jobs import in_background, wait_for


def page() -> None:
    shown = current_result()
    result = shown.result
    explanation = wait_for("explanation", result.key, lambda: explain(result))
    with in_background("stability", result.key, lambda: stability_of(result)) as stability:
        with st.sidebar:
            hand_over.downloads(shown)
        headline(shown, lambda: None)
        tabs = {
            "Clusters": partial(cards, shown, explanation, stability),
            "Column by column": partial(_heatmap, shown, explanation),
            "One column": partial(_distribution, shown, explanation),
            "Borderline rows": partial(_borderline, shown, explanation),
            "Label a new file": partial(periods.new_file, shown),
        }
        if result.prepared.units.span > 1:
            tabs["Who moved"] = partial(periods.since_a_day, shown)
        lazy_tabs("explain tab", tabs)


def _heatmap(shown: Shown, explanation: Explanation) -> None:
    st.caption("Medians, unless marked as means, and shares. Blue is above the other rows, and orange below.")
    chart(traits_heatmap(explanation.profiles.traits, shown.numbers, shown.names()), "traits")


def _distribution(shown: Shown, explanation: Explanation) -> None:
    aspects, names = explanation.profiles.aspects, shown.names()
    if not aspects:
        st.caption("No column has values that recur enough to draw.")
        return
    column = choice(st.selectbox, "Column", "described", next(iter(aspects)), options=list(aspects), width=420)
    labels = shown.colour_labels[profile_rows(shown.result.labels)]
    name_of = shown.by_colour(lambda number: f"{number}: {names[number]}")
    chart(distribution_figure(aspects[column], labels, name_of), "distribution")
    st.caption(distribution_caption(aspects[column], labels))


def _borderline(shown: Shown, explanation: Explanation) -> None:
    if not len(rows := explanation.borderline()):
        st.caption("With one cluster, no row is on a border.")
        return
    names = shown.names()
    st.caption("Near 1, a row is deep in its cluster. Below 0, it is nearer to another. Of 5,000 rows at most.")
    chart(
        silhouette_figure(explanation.silhouettes, shown.colour_labels, shown.by_colour(names.__getitem__)),
        "silhouettes",
    )
    cells = row_cells(shown.result.prepared, rows, 60)
    cells.insert(1, "(cluster)", [names[number] for number in shown.labels[rows]], allow_duplicates=True)
    cells.insert(2, "(silhouette)", np.round(explanation.silhouettes[rows], 2), allow_duplicates=True)
    plain_table(cells)
