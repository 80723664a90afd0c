import subprocess
import sys
import zipfile

from driver import Visitor, serving
from helpers import SAMPLES
from playwright.sync_api import expect

from covey.home import APP_FOLDER


def test_the_wheel_runs_with_its_theme_and_samples(browser, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=APP_FOLDER, check=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    (site / "covey/_app/sample_data/wine.csv").write_text(
        "x,y\n1.5,2\n3,4.5\n5,1\n"
    )  # tells this copy from the checkout
    with serving(str(SAMPLES / "iris.csv"), environment={"PYTHONPATH": str(site)}, cwd=tmp_path) as url:
        visitor = Visitor(browser, url, theme="dark")
        expect(visitor.headline).to_contain_text("iris.csv: 150 rows")
        expect(visitor.page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(18, 23, 29)")
        visitor.select("Or try a sample", "Wine")
        expect(visitor.headline).to_contain_text("Wine: 3 rows")
