"""Pages without a browser: an error never hides what mends it, and nothing of one table shows on the next."""

import pytest
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.work.history import History
from covey.analysis.work.work import MOST_PINS, Work
from covey.constraints.links import Link
from covey.data.sources.catalogue import Sample
from pages.server.store import workspace_of

IRIS = Sample("iris")
TRIANGLE = tuple(Link(rows, False) for rows in ((0, 60), (60, 120), (0, 120)))


def kmeans(k, links=()):
    return Recipe(method="kmeans", settings={"n_clusters": k}, links=links)


def dashboard():
    import app

    app.main()


class Screen:
    def __init__(self, work, page):
        self.at = AppTest.from_function(dashboard, default_timeout=120).run()
        self.space = workspace_of(self.at.session_state["token"])
        self.space.history = History(work)
        self.go(page)

    def run(self):
        assert not self.at.run().exception

    def go(self, page):
        self.at._page_hash = calc_hash(page)
        self.run()

    def press(self, label):
        next(each for each in self.at.button if each.label == label).click()
        self.run()

    def said(self, kind):
        return " ".join(each.value for each in self.at.get(kind)).replace("\\", "")


def test_another_table_starts_afresh_and_undo_brings_the_last_one_back_from_any_page():
    work = Work(IRIS, kmeans(5, TRIANGLE))
    screen = Screen(work, "data")
    screen.space.offer(Sample("wine"))
    screen.run()
    screen.press("Drop them and go on")
    assert screen.space.work == Work(Sample("wine"))
    screen.go("learn")
    screen.press("Undo")
    assert screen.space.work == work


@pytest.mark.parametrize("current", [kmeans(3), kmeans(2, TRIANGLE)])
def test_a_run_that_cannot_hold_its_links_can_be_unpinned(current):
    screen = Screen(Work(IRIS, current, pins=(kmeans(2, TRIANGLE), kmeans(4))), "compare")
    assert "3" in screen.said("warning") and "B: 4 clusters" in screen.said("markdown")
    screen.press("Unpin")
    assert screen.space.work.pins == (kmeans(4),)


def test_links_can_be_deleted_when_k_is_too_low_for_them():
    screen = Screen(Work(IRIS, kmeans(2, TRIANGLE)), "steer")
    assert screen.at.error
    screen.press("Delete every link")
    assert not screen.at.error and "2 clusters" in screen.said("header")


def test_the_limit_on_pins_is_said():
    work = Work(IRIS, kmeans(2), pins=tuple(kmeans(3 + place) for place in range(MOST_PINS)))
    screen = Screen(work, "compare")
    screen.press("Pin")
    assert "At most 8 runs" in screen.said("toast")
    screen.at.selectbox("add method").set_value("dbscan")
    screen.run()
    assert "At most 8 runs" in screen.said("toast") and screen.space.work == work


@pytest.mark.parametrize("change", ["tool", "table"])
def test_a_refusal_goes_with_the_tool_and_with_the_table(change):
    screen = Screen(Work(IRIS, kmeans(3)), "steer")
    screen.space.choices["steer tab"] = "Link by ID"
    screen.go("cluster")
    screen.go("steer")
    for box in screen.at.text_input:
        box.set_value("4")
    screen.press("Link together")
    assert "same row twice" in screen.said("error")
    if change == "tool":
        screen.space.choices["tool"] = "apart"
    else:
        screen.space.history = History(Work(Sample("wine"), kmeans(3)))
    screen.run()
    assert not screen.at.error
