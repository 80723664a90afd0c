"""A heavy job takes turns while other visitors are at work, and runs flat out when they are not."""

import time
from threading import local

from pages.server.store import has_company
from pages.server.workspace import Workspace

_HEAVY_SECONDS = 1.0  # of processor time
_TURN_SECONDS = 0.02
_REST = 2  # times as long as the turn, for each heavy job
_LONGEST_REST = 2.0

_heavy: set[FairShare] = set()


class FairShare:
    def __init__(self, space: Workspace) -> None:
        self._space, self._used, self._thread = space, 0.0, local()

    def give_way(self) -> None:
        now = time.thread_time()
        turn = now - vars(self._thread).setdefault("start", now)
        if turn < _TURN_SECONDS:
            return
        self._thread.start, self._used = now, self._used + turn
        if self._used > _HEAVY_SECONDS:
            _heavy.add(self)
            if has_company(self._space):
                time.sleep(min(_LONGEST_REST, turn * _REST * len(_heavy)))

    def finish(self) -> None:
        _heavy.discard(self)
