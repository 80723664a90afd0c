"""Set rows aside, and bring them back."""

import numpy as np
import streamlit as st

from covey.analysis.aside import keeping_the_rest, setting_aside
from covey.errors import CoveyError
from covey.wording import counted
from pages.widgets.store import workspace
from pages.widgets.text import safe
from pages.widgets.workspace import Shown


def set_aside(is_dropped: np.ndarray) -> None:
    """`is_dropped` marks rows of the current result."""
    space = workspace()
    if space.shown and len(is_dropped) == len(space.shown.labels):
        try:
            prepared = space.shown.result.prepared
            recipe = setting_aside(prepared.settled(space.recipe), len(prepared.whole), is_dropped)
            space.narrow(keeping_the_rest(recipe, space.shown.labels, is_dropped), space.shown.labels[~is_dropped])
        except CoveyError as error:
            st.toast(safe(error))


def bring_back_button(shown: Shown) -> None:
    prepared = shown.result.prepared
    if count := len(prepared.whole) - len(prepared.table):
        noun = "row" if len(prepared.whole) == prepared.whole.whole_rows else "sampled row"
        about = "Rows that are set aside stay in every export, with the cluster -2."
        st.button(
            f"{counted(count, noun)} set aside: go back",
            icon=":material/undo:",
            on_click=workspace().widen,
            help=about,
        )
