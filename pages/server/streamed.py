"""Send an export to the browser while it is being written, so that its size does not matter."""

import io
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from queue import Empty, Full, Queue
from secrets import token_urlsafe
from threading import Thread
from typing import IO, Any
from urllib.parse import quote
from weakref import finalize

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse

from covey.errors import CoveyError
from covey.progress import Cancelled, Watch, checkpoint, watching
from pages.server.cookie import COOKIE
from pages.server.fair_share import FairShare
from pages.server.paths import EXPORT_PATH
from pages.server.store import holder_of, workspace
from pages.server.workspace import Export

_KEPT_TICKETS = 2
_CHUNK_BYTES = 1 << 20


def export_url(export: Export) -> str:
    """It holds a random ticket, which is good only with this visitor's cookie."""
    space, ticket = workspace(), token_urlsafe()
    space.exports = dict([*space.exports.items(), (ticket, export)][-_KEPT_TICKETS:])
    return EXPORT_PATH + ticket


class _Pipe(io.RawIOBase):
    """Holds a few chunks, so the writer waits for the browser. It ends with None, or with what went wrong."""

    def __init__(self) -> None:
        self.watch, self._chunks = Watch(), Queue[bytes | Exception | None](4)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        chunk = bytes(memoryview(data)[:_CHUNK_BYTES])  # the buffer in front sends the rest again
        self._put(chunk)
        return len(chunk)

    def fill(self, write: Callable[[IO[bytes]], object], fair_share: FairShare) -> None:
        self.watch.give_way = fair_share.give_way
        with suppress(Cancelled), watching(self.watch):
            try:
                file = io.BufferedWriter(self, _CHUNK_BYTES)
                write(file)
                file.flush()
                self._put(None)
            except Exception as error:
                self._put(error)
            finally:
                fair_share.finish()

    async def take(self) -> bytes | None:
        while True:
            with suppress(Empty):
                chunk = await run_in_threadpool(self._chunks.get, timeout=0.5)
                if isinstance(chunk, Exception):
                    raise chunk
                return chunk

    def _put(self, chunk: bytes | Exception | None) -> None:
        while not self.watch.cancelled:
            with suppress(Full):
                return self._chunks.put(chunk, timeout=0.5)
        return checkpoint()


async def send_export(request: Request) -> Response:
    """A failure midway breaks the connection, so the browser keeps no partial file."""
    ticket = request.path_params["ticket"]
    space = holder_of(ticket, request.cookies.get(COOKIE))
    export = space.exports.get(ticket) if space else None
    if not space or not export:
        return PlainTextResponse("This download has expired. Refresh Covey, and press its button again.", 404)
    pipe = _Pipe()
    Thread(target=pipe.fill, args=(export.write, FairShare(space)), daemon=True).start()
    try:
        first = await pipe.take()
    except CoveyError as error:
        space.failed_export = str(error)
        return PlainTextResponse(str(error), 409)

    async def chunks(chunk: bytes | None) -> AsyncIterator[bytes]:
        try:
            while chunk is not None:
                yield chunk
                chunk = await pipe.take()
        finally:
            pipe.watch.cancelled = True

    headers = {
        "content-disposition": f"attachment; filename*=utf-8''{quote(export.name)}",
        "content-encoding": "identity",
    }
    body = chunks(first)
    finalize(body, setattr, pipe.watch, "cancelled", True)  # the browser may leave before it starts
    return StreamingResponse(body, headers=headers, media_type="application/octet-stream")
