import inspect
import re
import shlex
import shutil

import pytest
from helpers import run_examples

import covey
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


def public_names():
    for name in covey.__all__:
        found = getattr(covey, name)
        if inspect.ismodule(found):
            yield from (pytest.param(getattr(found, each), id=f"{name}.{each}") for each in found.__all__)
        else:
            yield pytest.param(found, id=name)


@pytest.mark.parametrize("public", list(public_names()))
def test_help_describes_every_argument_and_its_example_runs(public):
    entries = re.findall(r"^\**([\w, ]+?)(?: : .*)?\n    \S", inspect.getdoc(public), re.MULTILINE)
    arguments = [] if public is covey.CoveyError else inspect.signature(public).parameters
    assert set(arguments) <= {name for entry in entries for name in entry.split(", ")}
    if public.__module__ != "covey.spark":  # those need a session, which test_spark.py has
        assert run_examples(public)
