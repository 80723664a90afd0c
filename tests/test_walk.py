"""A seeded random walk over the pages and their controls. WALKS=40 takes forty."""

import os
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from helpers import ari, blobs, file_of
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

import covey
from covey import CoveyError
from covey.analysis.judging.verdict import verdict_of
from covey.analysis.pipeline.row_marks import kept_rows
from covey.analysis.pipeline.run import model_for
from covey.analysis.steering.actions import add_links
from covey.constraints.links import Link, by_kind
from covey.data.sources.catalogue import Generated, Sample
from covey.methods.base import Steerable
from pages.server.store import workspace_of
from pages.widgets.text import safe

PAGES = ["data", "cluster", "cluster", "how-many", "steer", "steer", "compare", "explain", "learn"]
X, TRUTH = blobs([[0, 0], [9, 0], [4, 9]], 30)
TABLES = [
    file_of({"a": [1.5, 9.5]}),
    file_of({"a": [1.5, 1.5, 7], "b": ["x", "y", "x"]}),
    file_of(np.repeat([[0, 0], [1, 1]], 20, axis=0)),
    file_of({"colour": list("rgb") * 9, "flag": [True, False, None] * 9, "label": [None, "a", "b"] * 9}),
    file_of({"when": pd.date_range("2020", periods=90, freq="9D"), "![x](y)": X[:, 0] * 1e12, "label": TRUTH}),
    file_of({"id": ["same", "other"] * 45, "tiny": X[:, 0] * 1e-12, "gaps": np.where(TRUTH, X[:, 1], np.nan)}),
    file_of(np.random.default_rng(0).random((12, 70))),
    Sample("penguins"),
    Generated(200, shape="uniform"),
]


def dashboard():
    import app

    app.main()


def act(at, space, chance):
    """One thing that a visitor could do. Returns it in words."""
    roll = chance.random()
    if roll < 0.2:
        at._page_hash = calc_hash(page := chance.choice(PAGES))
        return page
    if roll < 0.24:
        space.offer(table := chance.choice(TABLES))
        return f"table {TABLES.index(table)}"
    if roll < 0.45 and at.tabs:
        for key in [key for key in at.session_state if " tab: " in key]:
            at.session_state[key] = title = chance.choice(at.tabs).label
        return title
    if roll < 0.6 and space.shown and at._page_hash == calc_hash("steer"):
        rows = chance.choices(range(len(space.shown.labels)), k=chance.choice([2, 2, 2, 7]))
        link = Link(tuple(rows), len(rows) > 2 or chance.random() < 0.5, name=chance.choice(["", "", "VIP"]))
        with suppress(CoveyError):  # a chart's picks need a browser
            space.step(space.work, lambda past: past.then(add_links(past.work, space.shown.result.prepared, [link])))
        return f"pick {rows}"
    kinds = ("button", "selectbox", "slider", "select_slider", "toggle", "radio", "button_group")
    widgets = [each for kind in kinds for each in at.get(kind) if not each.disabled and each.label != "Rows"]
    if all(each.key in ("undo", "redo") for each in widgets):
        assert "can be used as a feature" in at.error[0].value or "too few points" in at.error[0].value, at.error[
            0
        ].value
        at._page_hash = calc_hash("data")
        return "data"
    widget = chance.choice(widgets)
    if widget.type == "button":
        widget.click()
    elif widget.type == "toggle":
        widget.set_value(not widget.value)
    elif widget.type == "slider":
        widget.set_value(
            type(widget.value)(chance.choice([widget.min, widget.max, min(widget.max, widget.min + widget.step)]))
        )
    else:
        choose(widget, chance)
    return f"{widget.label}: {widget._value}"


def choose(widget, chance):
    """AppTest knows only the titles of the options, so their values are noted as they are shown."""
    values = OPTIONS[widget.key or widget.label]
    widget.set_value(
        chance.sample(values, min(3, len(values))) if isinstance(widget.value, list) else chance.choice(values)
    )


OPTIONS = {}


@pytest.fixture(autouse=True)
def remembering_options(monkeypatch):
    import streamlit as st

    def remembering(widget):
        def show(label, options, **more):
            OPTIONS[more.get("key") or label] = list(options)
            return widget(label, options, **more)

        return show

    for name in ("selectbox", "select_slider", "radio", "pills", "segmented_control"):
        monkeypatch.setattr(st, name, remembering(getattr(st, name)))


def fresh_labels(space):
    """With no cache and no earlier fit."""
    recipe, frame = space.work.recipe, space.work.source.load(space.work.recipe.reading).frame
    prepare = covey.Prepare(**recipe.preparation.changed())
    X, model = prepare.fit_transform(frame.iloc[kept_rows(recipe.aside, len(frame))]), model_for(recipe)
    return model.fit(X, None, *(by_kind(recipe.links) if isinstance(model, Steerable) else ())).labels_


@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", 4))))
def test_no_exception_and_no_stale_result(seed):
    chance, at, trail, checked = random.Random(seed), AppTest.from_function(dashboard, default_timeout=120).run(), [], 0
    space = workspace_of(at.session_state["token"])
    space.offer(TABLES[seed % len(TABLES)])
    at.run()
    for _ in range(70):
        trail.append(act(at, space, chance))
        assert not at.run().exception, (at.exception[0].stack_trace[-3:], trail[-8:])
        if any(" rows. " in each.value.replace("\\", "") + " " for each in at.main.caption[:1]) and space.shown:
            result, checked = space.shown.result, checked + 1
            assert at.header[0].value == safe(verdict_of(result).headline), trail[-8:]
            assert ari(fresh_labels(space) + 1, result.fitted.labels_ + 1) == 1, trail[-8:]
    assert checked
