"""The cookie by which a browser finds its workspace again."""

import re
from secrets import token_urlsafe

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.server.paths import BASE_PATH

COOKIE = "covey_workspace"
_ATTRIBUTES = f"Path={BASE_PATH or '/'}; HttpOnly; SameSite=Lax"  # the proxy's other sites never see it


def is_token(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch(r"[\w-]{43}", text) is not None


class WorkspaceCookie:
    """Give each browser a random token with its first page. Scripts cannot read it, and no URL holds it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if message["status"] == 304 or headers.get("content-type", "").startswith("text/html"):
                    headers.append("set-cookie", f"{COOKIE}={token_urlsafe(32)}; {_ATTRIBUTES}")
            await send(message)

        is_new = scope["type"] == "http" and not is_token(HTTPConnection(scope).cookies.get(COOKIE))
        await self._app(scope, receive, send_with_cookie if is_new else send)
