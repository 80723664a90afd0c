"""A survey in words, a file of tickets and a file of coordinates, from upload to named groups."""

import numpy as np
import pandas as pd
from helpers import INPUTS, SUBJECTS, blobs
from playwright.sync_api import expect


def names_of(visitor, k):
    visitor.go("Explain")
    expect(visitor.headline).to_contain_text(f"{k} clusters")
    return [visitor.page.get_by_label(f"Name of cluster {number}").input_value() for number in range(k)]


def test_a_survey_in_words(visitor):
    page = visitor.page
    visitor.upload(INPUTS / "worded_ratings.csv")
    expect(page.get_by_text("from “Strongly disagree” to “Strongly agree”")).to_be_visible()
    assert any(": Disagree" in name for name in names_of(visitor, 3))
    visitor.go("Data")
    visitor.press("Change several at once")
    page.get_by_role("combobox", name="Columns").fill("item7..item8")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    visitor.select("Role", "Ignored")
    visitor.press("Apply")
    expect(page.get_by_text("Not features: item7 and item8.")).to_be_visible()
    page.keyboard.press("Escape")
    visitor.toggle("Centre each respondent's ratings")
    expect(page.get_by_text("own mean from item1 to item6")).to_be_visible()
    visitor.tab("Levels and codes")
    page.get_by_role("combobox", name="Codes for").fill("Neutral")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    visitor.press("Apply")
    expect(page.get_by_text("Took Neutral for “no answer” in item1.")).to_be_visible()


def test_tickets_and_coordinates(visitor, tmp_path):
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(SUBJECTS[row % 3].split(), 8, replace=False)) for row in range(240)]
    pd.DataFrame({"ticket no": range(240), "text": texts}).to_csv(tmp_path / "tickets.csv", index=False)
    visitor.upload(tmp_path / "tickets.csv")
    visitor.go("Explain")
    names = [field.input_value().lower().split(", ") for field in visitor.page.get_by_label("Name of cluster").all()]
    subjects = [next(each for each in SUBJECTS if set(words) <= set(each.split())) for words in names]
    assert set(subjects) == set(SUBJECTS)
    degrees = blobs([[-18, 180], [35, 140]])[0]
    table = pd.DataFrame({"Latitude": degrees[:, 0], "Longitude": (degrees[:, 1] + 180) % 360 - 180})
    table.to_csv(tmp_path / "ports.csv", index=False)
    visitor.go("Data")
    visitor.upload(tmp_path / "ports.csv")
    assert sorted(name[:9] for name in names_of(visitor, 2)) == ["Near 18°S", "Near 35°N"]
    visitor.go("Cluster")
    (south_x, south_y, _), (north_x, north_y, _) = (visitor.marks()[row] for row in (0, 100))
    assert north_y < south_y and north_x < south_x
