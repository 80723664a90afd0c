"""Two tabs, double clicks, and typing straight before a download."""

import re

import pandas as pd
from driver import Visitor
from playwright.sync_api import expect

from covey.analysis.pipeline.recipe import Recipe
from covey.constraints.links import Link
from covey.data.sources.catalogue import Generated, Sample
from covey.export.project import read_project
from covey.export.share import Analysis, to_text


def open_on(visitor, page, source):
    visitor.page.goto(f"{visitor.url}/{page}?open={to_text(Analysis(source, Recipe()))}")
    visitor.headline.wait_for()
    visitor.settle()


def double_click(visitor, name, pause):
    """Two clicks in one place. After a long enough pause, the page has changed under the second."""
    box = visitor.page.get_by_role("button", name=name).locator("visible=true").first.bounding_box()
    mouse = visitor.page.mouse
    mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for count in (1, 2):
        mouse.down(click_count=count)
        mouse.up(click_count=count)
        if pause:
            visitor.settle()
    visitor.settle()


def test_a_name_typed_straight_before_a_download_is_in_the_file(visitor):
    open_on(visitor, "explain", Sample("iris"))
    name = visitor.page.get_by_label("Name of cluster 0")
    for turn in range(2):
        name.fill(f"Labelled {turn}")
        assert f"Labelled {turn}" in set(pd.read_csv(visitor.download("Download labels"))["cluster_name"])
        name.fill(f"Saved {turn}")
        assert read_project(visitor.download("Save project").read_bytes()).names[0] == f"Saved {turn}"


def test_a_double_click_acts_once(visitor):
    open_on(visitor, "steer", Generated(200, k=5))
    visitor.toggle("Ask me")
    visitor.toggle("Pairs of rows")
    double_click(visitor, "Same", pause=False)
    expect(visitor.page.get_by_text("Follows your 1 link.")).to_be_visible()
    double_click(visitor, "Different", pause=True)
    expect(visitor.page.get_by_text("Follows your 2 links.")).to_be_visible()
    visitor.select("Method", "k-means")  # its stability is quick to check
    visitor.go("Explain")
    for _ in range(2):
        visitor.press(re.compile("^Set aside$"))
    double_click(visitor, "go back", pause=True)
    expect(visitor.page.get_by_role("button", name="go back").first).to_be_visible()


def test_an_older_tab_cannot_touch_the_newer_tabs_table(visitor, browser):
    open_on(visitor, "steer", Sample("iris"))
    newer = Visitor(browser, visitor.url, context=visitor.context)
    newer.select("Or try a sample", "Wine")
    visitor.page.bring_to_front()
    visitor.click(0, 100)
    expect(visitor.page.get_by_text("so that did nothing")).to_be_visible()
    expect(visitor.page.get_by_text("Wine, 178 rows")).to_be_visible()
    expect(visitor.page.get_by_text("No links yet.")).to_be_visible()
    newer.page.bring_to_front()
    newer.press("Undo")
    expect(newer.headline).to_contain_text("Iris")
    visitor.page.bring_to_front()
    visitor.select("Method", "DBSCAN")
    expect(visitor.page.get_by_text("changed in another tab")).to_be_visible()
    expect(visitor.page.get_by_role("combobox", name="Method")).to_have_value("Auto")


def test_a_link_among_rows_set_aside_is_still_shown_as_kept(visitor):
    recipe = Recipe(method="kmeans", settings={"n_clusters": 3}, links=(Link((0, 1), True), Link((100, 102), True)))
    visitor.page.goto(f"{visitor.url}/explain?open={to_text(Analysis(Sample('iris'), recipe))}")
    visitor.headline.wait_for()
    visitor.settle()
    for _ in range(2):
        visitor.press(re.compile("^Set aside$"))
    visitor.go("Steer")
    expect(visitor.page.get_by_text("Among the rows set aside:")).to_be_visible()
