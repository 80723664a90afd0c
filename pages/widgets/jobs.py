"""Run slow work in the background, with progress and a way to stop it."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Thread
from typing import Any, TypeVar

import streamlit as st

from covey.progress import Watch, watching
from pages.widgets.courtesy import Courtesy
from pages.widgets.server import compiling
from pages.widgets.store import workspace
from pages.widgets.text import safe

Outcome = TypeVar("Outcome")

_QUIET_SECONDS = 0.4


@dataclass(eq=False)
class _Job:
    key: object
    undo: Callable[[], object] | None
    watch: Watch = field(default_factory=Watch)
    outcome: Future[Any] = field(default_factory=Future)

    def run(self, work: Callable[[], Any], courtesy: Courtesy) -> None:
        self.watch.give_way = courtesy.give_way
        try:
            with watching(self.watch):
                self.outcome.set_result(work())
        except BaseException as error:
            self.outcome.set_exception(error)
        finally:
            courtesy.finish()

    def stop(self) -> None:
        self.watch.cancelled = True

    def cancel(self) -> None:
        self.stop()
        if self.undo:
            self.undo()


def reserve_progress() -> None:
    st.session_state.progress_place = st.container(key="progress").empty()


def wait_for(slot: str, key: object, work: Callable[[], Outcome], undo: Callable[[], object] | None = None) -> Outcome:
    """The outcome of `work`. A slot holds one job: a new key stops the last, and the same key waits for it again.

    `undo` takes back the change that started the job, if the user cancels it.
    """
    jobs, job = workspace().jobs, _started(slot, key, work, undo)
    if job.watch.cancelled:
        st.info("Stopped. Change a setting, or run it again.")
        st.button("Run again", on_click=jobs.pop, args=(slot, None))
        st.stop()
    if not wait([job.outcome], _QUIET_SECONDS).done:
        _show_progress(job, slot)
    try:
        return job.outcome.result()
    finally:
        if jobs.get(slot) is job:  # the engine's cache holds the outcome from here on
            jobs.pop(slot, None)


@contextmanager
def in_background(slot: str, key: object, work: Callable[[], Outcome]) -> Iterator[Outcome | None]:
    """The outcome if it is ready, or else None. The page is drawn inside, and then again when the work is done."""
    job = _started(slot, key, work)
    is_done = bool(wait([job.outcome], 0.1).done) and not job.watch.cancelled
    yield job.outcome.result() if is_done else None
    if is_done or job.watch.cancelled:
        workspace().jobs.pop(slot, None)
    else:
        _show_progress(job, slot)
        st.rerun()


def _started(slot: str, key: object, work: Callable[[], Any], undo: Callable[[], object] | None = None) -> _Job:
    jobs = workspace().jobs
    job: _Job | None = jobs.get(slot)
    if job is None or job.key != key:
        if job:
            job.stop()
        jobs[slot] = job = _Job(key, undo)
        Thread(target=job.run, args=[work, Courtesy(workspace())], daemon=True).start()
    return job


def _show_progress(job: _Job, slot: str) -> None:
    place = st.session_state.progress_place
    with place.container(key=f"job-{slot}-{id(job)}", horizontal=True, vertical_alignment="center"):
        bar = st.empty()
        st.button("Cancel", on_click=job.cancel, key=f"cancel-{id(job)}")
    while not job.outcome.done():
        text = "Compiling the engine, on the first launch only" if compiling.is_set() else job.watch.text
        bar.progress(min(1.0, job.watch.fraction), safe(text))
        wait([job.outcome], 0.15)
        workspace()  # the visitor is still here
    place.empty()
