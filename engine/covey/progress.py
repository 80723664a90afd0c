"""Progress and cancellation. Long work calls `report` or `checkpoint`; whoever started it holds the `Watch`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class Cancelled(Exception):
    """The work was stopped through its watch."""


@dataclass
class Watch:
    text: str = "Starting"
    fraction: float = 0.0
    cancelled: bool = False
    give_way: Callable[[], object] | None = None  # called at every checkpoint, and may pause the work


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watching(watch: Watch) -> Iterator[None]:
    token = _watch.set(watch)
    try:
        yield
    finally:
        _watch.reset(token)


def checkpoint() -> None:
    watch = _watch.get()
    if watch is None:
        return
    if watch.give_way:
        watch.give_way()
    if watch.cancelled:
        raise Cancelled


def report(text: str, fraction: float = 0.0) -> None:
    """Say which step is running, and how far along it is."""
    checkpoint()
    watch = _watch.get()
    if watch is not None:
        watch.text, watch.fraction = text, fraction
