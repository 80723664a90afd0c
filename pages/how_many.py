"""How many: which k can I defend?"""

from functools import partial

import streamlit as st

from covey.analysis.how_many.criteria import CRITERIA, ScoreCurve
from covey.analysis.how_many.evidence import Evidence, Standing, choices_by_block, gather, standing_of
from covey.analysis.judging.verdict import Verdict, verdict_of
from covey.analysis.pipeline.run import Prepared, Result, recommended, run
from covey.analysis.work.work import Work
from covey.figures.how_many import criteria_heatmap, curve_figure, splits_figure
from covey.figures.rspce import k_heatmap
from pages.server.store import workspace
from pages.widgets.actions import act, current_work
from pages.widgets.chart import chart
from pages.widgets.controls import choice, lazy_tabs
from pages.widgets.current import current_prepared
from pages.widgets.frame import page_named
from pages.widgets.jobs import in_background, wait_for
from pages.widgets.text import safe

_WIDEST = 60
_MORE_TO_COME = "*The slower criteria are still to come.*"


def page() -> None:
    if st.session_state.pop("has_chosen_k", False):
        st.switch_page(page_named("Cluster"))
    prepared, seed = current_prepared(), current_work().recipe.seed
    with st.sidebar:
        most = choice(
            st.slider, "Try up to", "most k", 15, min_value=3, max_value=_WIDEST, help="The largest k to consider."
        )
        st.caption(
            "k-means runs once for each number of clusters, on at most 10,000 rows. Every criterion scores those fits."
        )
    key = prepared.key, most, seed
    source, recipe = current_work().source, recommended(current_work().recipe)

    def first_evidence() -> tuple[Result, Verdict, Evidence]:
        result = run(source, recipe)
        return result, verdict_of(result), gather(prepared, most, seed, slow=False)

    result, verdict, evidence = wait_for("criteria", (key, recipe), first_evidence)
    with in_background("slow criteria", key, lambda: gather(prepared, most, seed)) as whole:
        evidence = whole or evidence
        if whole:
            evidence = evidence._replace(estimates=whole.estimates | {recipe.method: result.k})  # with the links
        standing = standing_of(result, evidence, most)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header(safe(verdict.headline))
            _actions(result.k, standing, most)
        st.markdown(safe(verdict.detail))
        st.markdown(safe(" ".join(standing.sentences)) + ("" if whole else f" {_MORE_TO_COME}"))
        if evidence.sweep.ks.size:
            chart(criteria_heatmap(evidence, most), "criteria")
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(
                    "A dot is a criterion's choice, and a stronger blue is better. Cluster with another k:",
                    width="content",
                )
                st.pills(
                    "Use k",
                    evidence.sweep.ks.tolist(),
                    key="use k",
                    on_change=lambda: _use(st.session_state["use k"], result.k),
                    label_visibility="collapsed",
                )
        tabs = {"Curves": partial(_curves, evidence), "How clusters split": partial(_splits, evidence)}
        lazy_tabs("how many tab", tabs | {"In random blocks": partial(_blocks, prepared, most, result.k)})


def _actions(k: int, standing: Standing, most: int) -> None:
    if standing.is_at_the_edge and most < _WIDEST:
        wider = min(_WIDEST, max(2 * most, k + 5))
        st.button(f"Try up to {wider}", on_click=workspace().choices.update, args=({"most k": wider},))
    other = standing.runner_up
    if other:
        st.button(f"Slice into {other} groups" if k < 2 else f"Try {other} by k-means", on_click=_use, args=(other, k))
    if k > 1:
        st.button(f"Use these {k} clusters", type="primary", on_click=_use, args=(k, k))


def _use(k: int, recommended_k: int) -> None:
    """The recommended result itself, or else the fit that the criteria scored."""
    if k == recommended_k:
        st.session_state.has_chosen_k = act(Work.use_recommended)
    else:
        st.session_state.has_chosen_k = act(Work.use_method, "kmeans", n_clusters=k, init="stepwise")


def _curves(evidence: Evidence) -> None:
    names = list(evidence.curves)
    if not choice(st.toggle, "Show every criterion", "all curves", False):
        names = names[:3]
    for start in range(0, len(names), 3):
        for column, name in zip(st.columns(3), names[start : start + 3], strict=False):
            with column:
                curve = evidence.curves[name]
                if isinstance(curve, ScoreCurve):
                    st.markdown(f"**{name}: {curve.choice}** :gray[{CRITERIA[name].reading}]")
                    chart(curve_figure(curve.ks, curve.values, curve.choice), f"curve-{name}")
                else:
                    st.markdown(f"**{name}** :gray[{curve}]")


def _splits(evidence: Evidence) -> None:
    st.markdown(
        "Each dot is a cluster. Real clusters split cleanly in two. Where lines start to cross, k has gone too far."
    )
    chart(splits_figure(evidence.sweep), "splits")


def _blocks(prepared: Prepared, most: int, k: int) -> None:
    seed = current_work().recipe.seed
    st.markdown("The k that each criterion chooses in ten random samples. Blue is above the verdict, and orange below.")
    chart(
        k_heatmap(
            wait_for("tab", ("blocks", prepared.key, most, seed), lambda: choices_by_block(prepared, most, seed)), k
        ),
        "blocks",
    )
