"""Workspaces, and many of them on one server."""

import gc
import time
import weakref
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import blobs, file_of
from streamlit.testing.v1 import AppTest

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.work.history import History
from covey.analysis.work.numbering import numbering_by
from covey.analysis.work.outcome import result_for
from covey.analysis.work.work import Work
from covey.cli import main
from covey.data.sources.catalogue import Sample
from covey.lessons.registry import LESSONS
from covey.progress import checkpoint
from pages.server import fair_share, store
from pages.server.jobs import Jobs
from pages.server.workspace import Workspace


@pytest.fixture
def spaces(monkeypatch):
    monkeypatch.setattr(store, "_workspaces", spaces := OrderedDict())
    return spaces


def test_thirty_students_share_one_computation():
    with ThreadPoolExecutor(30) as pool:
        scenes = list(pool.map(lambda _: LESSONS["why-k"](separation=3.25).scene(), range(30)))
    assert len({id(each) for each in scenes}) == 1


def test_memory_is_released_in_stages_after_a_visitor_leaves(spaces, monkeypatch):
    now, work = time.monotonic(), Work(file_of(blobs([[0, 0], [9, 9]], seed=77)[0])).number(numbering_by([5, 3]))
    spaces["gone"] = space = Workspace(History(work), last_seen=now)
    labels = space.show(work, result_for(work)).colour_labels
    matrix = weakref.ref(space.shown.result.prepared.X)

    def after(minutes):
        monkeypatch.setattr(time, "monotonic", lambda: now + 60 * minutes)
        store.release_memory()
        gc.collect()

    after(5)
    assert matrix() is not None
    after(30)
    assert matrix() is None
    assert np.array_equal(space.show(work, result_for(work)).colour_labels, labels) and set(labels) == {5, 3}
    after(13 * 60)
    assert not spaces


def test_the_store_is_bounded_and_those_away_longest_go_first(spaces):
    spaces.update({str(place): Workspace(last_seen=time.monotonic() - 700 + place) for place in range(600)})
    store.release_memory()
    assert list(spaces) == [str(place) for place in range(100, 600)]


@pytest.mark.parametrize(("seconds", "has_company", "rests"), [(3, True, True), (3, False, False), (0.5, True, False)])
def test_only_a_heavy_job_rests_and_only_in_company(spaces, monkeypatch, seconds, has_company, rests):
    spaces["other"] = Workspace(last_acted=time.monotonic() - (0 if has_company else 100))
    clock, naps = iter(np.arange(0, seconds, 0.05)), []
    monkeypatch.setattr(time, "thread_time", lambda: next(clock))
    monkeypatch.setattr(time, "sleep", naps.append)
    manners = fair_share.FairShare(Workspace())
    for _ in range(round(seconds / 0.05)):
        manners.give_way()
    manners.finish()
    assert bool(naps) == rests


def test_a_room_needs_one_address(capsys):
    assert main(["--host", "0.0.0.0"]) == 1
    assert "address that the room types" in capsys.readouterr().err


def test_visitors_share_one_copy_of_the_served_file_and_it_is_read_outside_the_lock(spaces, monkeypatch, tmp_path):
    (tmp_path / "class.csv").write_bytes(Sample("iris").file_content())
    monkeypatch.setenv("COVEY_FILE", str(tmp_path / "class.csv"))
    read, was_locked = store.source_at, []
    monkeypatch.setattr(store, "source_at", lambda path: was_locked.append(store._lock.locked()) or read(path))
    for _ in range(3):
        AppTest.from_string("from pages.server.store import workspace; workspace()").run()
    assert was_locked == [False] and len(spaces) == 3
    assert len({id(space.incoming[0]) for space in spaces.values()}) == 1
    assert all(space.bytes_held() < len(Sample("iris").file_content()) for space in spaces.values())


def test_a_click_or_a_fit_for_work_that_is_gone_is_dropped():
    old, new = Work(Sample("iris"), Recipe(method="kmeans")), Work(Sample("wine"))
    space = Workspace(History(old))
    assert space.step(old, lambda history: history.then(new)) == new
    assert space.step(old, History.undo) is None and space.show(old, result_for(old)) is None
    assert space.work == new and space.shown is None


def test_tabs_keep_their_own_jobs_and_an_abandoned_one_stops():
    def endless():
        while True:
            checkpoint()
            time.sleep(0.01)

    jobs, manners = Jobs(), fair_share.FairShare(Workspace())
    first, other, second = (jobs.started((tab, "result"), key, endless, manners) for tab, key in ("a1", "b2", "a3"))
    assert [job.watch.cancelled for job in (first, other, second)] == [True, False, False]
    other.last_awaited -= 100
    jobs.drop_abandoned(60)
    assert other.watch.cancelled and not second.watch.cancelled
    jobs.drop(second)
