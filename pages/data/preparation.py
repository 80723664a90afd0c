"""The choices that apply to all features."""

from typing import Any

import streamlit as st

from covey.analysis.work.work import Work
from covey.data.preparing.preparation import SCALES, Preparation
from pages.widgets.actions import act, act_button, current_work
from pages.widgets.controls import control, named

_LOGS = {"auto": "Automatic", True: "Always", False: "Never"}


def preparation_controls() -> None:
    with st.expander("Preparation"):
        about = (
            "Automatic leaves numbers that share a unit, such as x and y, as they are, and otherwise standardises "
            "each column so that none dominates. Robust uses quartiles in place of the standard deviation."
        )
        _field(st.selectbox, "Scaling", "scale", help=about, **named(SCALES))
        about = "Keeps a few huge values, as in spending, from crowding the rest. Automatic does so when it scales."
        _field(st.selectbox, "Logarithm of skewed columns", "log", help=about, **named(_LOGS))
    if current_work().recipe.preparation != Preparation():
        act_button("Reset my column choices", lambda work: work.edit(preparation=Preparation()))


def centring_control() -> None:
    about = (
        "Some people rate everything high, and others everything low. This takes each respondent's own mean from "
        "their ratings, so that the groups differ in what they prefer."
    )
    _field(st.toggle, "Centre each respondent's ratings", "centre_ratings", help=about)


def _field(widget: Any, label: str, name: str, **options: Any) -> None:
    value = getattr(current_work().recipe.preparation, name)
    control(widget, label, name, value, lambda new: act(Work.edit_preparation, **{name: new}), **options)
