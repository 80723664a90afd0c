"""The work that this browser tab shows, and the one way in which a page changes it."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any

import streamlit as st

from covey.analysis.work.history import History
from covey.analysis.work.work import Work
from covey.data.reading import Reading
from covey.data.sources.catalogue import Source
from covey.errors import CoveyError
from pages.server.store import workspace
from pages.widgets.text import safe


def catch_up() -> None:
    """Called before a page is drawn. The whole page then shows one value, and its clicks are made for that."""
    st.session_state.work = workspace().work
    for notice in st.session_state.pop("notices", []):
        st.toast(safe(notice), duration="long")


def current_work() -> Work:
    return st.session_state.work


def tell(notice: object) -> None:
    """It is shown as the page is next drawn."""
    st.session_state.setdefault("notices", []).append(str(notice))


def is_up_to_date() -> bool:
    """If another tab has changed the work since this one showed it, the user is told."""
    return step(lambda history: history)


def offer(source: Source, reading: Reading | None = None) -> None:
    """The Data page reads it, and only then makes it the table."""
    if is_up_to_date():
        workspace().offer(source, reading)


def step(move: Callable[[History], History]) -> bool:
    """Whether it was taken. It is dropped if another tab has changed the work since this one showed it."""
    work = workspace().step(current_work(), move)
    if work is None:
        tell("Your work has changed in another tab, so that did nothing. This tab is now up to date.")
        return False
    st.session_state.work = work
    return True


def attempt(action: Callable[..., Work], *arguments: Any, **options: Any) -> bool:
    """Apply `action(work, ...)`. A refusal raises CoveyError."""
    return step(lambda history: history.then(action(history.work, *arguments, **options)))


def act(action: Callable[..., Work], *arguments: Any, **options: Any) -> bool:
    """Apply `action(work, ...)`, or tell the user why not."""
    try:
        return attempt(action, *arguments, **options)
    except CoveyError as error:
        tell(error)
        return False


def once_button(label: str, made_for: object, on_click: Callable[[], object], **options: Any) -> None:
    """A button whose meaning changes once it is pressed, so that a second click would do something unseen.

    A click that arrives after `made_for` has changed finds no button, and page.js drops the rest of a double click.
    """
    key = sha256(repr((label, made_for)).encode()).hexdigest()[:16]
    st.button(label, key=f"once-{key}", on_click=_without_result, args=(on_click,), **options)


def _without_result(call: Callable[[], object]) -> None:
    call()


def act_button(label: str, action: Callable[..., Work], *arguments: Any, **options: Any) -> None:
    st.button(label, on_click=_without_result, args=(lambda: act(action, *arguments),), **options)
