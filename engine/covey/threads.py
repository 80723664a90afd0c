"""The one thread pool. Kernels are serial and release the GIL; parallel work is a map over chunks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import copy_context
from functools import cached_property
from threading import Lock
from typing import Any

from numba import config
from threadpoolctl import ThreadpoolController

from covey.progress import checkpoint, report

type Spread = Callable[
    [Callable[[Any], Any], Sequence[Any], str], Iterable[Any]
]  # like `parallel_map`, maybe elsewhere

THREADS: int = config.NUMBA_NUM_THREADS
_MOST_SPANS = 64
_WORK_PER_SPAN = 2_000_000
_LONG_COLUMN = 5000  # rows
_pool = ThreadPoolExecutor(max(1, THREADS - 1), thread_name_prefix="covey")


class _SerialBlas:
    """While any map runs, BLAS keeps to one thread. Its own threads would spin on the cores that the map is using."""

    def __init__(self) -> None:
        self._lock, self._maps = Lock(), 0

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._maps:
                self._limit = self._libraries.limit(limits=1)
            self._maps += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._maps -= 1
            if not self._maps:
                self._limit.restore_original_limits()


_serial_blas = _SerialBlas()


def parallel_map[Item, Outcome](
    work: Callable[[Item], Outcome], items: Sequence[Item], step: str | None = None
) -> list[Outcome]:
    """`work` on each item, with the outcomes in order. Progress is reported under the name `step`.

    The caller works too, so nested maps cannot deadlock and a busy pool never stalls a small job.
    """
    waiting = deque(enumerate(items))
    done: dict[int, Outcome] = {}

    def drain() -> None:
        try:
            while True:
                try:
                    position, item = waiting.popleft()
                except IndexError:
                    return
                if step:
                    report(step, len(done) / len(items))
                else:
                    checkpoint()
                done[position] = work(item)
        finally:
            waiting.clear()  # after a failure, the other threads stop too

    helper_count = min(THREADS, len(items)) - 1
    with _serial_blas if helper_count > 0 else nullcontext():
        helpers = [_pool.submit(copy_context().run, drain) for _ in range(helper_count)]
        try:
            drain()
        finally:
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
    return [done[position] for position in range(len(items))]


def ahead[Item](items: Iterator[Item]) -> Iterator[Item]:
    """The next item is made while the caller uses this one. None of them may be None."""
    context = copy_context()
    with ThreadPoolExecutor(1) as maker:
        coming = maker.submit(context.run, lambda: next(items, None))
        while (item := coming.result()) is not None:
            coming = maker.submit(context.run, lambda: next(items, None))
            yield item


def spans(rows: int, work_per_row: int, most: int = _MOST_SPANS) -> list[slice]:
    """Cut rows into chunks worth a task each. The thread count plays no part, so sums are the same everywhere."""
    count = max(1, min(most, rows * work_per_row // _WORK_PER_SPAN))
    size = max(1, -(-rows // count))
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def map_columns[Item, Outcome](
    work: Callable[[Item], Outcome], columns: Sequence[Item], rows: int, step: str
) -> list[Outcome]:
    """Like `parallel_map`. Work on a short column is mostly Python, so threads would only fight over the GIL."""
    if rows >= _LONG_COLUMN:
        return parallel_map(work, columns, step)
    outcomes = []
    for place, column in enumerate(columns):
        report(step, place / len(columns))
        outcomes.append(work(column))
    return outcomes
