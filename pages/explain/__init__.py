"""Explain: what are these groups, which of them matter, and what do I hand over?"""

from functools import partial

import streamlit as st

from covey.analysis.describing.explanation import Explanation, explain
from covey.analysis.describing.findings import findings_of
from covey.analysis.describing.stability import Stability, stability_of
from pages.explain import columns, hand_over, periods, rows
from pages.explain.cards import cards
from pages.explain.overview import overview_section
from pages.server.workspace import Shown
from pages.widgets.controls import lazy_tabs
from pages.widgets.current import current_result
from pages.widgets.headline import headline
from pages.widgets.jobs import in_background, wait_for


def page() -> None:
    shown = current_result()
    result = shown.result

    def describe() -> tuple[Explanation, list[str]]:
        return explain(result), findings_of(shown, shown.names())

    explanation, findings = wait_for("explanation", (result.key, shown.numbering, shown.own_names), describe)
    with in_background("stability", result.key, lambda: stability_of(result)) as stability:
        with st.sidebar:
            hand_over.downloads(shown)
        headline(shown, lambda: None)
        tabs = {
            "Clusters": partial(_clusters, shown, explanation, findings, stability),
            "Picture": partial(columns.pictures, shown),
            "Column by column": partial(columns.all_columns, shown, explanation),
            "One column": partial(columns.one_column, shown, explanation),
            "Compare two": partial(columns.two_clusters, shown),
            "Find a row": partial(rows.find, shown),
            "Borderline rows": partial(rows.borderline, shown, explanation, stability is not None),
            "Label a new file": partial(periods.new_file, shown),
        }
        if result.prepared.units.span > 1:
            tabs["Who moved"] = partial(periods.since_a_day, shown)
        lazy_tabs("explain tab", tabs)


def _clusters(shown: Shown, explanation: Explanation, findings: list[str], stability: Stability | None) -> None:
    with st.container():
        overview_section(shown, findings, stability)
    cards(shown, explanation, stability)
