"""What the dashboard adds to Streamlit's server. It imports the engine late, while the browser is already loading."""

import gc
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path
from threading import Event, Lock, Thread
from urllib.parse import urlsplit

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from pages.server.cookie import WorkspaceCookie
from pages.server.origin import OwnOriginOnly
from pages.server.paths import BASE_PATH, EXPORT_PATH, PLOTLY_PATH

_SWEEP_SECONDS = 15

compiling = Event()  # set only on a first launch
_importing = Lock()  # two threads that import one package at once can each see half of it


def wait_for_imports() -> None:
    if not _importing.locked():
        return
    with st.spinner("Starting Covey…"):
        place = st.empty()
        page = urlsplit(st.context.url or "").path.removeprefix(BASE_PATH).strip("/")
        if page:  # a page with a chart: the idle browser can read plotly
            loader = (Path(__file__).parents[1] / "widgets" / "load.js").read_text("utf-8")
            place.html(f"<script>{loader}loadPlotly('{PLOTLY_PATH}')</script>", unsafe_allow_javascript=True)
        with _importing:
            place.empty()


def _look_after_the_server() -> None:
    gc.disable()  # imports make many objects and no garbage
    try:
        from covey.analysis.pipeline import warm_up
        from pages.server import store

        if warm_up.is_first_launch():
            compiling.set()
    finally:
        gc.freeze()
        gc.enable()
        _importing.release()
    Thread(target=_compile, args=[warm_up.warm_up], daemon=True).start()
    while True:
        time.sleep(_SWEEP_SECONDS)
        store.release_memory()


def _compile(warm_up: Callable[[], None]) -> None:
    try:
        warm_up()
    finally:
        compiling.clear()


async def _plotly(request: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"cache-control": "max-age=86400", "content-encoding": "identity"})


async def _export(request: Request) -> Response:
    from pages.server.streamed import send_export

    return await send_export(request)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    _importing.acquire()
    Thread(target=_look_after_the_server, daemon=True).start()
    yield


ROUTES = [Route(PLOTLY_PATH, _plotly), Route(EXPORT_PATH + "{ticket}", _export)]
MIDDLEWARE = [Middleware(OwnOriginOnly), Middleware(WorkspaceCookie)]
