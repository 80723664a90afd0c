"""Copy a link to what is on the screen, and open one."""

from typing import NoReturn

import streamlit as st

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import check_recipe
from covey.analysis.work.work import Work
from covey.data.sources.catalogue import Drawn, Generated
from covey.errors import CoveyError
from covey.export.share import Analysis, from_text, to_text
from covey.lessons.base import Lesson
from covey.wording import listed
from pages.server.store import workspace
from pages.widgets.actions import act, current_work
from pages.widgets.controls import stop_page
from pages.widgets.jobs import wait_for
from pages.widgets.text import safe

_NAME = "open"


def copy_link(is_lesson: bool) -> None:
    popover = st.popover("Copy link", icon=":material/share:", key="copy-link", on_change="rerun", type="tertiary")
    if not popover.open:
        return
    space, work = workspace(), current_work()
    with popover:
        try:
            if is_lesson:
                text, holds = to_text(space.lesson), "this lesson, with its controls as they are"
            else:
                text = to_text(Analysis(work.source, work.recipe, work.numbering))
                holds = "this page, data, method and links"
            st.markdown(f"It opens {holds}. Copy it with the button on its right.")
            st.code(f"{st.context.url}?{_NAME}={text}", language=None)
        except CoveyError as error:
            st.markdown(safe(error))


def continue_with(source: Generated, recipe: Recipe) -> NoReturn:
    """As if by a link, so that it asks the same questions first."""
    st.switch_page(st.session_state.pages["Cluster"], query_params={_NAME: to_text(Analysis(source, recipe))})


def open_link() -> None:
    """A link that cannot be opened changes nothing."""
    text = st.query_params.get(_NAME)
    if text is None:
        return
    space = workspace()
    try:
        shared = from_text(text)
        if isinstance(shared, Lesson):
            space.turn_to(type(shared))
            space.lesson = shared
        else:
            _open_analysis(shared, text)
    except CoveyError as error:
        st.header("This link cannot be opened.")
        st.error(safe(error))
        _wait_for_a_decision("Go on without it")
    st.query_params.clear()
    st.rerun()


def _open_analysis(shared: Analysis, text: str) -> None:
    work = current_work()
    if (shared.source.key, shared.recipe) != (work.source.key, work.recipe):
        _ask_first(shared, text)
        wait_for("link", text, lambda: check_recipe(shared.source, shared.recipe), st.query_params.clear)
        work = Work(shared.source, shared.recipe)
    if shared.numbering:
        work = work.number(shared.numbering)
    if act(lambda _: work):
        workspace().withdraw()


def _ask_first(shared: Analysis, text: str) -> None:
    space, work = workspace(), current_work()
    lost = work.on_rows()
    if work.source.is_upload:
        lost.insert(0, "your upload")
    if isinstance(shared.source, Drawn) and space.drawing.strokes and space.drawing != shared.source:
        lost.append("your drawing")
    if st.session_state.get("agreed") == text or not (lost or shared.is_large):
        return
    st.header("Open this link?")
    if lost:
        st.warning(f"It replaces the current table, so {listed(lost)} would be lost. Undo brings them back.")
    if shared.is_large:
        st.info(f"It generates a table of {shared.source.cells_to_generate():,} cells, which may take a while.")
    st.button("Open it", type="primary", on_click=st.session_state.update, args=({"agreed": text},))
    _wait_for_a_decision("Keep what I have")


def _wait_for_a_decision(label: str) -> NoReturn:
    st.button(label, on_click=st.query_params.clear)
    stop_page()
