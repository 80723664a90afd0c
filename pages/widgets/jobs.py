"""Wait for slow work, with progress and a way to stop it."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from secrets import token_hex
from typing import Any

import streamlit as st

from pages.server.fair_share import FairShare
from pages.server.jobs import Job
from pages.server.routes import compiling
from pages.server.store import workspace
from pages.widgets.actions import current_work
from pages.widgets.controls import stop_page
from pages.widgets.text import safe

_QUIET_SECONDS = 0.4


def reserve_progress() -> None:
    st.session_state.progress_place = st.container(key="progress").empty()


def wait_for[Outcome](
    slot: str, key: object, work: Callable[[], Outcome], undo: Callable[[], object] | None = None
) -> Outcome:
    """The outcome of `work`. Each browser tab has its own slots, and a slot holds one job.

    `undo` takes back the change that started the job, if the user cancels it. It returns False if it cannot.
    """
    jobs, job = workspace().jobs, _started(slot, key, work)
    if job.watch.cancelled:
        st.info("Stopped. Change a setting, or run it again.")
        st.button("Run again", on_click=jobs.drop, args=(job,))
        stop_page()
    if not wait([job.outcome], _QUIET_SECONDS).done:
        _show_progress(job, slot, undo)
    jobs.drop(job)  # the engine's cache holds the outcome from here on
    return job.outcome.result()


@contextmanager
def in_background[Outcome](slot: str, key: object, work: Callable[[], Outcome]) -> Iterator[Outcome | None]:
    """The outcome if it is ready, or else None. The page is drawn inside, and then again when the work is done."""
    job = _started(slot, key, work)
    is_done = bool(wait([job.outcome], 0.1).done) and not job.watch.cancelled
    yield job.outcome.result() if is_done else None
    if is_done or job.watch.cancelled:
        workspace().jobs.drop(job)
    else:
        _show_progress(job, slot)
        st.rerun()


def _started(slot: str, key: object, work: Callable[[], Any]) -> Job:
    space, tab = workspace(), st.session_state.setdefault("browser_tab", token_hex())
    return space.jobs.started((tab, slot), key, work, FairShare(space))


def _show_progress(job: Job, slot: str, undo: Callable[[], object] | None = None) -> None:
    def cancel() -> None:
        job.stop()
        if undo and undo() is not False:
            workspace().jobs.drop(job)

    place = st.session_state.progress_place
    with place.container(key=f"job-{slot}-{id(job)}", horizontal=True, vertical_alignment="center"):
        bar = st.empty()
        st.button("Cancel", on_click=cancel, key=f"cancel-{id(job)}")
    while not job.outcome.done():
        text = "Compiling the engine, on the first launch only" if compiling.is_set() else job.watch.text
        bar.progress(min(1.0, job.watch.fraction), safe(text))
        wait([job.outcome], 0.15)
        job.last_awaited = time.monotonic()
        if workspace().work != current_work():  # another tab has changed it, so this page is drawn afresh
            st.rerun()
    place.empty()
