"""What the dashboard adds to Streamlit's server."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from secrets import token_urlsafe
from threading import Thread

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from covey.analysis.warm_up import warm_up

COOKIE = "covey_workspace"
PLOTLY_PATH = "/covey/plotly.min.js"
compiler = Thread(target=warm_up, daemon=True)


def is_token(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch(r"[\w-]{43}", text) is not None


class _WorkspaceCookie:
    """Give each browser a random token with its first page. Scripts cannot read it, and no URL holds it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if message["status"] == 304 or headers.get("content-type", "").startswith("text/html"):
                    headers.append("set-cookie", f"{COOKIE}={token_urlsafe(32)}; Path=/; HttpOnly; SameSite=Lax")
            await send(message)

        is_new = scope["type"] == "http" and not is_token(HTTPConnection(scope).cookies.get(COOKIE))
        await self._app(scope, receive, send_with_cookie if is_new else send)


async def _plotly(request: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"cache-control": "max-age=86400"})


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    compiler.start()
    yield


ROUTES = [Route(PLOTLY_PATH, _plotly)]
MIDDLEWARE = [Middleware(_WorkspaceCookie)]
