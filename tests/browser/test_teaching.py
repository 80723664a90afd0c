import numpy as np
import pandas as pd
from driver import Visitor, serving
from helpers import SAMPLES
from playwright.sync_api import expect

from covey.analysis.pipeline.recipe import Recipe
from covey.constraints.links import Link
from covey.data.sources.catalogue import Generated
from covey.export.share import LONGEST, Analysis, to_text


def copied(visitor):
    visitor.press("Copy link")
    link = visitor.page.get_by_test_id("stCode").inner_text().strip()
    visitor.page.keyboard.press("Escape")
    return link.removeprefix(f"{visitor.url}/")


def test_centres_land_where_they_are_clicked_and_a_link_restores_the_lesson(visitor, browser):
    visitor.go("Learn")
    box = visitor.page.locator(".st-key-placing .covey-chart").bounding_box()
    marks = visitor.chart(
        "[...chart.marks()].map((m) => [m.x, m.y, m.trace.x[m.index], m.trace.y[m.index]])", key="placing"
    )
    for x, y, *_ in marks[:3]:
        visitor.page.mouse.click(box["x"] + x, box["y"] + y)
    visitor.settle()
    centres = visitor.chart(
        "[chart.plot._fullData.find((each) => each.name == 'Centres')].flatMap((c) => [[...c.x], [...c.y]])",
        key="placing",
    )
    assert np.allclose(np.transpose(centres), np.array(marks)[:3, 2:], atol=0.2)
    visitor.press("Forward")
    visitor.press("Forward")
    student = Visitor(browser, visitor.url, copied(visitor), size=(1280, 720))
    expect(student.page.get_by_text("Each centre moves to the mean of its rows.", exact=True)).to_be_visible()
    student.press("Back")
    expect(student.page.get_by_text("Each row joins its nearest centre.", exact=True)).to_be_visible()
    visitor.refresh()
    expect(visitor.page.get_by_text("Each centre moves to the mean of its rows.", exact=True)).to_be_visible()
    for title in ("2. Why k", "3. Many", "4. Agreement", "5. Cover", "6. One eps", "7. What"):
        student.page.get_by_text(title).click()
        student.settle()
        expect(student.page.locator(".st-key-projected")).to_be_in_viewport(ratio=1)
    student.press("Explore this data")
    expect(student.headline).to_contain_text("2 clusters")
    student.context.close()


def test_a_drawing_is_clustered_with_erase_and_undo(visitor):
    visitor.select("Or try a sample", "Draw your own")
    for y in (300, 450, 600):
        visitor.drag((600, y), (1100, y))
    whole = visitor.headline.inner_text()
    visitor.press("Erase", "radio")
    visitor.drag((700, 300), (1000, 300))
    expect(visitor.headline).not_to_have_text(whole)
    visitor.press("Undo")
    expect(visitor.headline).to_have_text(whole)
    visitor.press("Find clusters")
    expect(visitor.headline).to_contain_text("3 clusters")
    visitor.press("Pin this run")
    visitor.go("Data")
    visitor.drag((600, 500), (700, 500))
    visitor.press("Drop them")
    expect(visitor.page.get_by_role("slider", name="Size")).to_have_value("6")


def test_a_link_restores_steering_on_a_cold_server_and_never_carries_an_upload(visitor, browser):
    visitor.select("Or try a sample", "Generate your own")
    visitor.select("Shape", "Rings")
    visitor.go("Steer")
    visitor.select("Method", "SSMD")
    marks = visitor.marks()
    visitor.click(0, next(row for row in marks if marks[row][2] != marks[0][2]))
    link, labels = copied(visitor), pd.read_csv(visitor.download("Download labels"))
    with serving() as cold:
        student = Visitor(browser, cold, link)
        expect(student.page.get_by_text("Follows your 1 link")).to_be_visible()
        again = pd.read_csv(student.download("Download labels"))
        assert again.equals(labels)
        student.context.close()
    visitor.go("Data")
    visitor.upload(SAMPLES / "iris.csv")
    visitor.press("Drop them")
    visitor.press("Copy link")
    expect(visitor.page.get_by_text("never carries an upload")).to_be_visible()
    visitor.page.goto(f"{visitor.url}/{link}")
    expect(visitor.page.get_by_text("your upload would be lost")).to_be_visible()
    visitor.press("Keep what I have")
    expect(visitor.page.get_by_text("iris.csv, 150 rows")).to_be_visible()


def test_a_bad_or_large_link_starts_nothing(visitor):
    large = to_text(Analysis(Generated(1_000_000, 50), Recipe()))
    for text, message, way_out in (
        (large[:-9], "cut short", "Go on without it"),
        (large, "50,000,000 cells", "Keep what"),
    ):
        visitor.page.goto(f"{visitor.url}/cluster?open={text}")
        expect(visitor.page.get_by_text(message)).to_be_visible()
        visitor.press(way_out)
        expect(visitor.page.get_by_text("Customers, ")).to_be_visible()


def test_the_server_takes_the_longest_link(visitor):
    rows = np.random.default_rng(0).choice(100_000, 7200, replace=False).tolist()
    text = to_text(Analysis(Generated(), Recipe(method="rspce", links=(Link(tuple(rows), True),))))
    assert len(text) > 0.9 * LONGEST
    visitor.page.goto(f"{visitor.url}/cluster?open={text}")
    expect(visitor.page.get_by_text("ignores your 1 link")).to_be_visible()
