"""Every visitor's workspace, kept on the server so that it outlives a refresh. The store is bounded."""

import os
import time
from collections import OrderedDict
from pathlib import Path
from secrets import token_urlsafe
from threading import Lock

import streamlit as st

from covey.data.sources import File
from covey.data.table import file_bytes
from pages.widgets.server import COOKIE, is_token
from pages.widgets.workspace import Workspace

_MOST_WORKSPACES = 500
_MOST_BYTES = 4_000_000_000
_IDLE_SECONDS = 12 * 3600

_workspaces: OrderedDict[str, Workspace] = OrderedDict()
_lock = Lock()


def workspace() -> Workspace:
    """This visitor's. A browser that refuses cookies keeps it until it refreshes."""
    if "token" not in st.session_state:
        cookie = st.context.cookies.get(COOKIE)
        st.session_state.token = cookie if is_token(cookie) else token_urlsafe(32)
    with _lock:
        if (token := st.session_state.token) not in _workspaces:
            _workspaces[token] = _fresh()
        _workspaces.move_to_end(token)
        space = _workspaces[token]
        space.last_seen = time.monotonic()
        return space


def release_old_workspaces() -> None:
    with _lock:
        held = sum(each.bytes_held() for each in _workspaces.values())
        for token, oldest in list(_workspaces.items())[:-1]:
            is_idle = time.monotonic() - oldest.last_seen > _IDLE_SECONDS
            if is_idle or len(_workspaces) > _MOST_WORKSPACES or (held > _MOST_BYTES and oldest.bytes_held() > 1e7):
                held -= _workspaces.pop(token).bytes_held()


def _fresh() -> Workspace:
    space = Workspace()
    if path := os.environ.get("COVEY_FILE"):
        space.offer(File(Path(path).name, file_bytes(Path(path))))
    return space
