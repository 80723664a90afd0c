"""Every visitor's workspace, kept on the server so that it outlives a refresh. The store is bounded."""

import os
import time
from collections import OrderedDict
from functools import lru_cache
from pathlib import Path
from secrets import token_urlsafe
from threading import Lock

import pyarrow as pa
import streamlit as st

from covey.analysis.cache import cache
from covey.data.files.paths import reading_path
from covey.data.sources.catalogue import Source, source_at
from pages.server.cookie import COOKIE, is_token
from pages.server.workspace import Workspace

_MOST_WORKSPACES = 500
_MOST_BYTES = 4_000_000_000
_SMALL_BYTES = 10_000_000
_BUSY_SECONDS = 2
_JOB_SECONDS = 60
_RESULT_SECONDS = 20 * 60
_IDLE_SECONDS = 12 * 3600

_workspaces: OrderedDict[str, Workspace] = OrderedDict()
_lock = Lock()
_reading = Lock()


def workspace() -> Workspace:
    """This visitor's. A browser that refuses cookies keeps it until it refreshes."""
    if "token" not in st.session_state:
        cookie = st.context.cookies.get(COOKIE)
        st.session_state.has_cookie = is_token(cookie)
        st.session_state.token = cookie if is_token(cookie) else token_urlsafe(32)
    token = st.session_state.token
    fresh = None if token in _workspaces else _fresh()  # it may read a file, which must hold up nobody else
    with _lock:
        if token not in _workspaces:
            _workspaces[token] = fresh or Workspace()
        space = _workspaces[token]
        _workspaces.move_to_end(token)
        space.has_cookie = st.session_state.has_cookie
        space.last_seen = time.monotonic()
        return space


def has_company(space: Workspace) -> bool:
    """Whether anyone else has just done something. Waiting does not count, since it may be for the same work."""
    with _lock:
        since = time.monotonic() - _BUSY_SECONDS
        return any(each.last_acted > since for each in _workspaces.values() if each is not space)


def release_memory() -> None:
    """Stop the jobs of visitors who have left. Later drop what can be worked out again, and at last the rest."""
    with _lock:
        held = sum(each.bytes_held() for each in _workspaces.values())
        for token, space in list(_workspaces.items()):
            idle, size = time.monotonic() - space.last_seen, space.bytes_held()
            space.jobs.drop_abandoned(_JOB_SECONDS)
            if idle > (_JOB_SECONDS if held > _MOST_BYTES else _RESULT_SECONDS):
                space.drop_results()
                held -= size - space.bytes_held()
                size = space.bytes_held()
            is_over = len(_workspaces) > _MOST_WORKSPACES or (held > _MOST_BYTES and size > _SMALL_BYTES)
            if idle > _IDLE_SECONDS or (is_over and idle > _JOB_SECONDS):
                held -= _workspaces.pop(token).bytes_held()
    cache.drop_unused(_RESULT_SECONDS)
    pa.default_memory_pool().release_unused()


def workspace_of(token: str | None) -> Workspace | None:
    return _workspaces.get(token or "")


def holder_of(ticket: str, cookie: str | None) -> Workspace | None:
    """The workspace with this export. Only that of a browser that refuses cookies answers to the ticket alone."""
    with _lock:
        for token, space in _workspaces.items():
            if ticket in space.exports and (token == cookie or not space.has_cookie):
                return space
    return None


def _fresh() -> Workspace:
    """Only whoever started the server names a path."""
    space = Workspace()
    path = os.environ.get("COVEY_FILE")
    if path:
        with _reading, reading_path(Path(path)):
            space.served = _served(Path(path), Path(path).stat().st_mtime_ns)
        space.offer(space.served)
    return space


@lru_cache(maxsize=1)
def _served(path: Path, modified: int) -> Source:
    """All visitors share one copy, which is read again only when the file has changed."""
    return source_at(path)
