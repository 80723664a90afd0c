"""Say what one row is, and offer the other choice."""

import streamlit as st

from covey.analysis.pipeline.steps import per_column, repetition_of
from covey.analysis.work.regrouping import use_per
from covey.data.steps.summary import noun_of
from covey.wording import plural
from pages.widgets.actions import act, current_work, once_button
from pages.widgets.text import safe


def back_to_rows_button() -> None:
    work = current_work()
    if per_column(work.source, work.recipe):
        about = "Cluster the file's own rows. Your work on the summary waits until you return to it."
        once_button(
            "Cluster the rows instead",
            work.source.key,
            lambda: act(use_per, ""),
            type="tertiary",
            icon=":material/table_rows:",
            help=about,
        )


def offer_summary() -> None:
    """Where the file looks like a log or a panel, and its rows are being clustered."""
    work = current_work()
    found = repetition_of(work.source, work.recipe.reading)
    if not found or per_column(work.source, work.recipe):
        return
    noun, is_settled = noun_of(found.per), work.recipe.per is not None
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if not is_settled:
            st.info(
                safe(f"Each {noun} has several rows, which may end in different clusters. Group the {plural(noun)}?")
            )
        button = "tertiary" if is_settled else "primary"
        once_button(safe(f"One row per {noun}"), work.source.key, lambda: act(use_per, found.per), type=button)
