from urllib.error import HTTPError
from urllib.request import urlopen

import pandas as pd
import pytest
from driver import Visitor, serving
from helpers import ari, blobs
from playwright.sync_api import expect


def test_a_large_file_opens_on_a_sample_and_is_labelled_whole(browser, tmp_path):
    X, truth = blobs([[0, 0], [12, 0], [0, 12]], 100_000)
    (folder := tmp_path / "readings").mkdir()
    pd.DataFrame(X, columns=["x", "y"]).to_parquet(folder / "part-0.parquet")
    with serving(str(folder)) as url:
        visitor = Visitor(browser, url)
        expect(visitor.headline).to_contain_text("a random 200,000 of its 300,000 rows")
        visitor.go("Cluster")
        expect(visitor.headline).to_contain_text("3 clusters")
        button = visitor.page.get_by_role("button", name="Download labels").locator("visible=true")
        with visitor.page.expect_download() as started:
            button.click()
        assert started.value.suggested_filename == "readings_clusters.csv"
        found = pd.read_csv(started.value.path())
        assert (found[["x", "y"]] == X).all(axis=None) and ari(truth, found["cluster"]) > 0.999
        with pytest.raises(HTTPError, match="404"):  # without the visitor's cookie
            urlopen(started.value.url)
        visitor.page.mouse.move(0, 0)  # off the button, whose tooltip covers the bar
        visitor.press("Copy link")
        expect(visitor.page.get_by_text("never carries an upload")).to_be_visible()
        visitor.context.close()
