"""Copy a link to what is on the screen, and open one."""

from typing import NoReturn

import streamlit as st

from covey.analysis.recipe import Recipe
from covey.analysis.run import check_recipe
from covey.data.large import Large
from covey.data.sources import Drawn, File, Generated
from covey.errors import CoveyError
from covey.export.share import Analysis, from_text, to_text
from covey.lessons.base import Lesson
from covey.wording import listed
from pages.widgets.jobs import wait_for
from pages.widgets.store import workspace
from pages.widgets.text import safe

_NAME = "open"


def copy_link(is_lesson: bool) -> None:
    popover = st.popover("Copy link", icon=":material/share:", key="copy-link", on_change="rerun", type="tertiary")
    if not popover.open:
        return
    space = workspace()
    with popover:
        try:
            if is_lesson:
                text, holds = to_text(space.lesson), "this lesson, with its controls as they are"
            elif isinstance(space.source, File | Large):
                raise CoveyError("A link never carries an upload. To pass this on, save a project on the Explain page.")
            else:
                text, holds = to_text(Analysis(space.source, space.recipe)), "this page, data, method and links"
            st.markdown(f"It opens {holds}. Copy it with the button on its right.")
            st.code(f"{st.context.url}?{_NAME}={text}", language=None)
        except CoveyError as error:
            st.markdown(safe(error))


def continue_with(source: Generated, recipe: Recipe) -> NoReturn:
    """As if by a link, so that it asks the same questions first."""
    st.switch_page(st.session_state.pages["Cluster"], query_params={_NAME: to_text(Analysis(source, recipe))})


def open_link() -> None:
    """A link that cannot be opened changes nothing."""
    if (text := st.query_params.get(_NAME)) is None:
        return
    space = workspace()
    try:
        if isinstance(shared := from_text(text), Lesson):
            space.turn_to(type(shared))
            space.lesson = shared
        elif (shared.source.key, shared.recipe) != (space.source.key, space.recipe):
            _ask_first(shared, text)
            wait_for("link", text, lambda: check_recipe(shared.source, shared.recipe), st.query_params.clear)
            space.start_from(shared.source, shared.recipe)
    except CoveyError as error:
        st.header("This link cannot be opened.")
        st.error(safe(error))
        _wait_for_a_decision("Go on without it")
    st.query_params.clear()


def _ask_first(shared: Analysis, text: str) -> None:
    space = workspace()
    lost = ["your upload"] * isinstance(space.source, File | Large) + space.work_on_rows()
    if isinstance(shared.source, Drawn) and space.drawing.strokes and space.drawing != shared.source:
        lost.append("your drawing")
    if st.session_state.get("agreed") == text or not (lost or shared.is_large):
        return
    st.header("Open this link?")
    if lost:
        st.warning(f"It replaces the current table, so {listed(lost)} would be lost. You can save them on Explain.")
    if isinstance(source := shared.source, Generated) and shared.is_large:
        st.info(f"It generates {source.rows:,} rows of {source.columns} columns, which may take a while.")
    st.button("Open it", type="primary", on_click=st.session_state.update, args=({"agreed": text},))
    _wait_for_a_decision("Keep what I have")


def _wait_for_a_decision(label: str) -> NoReturn:
    st.button(label, on_click=st.query_params.clear)
    st.stop()
