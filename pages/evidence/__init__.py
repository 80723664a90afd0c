"""Each method's own evidence, as tabs of the Cluster page."""

import streamlit as st

from covey.analysis.pipeline.run import Result
from covey.analysis.views.projection import Projection
from pages.evidence import auto, density, others, rspce
from pages.evidence.others import Tabs
from pages.server.workspace import Shown

_EVIDENCE: dict[str, Tabs] = {
    "auto": {"Levels": auto.levels},
    "rspce": rspce.TABS,
    "ssmd": density.TABS,
    "aadbscan": density.TABS,
    "kappa": others.KAPPA,
    "covering": others.COVERING,
    "hierarchical": others.HIERARCHY,
}


def evidence_of(result: Result) -> Tabs:
    """A method's charts would describe its own single cluster, so they give way while k-means stands in."""
    return _EVIDENCE.get(result.recipe.method, {}) if result.refittable is result.fitted else {"Why k-means": _stand_in}


def _stand_in(shown: Shown, projection: Projection) -> None:
    method = shown.result.fitted
    st.markdown(
        f"{method.title} sees one cluster in this table. {method.support_sentence()} The chart and the downloads show "
        f"a split by k-means in its place. Change any of its settings to see {method.title}'s own answer and evidence."
    )
