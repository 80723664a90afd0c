"""What the dashboard adds to Streamlit's server."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from threading import Thread

from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from covey.analysis.warm_up import is_first_launch, warm_up
from pages.widgets.cookie import WorkspaceCookie
from pages.widgets.store import release_memory
from pages.widgets.streamed import EXPORT_PATH, send_export

_SWEEP_SECONDS = 15
PLOTLY_PATH = "/covey/plotly.min.js"
_IS_FIRST_LAUNCH = is_first_launch()

_compiler = Thread(target=warm_up, daemon=True)


def is_compiling() -> bool:
    return _IS_FIRST_LAUNCH and _compiler.is_alive()


async def _plotly(request: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"cache-control": "max-age=86400"})


def _sweep() -> None:
    while True:
        time.sleep(_SWEEP_SECONDS)
        release_memory()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    _compiler.start()
    Thread(target=_sweep, daemon=True).start()
    yield


ROUTES = [Route(PLOTLY_PATH, _plotly), Route(EXPORT_PATH + "{ticket}", send_export)]
MIDDLEWARE = [Middleware(WorkspaceCookie)]
