"""How many: which k can I defend?"""

from functools import partial

import streamlit as st

from covey.analysis.criteria import CRITERIA, Curve
from covey.analysis.how_many import Evidence, KVerdict, choices_by_block, difference_from_auto, gather, judge
from covey.analysis.run import Prepared
from covey.plots.how_many import criteria_heatmap, curve_figure, splits_figure
from covey.plots.rspce import k_heatmap
from pages.widgets.chart import chart
from pages.widgets.controls import choice, lazy_tabs
from pages.widgets.current import current_prepared
from pages.widgets.frame import page_named
from pages.widgets.jobs import in_background, wait_for
from pages.widgets.store import workspace

_WIDEST = 60
_MORE_TO_COME = "*The slower criteria are still to come.*"


def page() -> None:
    prepared, seed = current_prepared(), workspace().recipe.seed
    with st.sidebar:
        most = choice(
            st.slider, "Try up to", "most k", 15, min_value=3, max_value=_WIDEST, help="The largest k to consider."
        )
        st.caption(
            "k-means runs once for each number of clusters, on at most 10,000 rows. Every criterion scores those fits."
        )
    key = prepared.key, most, seed
    evidence, exists = wait_for(
        "criteria", key, lambda: (gather(prepared, most, seed, slow=False), prepared.structure.exists)
    )
    with in_background("slow criteria", key, lambda: gather(prepared, most, seed)) as whole:
        evidence = whole or evidence
        verdict = judge(evidence, exists, most)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header(verdict.headline)
            _actions(verdict, most, evidence.estimates.get("auto", 1))
        st.markdown(f"{verdict.detail} {difference_from_auto(evidence, verdict) if whole else _MORE_TO_COME}")
        if evidence.sweep.ks.size:
            chart(criteria_heatmap(evidence, most), "criteria")
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(
                    "A dot is a criterion's choice, and a stronger blue is better. Cluster with another k:",
                    width="content",
                )
                if k := st.pills("Use k", evidence.sweep.ks.tolist(), label_visibility="collapsed"):
                    _use(k)
        tabs = {"Curves": partial(_curves, evidence), "How clusters split": partial(_splits, evidence)}
        lazy_tabs("how many tab", tabs | {"In random blocks": partial(_blocks, prepared, most, verdict.k)})


def _actions(verdict: KVerdict, most: int, auto_k: int) -> None:
    if auto_k not in (1, verdict.k) and st.button(f"Use Auto's {auto_k}"):
        workspace().edit(method="auto", settings={})
        st.switch_page(page_named("Cluster"))
    if verdict.kind == "edge" and most < _WIDEST:
        wider = min(_WIDEST, max(2 * most, verdict.k + 5))
        st.button(f"Try up to {wider}", on_click=workspace().choices.update, args=({"most k": wider},), type="primary")
    second = verdict.runner_up if verdict.kind != "clear" and verdict.runner_up != auto_k else None
    if second and st.button(f"Use {second} clusters"):
        _use(second)
    is_answer = verdict.kind not in ("none", "edge")
    if st.button(
        f"{'Use' if is_answer else 'Slice into'} {verdict.k} clusters", type="primary" if is_answer else "secondary"
    ):
        _use(verdict.k)


def _use(k: int) -> None:
    workspace().use_method("kmeans", n_clusters=k, init="stepwise")
    st.switch_page(page_named("Cluster"))


def _curves(evidence: Evidence) -> None:
    names = list(evidence.curves)
    if not choice(st.toggle, "Show every criterion", "all curves", False):
        names = names[:3]
    for start in range(0, len(names), 3):
        for column, name in zip(st.columns(3), names[start : start + 3], strict=False):
            with column:
                if isinstance(curve := evidence.curves[name], Curve):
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
    seed = workspace().recipe.seed
    st.markdown("The k that each criterion chooses in ten random samples. Blue is above the verdict, and orange below.")
    chart(
        k_heatmap(
            wait_for("tab", ("blocks", prepared.key, most, seed), lambda: choices_by_block(prepared, most, seed)), k
        ),
        "blocks",
    )
