"""The clusters in the table's columns: pictures, what makes them, one column, and two clusters side by side."""

import numpy as np
import pandas as pd
import streamlit as st

from covey.analysis.cache import cache
from covey.analysis.describing.explanation import Explanation
from covey.analysis.describing.profiles import differences, makers_of, profile_rows
from covey.data.names import distinct_names
from covey.figures.portraits import portraits_of
from covey.figures.profiles import distribution_caption, distribution_figure, traits_heatmap
from pages.server.workspace import Shown
from pages.widgets.chart import chart
from pages.widgets.controls import choice, named, plain_table
from pages.widgets.jobs import wait_for
from pages.widgets.text import safe

_MOST_LISTED = 40


def pictures(shown: Shown) -> None:
    names = shown.names()
    key = ("portraits", shown.result.key, shown.numbering, tuple(names.items()))
    portraits = wait_for("tab", key, lambda: cache.get(key, lambda: portraits_of(shown, names.__getitem__)))
    for place, portrait in enumerate(portraits):
        st.caption(safe(portrait.caption))
        chart(portrait.figure, f"portrait-{place}")


def all_columns(shown: Shown, explanation: Explanation) -> None:
    if not shown.result.k:
        return
    makers = makers_of(shown.result.prepared, shown.result.labels)[:_MOST_LISTED]
    left, right = st.container(key="chart-row").columns([5, 2])
    with left:
        st.caption("Medians, unless marked as means, and shares. Blue is above the other rows, and orange below.")
        chart(traits_heatmap(explanation.profiles.traits, shown.numbers, shown.names()), "traits")
    with right:
        st.caption("What makes the clusters: the share of each feature's spread that lies between them.")
        table = pd.DataFrame({"Feature": makers.index, "Between": makers.to_numpy()})
        plain_table(table, column_config={"Between": _bar()}, row_height=28)


def one_column(shown: Shown, explanation: Explanation) -> None:
    aspects, names = explanation.profiles.aspects, shown.names()
    if not aspects or not shown.result.k:
        st.caption("No column has values that recur enough to draw.")
        return
    column = choice(st.selectbox, "Column", "described", next(iter(aspects)), options=list(aspects), width=420)
    labels = shown.colour_labels[profile_rows(shown.result.labels)]
    name_of = shown.by_colour(lambda number: f"{number}: {names[number]}")
    chart(distribution_figure(aspects[column], labels, name_of), "distribution")
    st.caption(distribution_caption(aspects[column], labels))


def two_clusters(shown: Shown) -> None:
    names, result = shown.names(), shown.result
    titles = {number: f"{number}: {names[number]}" for number in np.sort(shown.numbers).tolist()}
    if len(titles) < 2:
        st.caption("There is no other cluster to compare with.")
        return
    with st.container(horizontal=True):
        first = choice(st.selectbox, "Compare", "first compared", next(iter(titles)), width=380, **named(titles))
        others = {number: title for number, title in titles.items() if number != first}
        second = choice(st.selectbox, "With", "second compared", next(iter(others)), width=380, **named(others))
    key = ("differences", result.key, shown.numbers.tobytes(), first, second)
    found = wait_for(
        "tab", key, lambda: cache.get(key, lambda: differences(result.prepared, shown.labels, first, second))
    )
    columns = distinct_names(["Column", titles[first], titles[second], "How different"])
    plain_table(pd.DataFrame(found[:_MOST_LISTED], columns=columns), column_config={columns[3]: _bar()})
    st.caption("Medians, unless marked as means, and shares. At 100%, that column alone tells the two apart.")


def _bar() -> object:
    return st.column_config.ProgressColumn(format="percent", step=0.01, min_value=0, max_value=1)
