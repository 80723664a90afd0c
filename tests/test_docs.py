import re
import shlex
import shutil

import pytest

from covey.cli import main
from covey.home import APP_FOLDER

PAGES = [APP_FOLDER / "README.md", *sorted((APP_FOLDER / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    shutil.copytree(APP_FOLDER / "sample_data", tmp_path / "sample_data")  # an example may write over any of them
    shutil.copy(APP_FOLDER / "sample_data/customers.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, names)
        for command in re.findall(r"^covey ((?:cluster|assign|partition) .*)", code, re.MULTILINE):
            assert main(shlex.split(command, comments=True)) == 0
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists()
