"""Progress on a terminal."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from covey.progress import Watch, watching

_WIDTH = 24


@contextmanager
def showing_progress() -> Iterator[None]:
    watch, finished = Watch(), Event()

    def draw() -> None:
        while not finished.wait(0.3):
            bar = ("#" * round(watch.fraction * _WIDTH)).ljust(_WIDTH, ".")
            print(f"\r\033[K[{bar}] {watch.text}", end="", file=sys.stderr, flush=True)
        print("\r\033[K", end="", file=sys.stderr, flush=True)

    painter = Thread(target=draw, daemon=True)
    if sys.stderr.isatty():
        painter.start()
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a kill, too, clears the drafts away
    try:
        with watching(watch):
            yield
    finally:
        watch.cancelled = True  # after Ctrl-C, the other threads stop too
        finished.set()
        signal.signal(signal.SIGTERM, before)
        if painter.is_alive():
            painter.join()
