"""RSPCE's evidence."""

from collections.abc import Callable
from typing import cast

import pandas as pd
import streamlit as st

from covey.analysis.judging import rspce_evidence as evidence
from covey.analysis.views.projection import Projection, axes_of, project
from covey.figures.rspce import balls_figure, cdf_figure, k_by_blocks_figure, k_heatmap
from covey.methods.rspce.estimator import RSPCE
from covey.wording import counted, figure
from pages.server.workspace import Shown
from pages.widgets.chart import chart
from pages.widgets.controls import choice, plain_table
from pages.widgets.jobs import wait_for


def _model(shown: Shown) -> RSPCE:
    return cast(RSPCE, shown.result.fitted)


def _balls(shown: Shown, projection: Projection) -> None:
    model = _model(shown)
    groups = model.ensemble_.groups
    st.markdown(
        f"The blocks found {counted(len(groups), 'ball')}, which merge into {counted(model.n_clusters_, 'cluster')}. "
        f"Dropped for too little support: {(groups < 0).sum() or 'none'}. Balls that coincide are a good sign."
    )
    chart(
        balls_figure(model, project(shown.result.prepared) if projection.map else projection, shown.numbering),
        "balls-chart",
    )


def _votes(shown: Shown, projection: Projection) -> None:
    model = _model(shown)
    st.markdown("**The number of clusters in each block.** Blue is above the ensemble's answer, and orange below.")
    chart(k_heatmap({"Clusters": model.block_k_}, model.n_clusters_), "k-heatmap")
    st.markdown("**The answer from fewer blocks**, chosen at random. Where the band closes, more blocks add little.")
    found = wait_for("tab", ("k by blocks", shown.result.key), lambda: evidence.k_by_blocks(model))
    chart(k_by_blocks_figure(found), "k-by-blocks")


def _centres(shown: Shown, projection: Projection) -> None:
    model, prepared = _model(shown), shown.result.prepared

    def work() -> tuple[evidence.Reference, list[evidence.EnsembleCheck]]:
        reference = evidence.reference_for(model, prepared.X, prepared.reference)
        return reference, evidence.check_ensembles(model, reference)

    reference, checks = wait_for("tab", ("ensembles", shown.result.key), work)
    comparisons = [check.distances for check in checks if check.distances]
    can_test = min(len(reference.centres), model.n_clusters_) >= evidence.FEWEST_CENTRES
    st.markdown(f"**Are the centres spaced like the reference's?** The reference is {reference.source}.")
    if comparisons:
        chart(
            cdf_figure(reference.distances(), "Reference", comparisons, "Distance between two centres"), "centre-cdfs"
        )
    rows = [
        {"Blocks": check.blocks, "Clusters": check.k}
        | (_tests(check.distances) if can_test and check.distances else {})
        | {"APN": figure(check.apn), "ADM": figure(check.adm)}
        for check in checks
    ]
    plain_table(pd.DataFrame(rows))
    tests = (
        "KS compares the two curves, and Z their means. A p-value above 0.05 shows no difference. "
        "It is approximate, since the distances are not independent."
        if can_test
        else f"With fewer than {evidence.FEWEST_CENTRES} centres there are too few distances for the KS and Z tests."
    )
    st.caption(
        f"{tests} APN is the share of rows outside their matching cluster, and ADM the mean distance between "
        "matching centres. For both, 0 is best."
    )


def _blocks(shown: Shown, projection: Projection) -> None:
    model, prepared = _model(shown), shown.result.prepared
    columns, nearest = axes_of(prepared), "Distance to the nearest centre"
    st.markdown("**Does each block look like the whole table?** The curves should lie on top of each other.")
    name = choice(st.selectbox, "Compare", "block check", nearest, options=[nearest, *columns][:1000], width=320)
    key = ("blocks", shown.result.key, name)
    whole, comparisons = wait_for("tab", key, lambda: evidence.check_blocks(model, prepared.X, columns.get(name)))
    chart(cdf_figure(whole, "Whole table", comparisons, name), "block-cdfs")
    plain_table(pd.DataFrame([{"Block": each.name} | _tests(each) for each in comparisons]))
    st.caption("By chance alone, up to one block in twenty has a p-value below 0.05.")


def _tests(comparison: evidence.Comparison) -> dict[str, str]:
    values = {
        "KS statistic": comparison.ks,
        "KS p-value": comparison.ks_p,
        "Z": comparison.z,
        "Z p-value": comparison.z_p,
    }
    return {name: f"{value:.3f}".replace("nan", "") for name, value in values.items()}


TABS: dict[str, Callable[[Shown, Projection], None]] = {
    "Balls of every block": _balls,
    "Blocks' votes": _votes,
    "Test the centres": _centres,
    "Test the blocks": _blocks,
}
