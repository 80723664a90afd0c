"""Compare: which run is better?"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from string import ascii_uppercase

import numpy as np
import pandas as pd
import streamlit as st

from covey.analysis.judging.comparisons import (
    agreement_between,
    best_run,
    captions,
    largest_overlaps,
    score_table,
    scores_by_links,
)
from covey.analysis.judging.scores import LOWER_IS_BETTER
from covey.analysis.judging.verdict import FINDINGS, verdict_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import Prepared, Result
from covey.analysis.work.answer import Answer
from covey.analysis.work.numbering import cluster_name
from covey.analysis.work.outcome import numbering_after, result_for
from covey.analysis.work.way_back import restore
from covey.analysis.work.work import MOST_PINS, Work
from covey.errors import CoveyError
from covey.figures.heatmap import formatted, heatmap
from covey.figures.methods import links_figure
from covey.figures.scatter import scatter_figure
from covey.methods.registry import METHODS
from covey.wording import counted, figure
from pages.widgets.actions import act, current_work, once_button
from pages.widgets.chart import chart
from pages.widgets.controls import choice, lazy_tabs, named, plain_table
from pages.widgets.current import current_result
from pages.widgets.jobs import wait_for
from pages.widgets.scatter import choose_projection
from pages.widgets.text import safe


def page() -> None:
    shown = None
    with suppress(CoveyError):  # its card says what is wrong
        shown = current_result()
    work = current_work()
    listed = work.pins if work.recipe in work.pins else (*work.pins, work.recipe)
    recipes = dict(zip(ascii_uppercase, listed, strict=False))
    with st.sidebar:
        _add_control(shown)
    outcomes = wait_for("pins", work, lambda: {name: _outcome(work, each) for name, each in recipes.items()})
    results = {name: each for name, each in outcomes.items() if isinstance(each, Result)}
    answers = {name: _matched(each, shown) for name, each in results.items()}
    if results:
        scores = wait_for("pin scores", [each.key for each in results.values()], lambda: score_table(results))
        st.header(best_run(results, scores))
        drawn = shown.result if shown else next(iter(results.values()))
        prepared = drawn.prepared
        with st.container(horizontal=True):
            projection = choose_projection(drawn).thinned(3000)
    else:
        st.header("No run has a result to compare.")
    described, names = captions(recipes), list(recipes)
    for start in range(0, len(names), 3):
        for column, name in zip(st.columns(max(2, min(3, len(names)))), names[start : start + 3], strict=False):
            with column:
                _card(name, recipes[name], described[name], outcomes[name])
                if name in answers:
                    small = scatter_figure(projection, prepared.X, answers[name].colour_labels, height=290)
                    chart(small.update_layout(showlegend=False, margin_r=8), f"run-{name}")
    if results:
        _tabs(scores, {name: each.labels for name, each in answers.items()}, prepared)


def _outcome(work: Work, recipe: Recipe) -> Result | str:
    """The run's result, or why it has none that can be compared."""
    if recipe.aside != work.recipe.aside:
        return "It clusters other rows than the run in use, so the two cannot be compared."
    try:
        result = result_for(work, recipe)
        verdict_of(result)
    except CoveyError as error:
        return str(error)
    return result


def _matched(result: Result, shown: Answer | None) -> Answer:
    if shown and shown.result.key == result.key:
        return shown
    return Answer.numbered(result, numbering_after(result, shown))


def _tabs(scores: pd.DataFrame, labels: dict[str, np.ndarray], prepared: Prepared) -> None:
    tabs = {"Scores": partial(_scores, scores)}
    if len(labels) > 1:
        tabs |= {"Agreement": partial(_agreement, labels), "Cross-table": partial(_cross_table, labels)}
    if prepared.reference is not None:
        tabs["With more links"] = partial(_by_links, prepared)
    lazy_tabs("compare tab", tabs)


def _add_control(shown: Answer | None) -> None:
    def add() -> None:
        method = st.session_state["add method"]
        st.session_state["add method"] = None
        if method:
            settings = {} if METHODS[method].finds_k or not shown else {"n_clusters": max(2, shown.result.k)}
            act(lambda work: work.pin(work.recipe, replace(work.recipe, method=method, settings=settings)))

    st.caption("Pin runs on the Cluster page, or add a method here with its default settings.")
    titles = {name: method.title for name, method in METHODS.items()}
    st.selectbox("Add a method", index=None, placeholder="Choose one", key="add method", on_change=add, **named(titles))
    st.caption(f"Pinned: {len(current_work().pins)} of at most {MOST_PINS}.")


def _card(name: str, recipe: Recipe, caption: str, outcome: Result | str) -> None:
    work, made_for = current_work(), (name, recipe.key())
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        found = counted(outcome.k, "cluster") if isinstance(outcome, Result) else "not compared"
        st.markdown(f"**{name}: {found}**", width="stretch")
        is_current = recipe == work.recipe
        once_button("In use" if is_current else "Use", made_for, partial(act, restore, recipe), disabled=is_current)
        if recipe in work.pins:
            once_button("Unpin", made_for, partial(act, Work.unpin, recipe))
        else:
            once_button("Pin", made_for, partial(act, Work.pin_current))
    if isinstance(outcome, Result):
        st.caption(safe(f"{caption}: {FINDINGS[verdict_of(outcome).finding]}."))
    else:
        st.caption(safe(f"{caption}."))
        st.warning(safe(outcome))


def _scores(scores: pd.DataFrame) -> None:
    def marked(row: pd.Series) -> pd.Series:
        best = row.min() if row.name in LOWER_IS_BETTER else row.max()
        if np.allclose(row, best):
            return row.map(figure)
        return row.map(lambda value: f"{figure(value)} ★" if np.isclose(value, best) else figure(value))

    plain_table(scores.apply(marked, axis=1).reset_index(names="Score"))
    st.caption(
        "Where the runs differ, a star marks the best. "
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
