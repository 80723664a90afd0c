import re

import pandas as pd
from playwright.sync_api import expect

from covey.methods.registry import METHODS


def test_how_many_then_compare(visitor):
    visitor.select("Or try a sample", "Twelve blobs")
    visitor.go("How many")
    expect(visitor.headline).to_have_text("12 clusters. They are distinct groups.")
    for tab in ("How clusters split", "In random blocks"):
        visitor.tab(tab)
    visitor.slide("Try up to", -4)
    expect(visitor.page.get_by_text("edge of the range")).to_be_visible()
    visitor.press("Try up to 22")
    visitor.press("Use these 12 clusters")
    expect(visitor.headline).to_have_text("12 clusters. They are distinct groups.")
    visitor.press("Pin this run")
    visitor.select("Method", "k-means")
    visitor.slide("Number of clusters", -7)
    visitor.go("Compare")
    expect(visitor.headline).to_contain_text("Run A is closest to the reference")
    for tab in ("Agreement", "Cross-table", "With more links"):
        visitor.tab(tab)
    visitor.press(re.compile("^Use$"))
    visitor.go("Cluster")
    expect(visitor.headline).to_have_text("12 clusters. They are distinct groups.")


def test_every_method_draws_all_its_tabs(visitor):
    visitor.select("Or try a sample", "Iris")
    visitor.go("Cluster")
    for method in list(METHODS.values())[1:]:
        visitor.select("Method", method.title)
        for tab in visitor.page.get_by_role("tab").all_inner_texts()[2:]:
            visitor.tab(tab)
        assert len(visitor.marks()) == 150


def test_runners_up_and_questions(visitor):
    visitor.go("Cluster")
    other = visitor.page.get_by_role("button", name=re.compile("Coarser|Finer|Other view")).first.inner_text()
    visitor.press(other)
    expect(visitor.headline).to_contain_text(other.split(": ")[1])
    visitor.press("Recommended: 5 clusters")
    visitor.go("Steer")
    visitor.select("Method", "RSPCE")
    visitor.press("Switch to")
    visitor.toggle("Ask me")
    visitor.toggle("Pairs of rows")
    for answer in ("Not sure", "Different", "Same"):
        visitor.press(answer)
    visitor.tab("Import and export")
    assert sorted(pd.read_csv(visitor.download("Download links"))["link"]) == ["apart", "together"]
