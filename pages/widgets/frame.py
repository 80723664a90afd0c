"""What surrounds every page."""

import time
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from covey.errors import CoveyError
from pages.widgets.jobs import reserve_progress
from pages.widgets.server import compiling
from pages.widgets.share import copy_link, open_link
from pages.widgets.store import workspace
from pages.widgets.text import safe

_HERE = Path(__file__).parent
_LOGO, _STYLE = (_HERE / "logo.svg").read_text(), (_HERE / "style.css").read_text()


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
        workspace().last_acted = time.monotonic()
        open_link()
        copy_link(page.title == "Learn")
        if workspace().incoming and page is not pages[0] and page.title != "Learn":
            st.switch_page(pages[0])
        page.run()
    except CoveyError as error:
        st.error(safe(error))
    except MemoryError:
        st.error("This machine ran out of memory. Use fewer rows or columns.")


def page_named(title: str) -> StreamlitPage:
    return st.session_state.pages[title]
