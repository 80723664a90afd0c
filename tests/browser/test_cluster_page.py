import numpy as np
import pandas as pd
from driver import Visitor
from helpers import SAMPLES
from playwright.sync_api import expect


def test_from_upload_to_labels(visitor, tmp_path):
    text = (SAMPLES / "customers.csv").read_bytes()
    (tmp_path / "shop.csv").write_bytes(text)
    visitor.upload(tmp_path / "shop.csv")
    expect(visitor.headline).to_have_text("shop.csv: 2,000 rows, 12 columns.")
    visitor.press("Find clusters")
    expect(visitor.headline).to_contain_text("5 clusters.")
    lines = [line.rsplit(";", 1) for line in visitor.download("Download labels").read_text("utf-8").splitlines()]
    assert [cells for cells, _ in lines] == text.decode().splitlines()[2:]
    assert {row: name for row, (_, _, name) in visitor.marks().items()} == {
        row: f"Cluster {label}" for row, (_, label) in enumerate(lines[1:])
    }


def test_zoom_and_settings_survive(visitor, browser):
    visitor.select("Or try a sample", "Twelve blobs")
    visitor.go("Cluster")
    visitor.select("Method", "RSPCE")
    expect(visitor.headline).to_contain_text("12 clusters.")
    for tab in ("Scores", "Balls of every block", "Blocks' votes", "Test the centres", "Test the blocks"):
        visitor.tab(tab)
    whole = visitor.zoom()
    visitor.page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    visitor.drag((650, 300), (900, 500))
    zoomed = visitor.zoom()
    visitor.slide("Ball threshold", 50)
    expect(visitor.headline).not_to_contain_text("12 clusters.")
    assert visitor.zoom() == zoomed != whole
    answer = visitor.headline.inner_text()
    visitor.select("Method", "k-means")
    visitor.go("Data")
    visitor.refresh()
    visitor.go("Cluster")
    visitor.select("Method", "RSPCE")
    expect(visitor.headline).to_have_text(answer)
    expect(Visitor(browser, visitor.url).headline).to_contain_text("Customers")


def test_a_bad_file_loses_nothing_and_text_stays_text(visitor, tmp_path):
    (tmp_path / "paper.csv").write_bytes(b"%PDF-1.7")
    visitor.upload(tmp_path / "paper.csv")
    expect(visitor.page.get_by_role("alert")).to_contain_text("is a PDF")
    visitor.press("Back to the current table")
    expect(visitor.headline).to_contain_text("Customers")
    image, link = "![x](http://127.0.0.1:9/x.png)", "<a href=http://127.0.0.1:9>%{x}</a>"
    pd.DataFrame({image: [1.5, None, 3, 9.5] * 9, link: [2.5, 1, 8, 9] * 9}).to_csv(tmp_path / "odd.csv", index=False)
    visitor.upload(tmp_path / "odd.csv")
    assert image in visitor.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")
    visitor.go("Cluster")
    expect(visitor.page.locator(".ytitle")).to_have_text(link)
    expect(visitor.page.locator("img[src*='x.png'], a[href*=':9']")).to_have_count(0)


def test_a_long_fit_shows_progress_and_stops(visitor):
    visitor.select("Or try a sample", "Generate your own")
    visitor.slide("Columns", 48)
    visitor.slide("Rows", 5)
    visitor.go("Cluster")
    visitor.select("Method", "RSPCE")
    answer = visitor.headline.inner_text()
    visitor.page.get_by_role("slider", name="Rows per block").press("End")
    expect(visitor.page.get_by_text("Clustering the blocks")).to_be_visible()
    visitor.press("Cancel")
    expect(visitor.page.get_by_role("slider", name="Rows per block")).to_have_value("5000")
    expect(visitor.headline).to_have_text(answer)


def test_evidence_gives_way_while_kmeans_stands_in(visitor, tmp_path):
    random = np.random.default_rng(0)
    related = np.exp(random.normal(size=(600, 1)) + random.normal(0, 0.5, (600, 4)))
    pd.DataFrame(related, columns=["age", "income", "spend", "visits"]).to_csv(tmp_path / "related.csv", index=False)
    visitor.upload(tmp_path / "related.csv")
    visitor.go("Cluster")
    visitor.select("Method", "RSPCE")
    expect(visitor.page.get_by_role("tab")).to_have_text(["Clusters", "Scores", "Why k-means"])
    visitor.slide("Number of blocks", 1)
    visitor.tab("Balls of every block")
