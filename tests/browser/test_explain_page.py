import shutil

import pandas as pd
from driver import Visitor
from helpers import SAMPLES
from playwright.sync_api import expect

import covey
from covey.analysis.pipeline.recipe import Recipe
from covey.data.sources.catalogue import Generated
from covey.export.share import Analysis, to_text


def test_from_names_to_next_months_file(visitor, browser, tmp_path):
    visitor.go("Explain")
    expect(visitor.page.get_by_text("Very stable").first).to_be_visible()
    visitor.page.get_by_label("Name of cluster 0").fill("Families")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    labels = pd.read_csv(visitor.download("Download labels"), sep=";")
    assert set(labels["cluster_name"][labels["cluster"] == 0]) == {"Families"}
    visitor.page.get_by_role("button", name="Set aside", exact=True).nth(1).click()
    expect(visitor.headline).to_contain_text("4 clusters")
    visitor.settle()
    expect(visitor.page.get_by_label("Name of cluster 0")).to_have_value("Families")
    narrowed = pd.read_csv(visitor.download("Download labels"), sep=";")
    assert ((narrowed["cluster_name"] == "Set aside") == (labels["cluster"] == 1)).all()
    visitor.press("go back")
    for tab in ("Picture", "Column by column", "One column", "Compare two", "Borderline rows"):
        visitor.tab(tab)

    report = browser.new_context(offline=True).new_page()
    report.goto(shutil.copy(visitor.download("Download report"), tmp_path / "report.html").as_uri())
    expect(report.get_by_role("heading", name="Families")).to_be_visible()
    expect(report.locator(".js-plotly-plot .main-svg").first).to_be_visible()

    later = Visitor(browser, visitor.url)
    later.upload(shutil.copy(visitor.download("Save project"), tmp_path / "shop.covey"))
    expect(later.page.get_by_label("Name of cluster 0")).to_have_value("Families")
    later.tab("Label a new file")
    (tmp_path / "next.csv").write_bytes(b"\n".join((SAMPLES / "customers.csv").read_bytes().splitlines()[2:103]))
    later.upload(tmp_path / "next.csv", "Upload the new file")
    assigned = pd.read_csv(later.download("Download the labelled file"), sep=";")
    assert assigned["cluster_name"].tolist() == labels["cluster_name"][:100].tolist()


def test_a_slow_download_shows_progress_and_can_be_cancelled(visitor):
    shared = Analysis(Generated(rows=500_000, columns=12), Recipe(method="kmeans"))
    visitor.page.goto(f"{visitor.url}/explain?open={to_text(shared)}")
    visitor.press("Open it")
    visitor.press("Excel", "radio")
    visitor.page.get_by_role("button", name="Download labels").click()
    expect(visitor.page.get_by_text("Writing the rows")).to_be_visible()
    visitor.press("Cancel")
    visitor.press("Parquet", "radio")
    assert len(covey.read_table(visitor.download("Download labels"))) == 500_000


def test_from_a_log_to_segments_that_matter(visitor):
    visitor.select("Or try a sample", "Purchase log")
    expect(visitor.headline).to_contain_text("497 customers, from 5,073 rows")
    visitor.press("Cluster the rows instead")
    visitor.press("One row per customer")
    visitor.tab("Keep only")
    visitor.select("Keep the rows where", "Quantity")
    visitor.page.get_by_label("At least").fill("1")
    visitor.page.keyboard.press("Enter")
    log = pd.read_csv(SAMPLES / "purchases.csv")
    visitor.press(f"Keep {(log['Quantity'] >= 1).sum():,} of the 5,073 rows")
    visitor.go("Explain")
    expect(visitor.page.get_by_text("is worth most per customer")).to_be_visible()
    visitor.toggle("With confidence")
    customers = pd.read_csv(visitor.download("Download customers"))
    assert len(customers) == 497 and customers["confidence"].median() > 0.9
    visitor.tab("Find a row")
    visitor.page.get_by_placeholder("Part of").fill("K000")
    visitor.page.keyboard.press("Enter")
    expect(visitor.page.get_by_text("Found 9 rows")).to_be_visible()
    visitor.tab("Who moved")
    expect(visitor.page.get_by_text("changed cluster")).to_be_visible()
