"""Compare: which run is better?"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from covey.analysis.comparisons import (
    agreement_between,
    best_run,
    describe,
    largest_overlaps,
    score_table,
    scores_by_links,
)
from covey.analysis.numbering import cluster_name, matched_numbers, renumbered
from covey.analysis.recipe import Recipe
from covey.analysis.run import Prepared, Result, run
from covey.analysis.scores import LOWER_IS_BETTER
from covey.analysis.verdict import FINDINGS, verdict_of
from covey.methods.registry import METHODS
from covey.plots.heatmap import formatted, heatmap
from covey.plots.methods import links_figure
from covey.plots.scatter import scatter_figure
from covey.wording import counted, figure
from pages.widgets.chart import chart
from pages.widgets.controls import choice, lazy_tabs, named, plain_table
from pages.widgets.current import current_result
from pages.widgets.jobs import wait_for
from pages.widgets.scatter import choose_projection
from pages.widgets.store import workspace
from pages.widgets.text import safe
from pages.widgets.workspace import MOST_PINS


def page() -> None:
    space, shown = workspace(), current_result()
    source, prepared = space.source, shown.result.prepared
    recipes = space.pins if space.recipe in space.pins else [*space.pins, space.recipe]

    def judged(recipe: Recipe) -> Result:
        verdict_of(result := run(source, recipe))
        return result

    found = wait_for("pins", (source.key, recipes.copy()), lambda: list(map(judged, recipes)))
    results = dict(zip("ABCDEFGHIJ", found, strict=False))
    scores = wait_for("pin scores", [each.key for each in results.values()], lambda: score_table(results))
    labels = {
        name: renumbered(each.labels, matched_numbers(each.labels, shown.labels)) for name, each in results.items()
    }
    with st.sidebar:
        st.caption("Pin runs on the Cluster page, or add a method here with its default settings.")
        titles = {name: method.title for name, method in METHODS.items()}
        add = partial(_add, shown.result)
        st.selectbox(
            "Add a method",
            index=None,
            placeholder="Choose one",
            key="add method",
            on_change=add,
            disabled=len(space.pins) >= MOST_PINS,
            **named(titles),
        )
    st.header(best_run(results, scores))
    with st.container(horizontal=True):
        projection = choose_projection(prepared)
    projection = projection.thinned(3000)
    for start in range(0, len(results), 3):
        for column, name in zip(
            st.columns(max(2, min(3, len(results)))), list(results)[start : start + 3], strict=False
        ):
            with column:
                _card(name, results[name])
                small = scatter_figure(projection, prepared.X, labels[name], height=290)
                chart(small.update_layout(showlegend=False, margin_r=8), f"run-{name}")
    tabs = {"Scores": partial(_scores, scores)}
    if len(results) > 1:
        tabs |= {"Agreement": partial(_agreement, labels), "Cross-table": partial(_cross_table, labels)}
    lazy_tabs(
        "compare tab",
        tabs | ({"With more links": partial(_by_links, prepared)} if prepared.reference is not None else {}),
    )


def _add(current: Result) -> None:
    if method := st.session_state["add method"]:
        settings = {} if METHODS[method].finds_k else {"n_clusters": max(2, current.k)}
        workspace().pin(workspace().recipe)
        workspace().pin(replace(workspace().recipe, method=method, settings=settings))
    st.session_state["add method"] = None


def _card(name: str, result: Result) -> None:
    space = workspace()
    recipe: Recipe = result.recipe
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{name}: {counted(result.k, 'cluster')}**", width="stretch")
        is_current = recipe == space.recipe
        st.button(
            "In use" if is_current else "Use",
            key=f"use-{name}",
            on_click=space.restore,
            args=(recipe,),
            disabled=is_current,
        )
        is_pinned = recipe in space.pins
        st.button(
            "Unpin" if is_pinned else "Pin",
            key=f"pin-{name}",
            on_click=space.unpin if is_pinned else space.pin,
            args=(recipe,),
        )
    st.caption(safe(f"{describe(recipe)}: {FINDINGS[verdict_of(result).finding]}."))


def _scores(scores: pd.DataFrame) -> None:
    def marked(row: pd.Series) -> pd.Series:
        best = row.min() if row.name in LOWER_IS_BETTER else row.max()
        return row.map(
            lambda value: figure(value) + " ★" * bool(np.isclose(value, best) and not np.allclose(row, best))
        )

    plain_table(scores.apply(marked, axis=1).reset_index(names="Score"))
    st.caption(
        "A star marks the best. "
        "Scores that need no reference favour round clusters, and compare fairly only under one preparation."
    )


def _agreement(labels: dict[str, np.ndarray]) -> None:
    values = agreement_between(list(labels.values()))
    st.markdown(
        "The adjusted Rand index between runs: 1 is the same grouping, and 0 is chance. Noise counts as a group."
    )
    chart(heatmap(values, list(labels), list(labels), formatted(values)), "agreement")


def _cross_table(labels: dict[str, np.ndarray]) -> None:
    with st.container(horizontal=True):
        first, second = (
            choice(st.selectbox, side, side, list(labels)[place], options=list(labels), width=140)
            for place, side in enumerate(("Run down", "Run across"))
        )
    counts, numbers = largest_overlaps(labels[first], labels[second])
    names = [list(map(cluster_name, side)) for side in numbers]
    chart(
        heatmap(counts / counts.sum(axis=1, keepdims=True).clip(1), names[0], names[1], formatted(counts, "{:,.0f}")),
        "cross-table",
    )


def _by_links(prepared: Prepared) -> None:
    st.markdown(
        "Each method that takes links, given random pairs answered from the reference labels. The mean of three draws."
    )
    scores = wait_for("tab", ("by links", prepared.key), lambda: scores_by_links(prepared))
    for place, (column, title) in enumerate(zip(st.columns(2), ("NMI", "Matched accuracy"), strict=True)):
        with column:
            chart(links_figure(scores, place, title), f"links-{place}")
