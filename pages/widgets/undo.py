"""Undo and Redo, in the bar above every page."""

from collections.abc import Callable

import streamlit as st

from covey.analysis.work.history import History, change_in_words
from pages.server.store import workspace
from pages.widgets.actions import step


def undo_buttons() -> None:
    history = workspace().history
    undone = change_in_words(history.past[-1], history.work) if history.past else ""
    redone = change_in_words(history.work, history.future[0]) if history.future else ""
    for label, move, change in (("Undo", History.undo, undone), ("Redo", History.redo, redone)):
        st.button(
            label,
            key=label.lower(),
            icon=f":material/{label.lower()}:",
            type="tertiary",
            help=f"{label} {change}" if change else f"There is nothing to {label.lower()}",
            disabled=not change,
            on_click=_take,
            args=(move,),
        )


def _take(move: Callable[[History], History]) -> None:
    if step(move):
        workspace().withdraw()


def return_to_shown() -> bool:
    """Undo as far as the work whose result was last on the screen. False if the history does not hold that."""
    shown, earlier = workspace().shown, workspace().history
    if shown is None:
        return False
    while earlier.past and not shown.has_the_result_of(earlier.work):
        earlier = earlier.undo()
    return shown.has_the_result_of(earlier.work) and step(lambda _: earlier)
