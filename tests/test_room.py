"""Workspaces, and many of them on one server."""

import gc
import time
import weakref
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import blobs, file_of

from covey.analysis.run import run
from covey.cli import main
from covey.lessons.registry import LESSONS
from pages.widgets import courtesy, store
from pages.widgets.workspace import Workspace


@pytest.fixture
def spaces(monkeypatch):
    monkeypatch.setattr(store, "_workspaces", spaces := OrderedDict())
    return spaces


def test_thirty_students_share_one_computation():
    with ThreadPoolExecutor(30) as pool:
        scenes = list(pool.map(lambda _: LESSONS["why-k"](separation=3.25).scene(), range(30)))
    assert len({id(each) for each in scenes}) == 1


def test_memory_is_released_in_stages_after_a_visitor_leaves(spaces, monkeypatch):
    now = time.monotonic()
    spaces["gone"] = space = Workspace(file_of(blobs([[0, 0], [9, 9]], seed=77)[0]), last_seen=now)
    space.earlier_labels = np.repeat([5, 3], 100)
    labels = space.show(run(space.source, space.recipe)).labels
    matrix = weakref.ref(space.shown.result.prepared.X)

    def after(minutes):
        monkeypatch.setattr(time, "monotonic", lambda: now + 60 * minutes)
        store.release_memory()
        gc.collect()

    after(5)
    assert matrix() is not None
    after(30)
    assert matrix() is None
    assert np.array_equal(space.show(run(space.source, space.recipe)).labels, labels)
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
    manners = courtesy.Courtesy(Workspace())
    for _ in range(round(seconds / 0.05)):
        manners.give_way()
    manners.finish()
    assert bool(naps) == rests


def test_a_room_needs_one_address(capsys):
    assert main(["--host", "0.0.0.0"]) == 1
    assert "address that the room types" in capsys.readouterr().err


def test_colours_and_names_come_back_with_k_and_follow_a_new_seed():
    space = Workspace(file_of(blobs([[0, 0], [20, 0], [0, 20]], spread=[1, 1, 3])[0]))

    def labels(k, seed=0):
        space.edit(method="kmeans", settings={"n_clusters": k}, seed=seed)
        return space.show(run(space.source, space.recipe)).labels

    three = labels(3)
    space.names[three[0]] = "Mine"
    assert np.array_equal(labels(4)[:200], three[:200])
    assert np.array_equal(labels(3), three) and np.array_equal(labels(3, seed=5), three)
    assert space.shown.short_name(three[0]) == "Mine"
