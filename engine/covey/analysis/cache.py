"""One store of results for the whole process, bounded in bytes."""

import sys
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Event, Lock
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from covey.progress import checkpoint


class Cache:
    """The least recently used go first. Work that is asked for twice at once is done once."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._entries: OrderedDict[Hashable, tuple[Any, dict[int, int]]] = OrderedDict()
        self._holders: dict[int, int] = {}  # entries share arrays, which are counted once
        self._used: dict[Hashable, float] = {}
        self._pending: dict[Hashable, Event] = {}
        self._lock = Lock()
        self.bytes = 0

    def get[Value](self, key: Hashable, make: Callable[[], Value]) -> Value:
        while True:
            with self._lock:
                if key in self._entries:
                    self._entries.move_to_end(key)
                    self._used[key] = time.monotonic()
                    return self._entries[key][0]
                finished = self._pending.get(key)
                if finished is None:
                    self._pending[key] = finished = Event()
                    break
            while not finished.wait(0.05):
                checkpoint()
        try:
            value = make()
            self._store(key, value)
            return value
        finally:
            with self._lock:
                del self._pending[key]
            finished.set()

    def _store(self, key: Hashable, value: Any) -> None:
        parts = sizes_of(value)
        with self._lock:
            self._entries[key], self._used[key] = (value, parts), time.monotonic()
            self._count(parts, 1)
            while self.bytes > self._most_bytes and len(self._entries) > 1:
                self._drop_oldest()

    def drop_unused(self, seconds: float) -> None:
        with self._lock:
            while self._entries and time.monotonic() - self._used[next(iter(self._entries))] >= seconds:
                self._drop_oldest()

    def _drop_oldest(self) -> None:
        key, (_, parts) = self._entries.popitem(last=False)
        del self._used[key]
        self._count(parts, -1)

    def _count(self, parts: dict[int, int], change: int) -> None:
        for part, size in parts.items():
            before = self._holders.pop(part, 0)
            if after := before + change:
                self._holders[part] = after
            if not (before and after):
                self.bytes += change * size


def sizes_of(value: Any) -> dict[int, int]:
    """The bytes of every object that `value` holds, by its identity."""
    sizes: dict[int, int] = {}
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if id(part) in sizes:
            continue
        if isinstance(part, np.ndarray | pa.Table | pd.Series):
            sizes[id(part)] = part.nbytes
        elif isinstance(part, pd.DataFrame):
            sizes[id(part)] = sum(column.nbytes for _, column in part.items())
        else:
            sizes[id(part)] = sys.getsizeof(part)
            if isinstance(part, list | tuple):
                waiting.extend(part)
            elif isinstance(part, dict):
                waiting.extend(part.values())
            elif hasattr(part, "to_plotly_json"):
                waiting.append(part._data)
            elif type(part).__module__.startswith("covey."):
                waiting.extend(getattr(part, "__dict__", {}).values())
    return sizes


cache = Cache(4_000_000_000)
