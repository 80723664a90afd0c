import numpy as np
import pandas as pd
import pytest
from helpers import blobs
from playwright.sync_api import expect

# Rows 0 to 3 are the middles of four blobs. Rows 4 and 5 are on either side of the first.
CENTRES = [[0, 0], [12, 0], [0, 12], [60, 40]]
X = np.vstack([CENTRES, [[-1.2, 0], [1.2, 0]], blobs(CENTRES, 60)[0]])
SHUFFLE = np.random.default_rng(0).permutation(len(X))
ROW = np.argsort(SHUFFLE).tolist()


@pytest.fixture(params=["Auto", "SSMD"])
def steering(visitor, tmp_path, request):
    pd.DataFrame({"id": [f"P{row}" for row in SHUFFLE], "x": X[SHUFFLE, 0], "y": X[SHUFFLE, 1]}).to_csv(
        tmp_path / "four.csv", index=False
    )
    visitor.upload(tmp_path / "four.csv")
    visitor.go("Steer")
    if request.param != "Auto":
        visitor.select("Method", request.param)
    expect(visitor.headline).to_contain_text("4 clusters")
    marks = visitor.marks()
    visitor.drag((marks[ROW[0]][0] - 50, marks[ROW[0]][1] + 35), (marks[ROW[1]][0] + 60, marks[ROW[2]][1] - 35))
    return visitor


def labels(visitor):
    return pd.read_csv(visitor.download("Download labels"))["cluster"].to_numpy()[ROW]


def links(visitor):
    visitor.tab("Import and export")
    found = pd.read_csv(visitor.download("Download links")).to_numpy().tolist()
    visitor.page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    return found


def test_join_part_undo_and_refresh(steering):
    zoom, start, status = steering.zoom(), labels(steering), steering.page.get_by_test_id("stAlert")
    assert ROW[3] not in steering.marks()
    steering.click(ROW[0], ROW[1])
    joined = labels(steering)
    assert len(set(joined[6:126])) == 1 and len(set(joined)) == 3
    expect(status).to_contain_text(f"{(joined != start).sum()} rows moved")
    steering.toggle("Apart")
    steering.click(ROW[1], ROW[0])
    expect(status).to_contain_text("contradict")
    steering.click(ROW[2])
    expect(steering.page.locator(".covey-ring")).to_be_visible()
    steering.page.keyboard.press("Escape")
    steering.click(ROW[4], ROW[5])
    parted = labels(steering)
    assert parted[4] != parted[5] and min((parted[6:66] == parted[row]).sum() for row in (4, 5)) >= 8
    assert links(steering) == [["P0", "P1", "together"], ["P4", "P5", "apart"]]
    steering.press("Undo")
    assert (labels(steering) == joined).all() and steering.zoom() == zoom
    steering.refresh()
    assert (labels(steering) == joined).all()
    steering.press("Redo")
    assert (labels(steering) == parted).all()
    steering.go("Data")
    steering.select("Or try a sample", "Iris")
    expect(status).to_contain_text("2 links")
    steering.press("Drop them")
    steering.go("Steer")
    steering.tab("Your links")
    expect(steering.page.get_by_text("No links yet.")).to_be_visible()


def test_quick_clicks_lasso_ids_and_files(steering, tmp_path):
    steering.click(*(ROW[row] for row in (0, 4, 4, 5, 5, 0, 1, 1)))
    assert links(steering) == [["P0", "P4", "together"], ["P4", "P5", "together"], ["P5", "P0", "together"]]
    steering.toggle("Lasso")
    (left, low, _), (right, _, _) = (steering.marks()[ROW[row]] for row in (0, 1))
    steering.drag((left - 20, low - 20), (right + 20, low - 20), (right + 20, low + 20), (left - 20, low + 20))
    expect(steering.headline).to_contain_text("3 clusters")
    steering.tab("Link by ID")
    steering.page.get_by_label("First row's ID").fill("P2")
    steering.page.get_by_label("Second row's ID").fill("P3")
    steering.press("Link together")
    expect(steering.headline).to_contain_text("2 clusters")
    steering.tab("Import and export")
    (tmp_path / "links.csv").write_text("P0;P3;together\n")
    steering.upload(tmp_path / "links.csv", "Add links")
    assert len(set(labels(steering))) == 1


def test_name_rows_and_answer_questions_that_come_into_view(visitor, tmp_path):
    pd.DataFrame({"x": X[SHUFFLE, 0], "y": X[SHUFFLE, 1]}).to_csv(tmp_path / "four.csv", index=False)
    visitor.upload(tmp_path / "four.csv")
    visitor.go("Steer")
    marks = visitor.marks()
    visitor.drag((marks[ROW[0]][0] - 50, marks[ROW[0]][1] + 35), (marks[ROW[1]][0] + 60, marks[ROW[2]][1] - 35))
    visitor.press("Name", "radio")
    visitor.click(ROW[0])
    visitor.page.get_by_label("New group").fill("![VIP](x)")
    visitor.page.keyboard.press("Enter")
    expect(visitor.page.get_by_test_id("stAlert")).to_contain_text("is now called ![VIP](x)")
    visitor.click(ROW[1])
    visitor.press("VIP")
    expect(visitor.headline).to_contain_text("3 clusters")
    assert visitor.marks()[ROW[1]][2] == "![VIP](x)" and ROW[3] not in visitor.marks()
    visitor.toggle("Ask me")
    visitor.press("VIP")
    assert ROW[3] in visitor.marks()
    visitor.page.set_viewport_size({"width": 520, "height": 900})
    visitor.page.wait_for_function("document.querySelector('.covey-chart .js-plotly-plot').layout.legend.orientation")
