"""What surrounds every page."""

import time
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.navigation.page import StreamlitPage
from streamlit.runtime import Runtime

from covey.errors import CoveyError
from covey.export.html import STYLE
from pages.server.routes import compiling
from pages.server.store import workspace
from pages.widgets.actions import catch_up, tell
from pages.widgets.aside import bring_back_button
from pages.widgets.downloads import forget_download
from pages.widgets.jobs import reserve_progress
from pages.widgets.share import copy_link, open_link
from pages.widgets.text import safe
from pages.widgets.undo import undo_buttons

_HERE = Path(__file__).parent
_LOGO, _STYLE = (_HERE / "logo.svg").read_text("utf-8"), (_HERE / "style.css").read_text("utf-8") + STYLE


def run_page(pages: list[StreamlitPage]) -> None:
    st.set_page_config(page_title="Covey", page_icon=_LOGO, layout="wide")
    st.logo(_LOGO, size="large")
    st.html(f"<style>{_STYLE}</style>")
    st.session_state.pages = {page.title: page for page in pages}
    page = st.navigation(pages, position="top")
    reserve_progress()
    if compiling.is_set() and page is pages[0] and not st.session_state.get("was_told"):
        st.session_state.was_told = True
        st.toast(
            "First launch: Covey is compiling its engine, so the first clusters take a few seconds more.",
            duration="long",
        )
    try:
        space = workspace()
    except CoveyError as error:  # the file that the server was started on is gone
        st.error(safe(error))
        return
    space.last_acted = time.monotonic()
    if space.failed_export:
        tell(f"The download failed. {space.failed_export}")
        space.failed_export = ""
    if st.session_state.get("last_page") != page.title:
        st.session_state.last_page = page.title
        forget_download()
    with st.container(key="bar", horizontal=True, vertical_alignment="center", width="content", wrap=False):
        catch_up()
        undo_buttons()
        copy_link(page.title == "Learn")
    _script(Runtime.instance())(key="page-script", data={"file": st.session_state.get("ready_file")})
    try:
        open_link()
        if space.incoming and page is not pages[0] and page.title != "Learn":
            st.switch_page(pages[0])
        page.run()
    except CoveyError as error:
        st.error(safe(error))
        bring_back_button(None)
    except MemoryError:
        st.error("This machine ran out of memory. Use fewer rows or columns.")


@cache
def _script(runtime: Runtime) -> Any:
    """Components are registered with a runtime, and tests start many."""
    return st.components.v2.component("page", js=(_HERE / "page.js").read_text("utf-8"))


def page_named(title: str) -> StreamlitPage:
    return st.session_state.pages[title]
