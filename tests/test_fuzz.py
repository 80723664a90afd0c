"""Covey's own parsers on damaged input: each gives a result or a CoveyError. FUZZ=50 tries fifty times as much."""

import base64
import copy
import io
import json
import os
import random
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, column, packed, read

import covey
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.steering.actions import with_links
from covey.analysis.steering.link_files import read_links
from covey.analysis.work.answer import Answer
from covey.analysis.work.numbering import numbering_by
from covey.analysis.work.outcome import answer_for
from covey.analysis.work.way_back import go_back, set_aside
from covey.analysis.work.work import Work
from covey.constraints.links import Link
from covey.data.preparing.preparation import Preparation
from covey.data.reading import Reading
from covey.data.sources.catalogue import Drawn, File, Generated, Sample
from covey.data.sources.drawing import stroke_along
from covey.export.labels import write_labels
from covey.export.project import open_project, write_project
from covey.export.share import Analysis, from_text, to_text
from covey.lessons.registry import LESSONS

seeded = pytest.mark.parametrize("seed", range(2 * int(os.environ.get("FUZZ", 1))))
PIECES = [
    *"0123456789" * 3,
    *".,.,-+/: eE%$€()kM'\"\t;\n\r\0²٣１−",
    "1e999",
    "Sep",
    "pm",
    "T",
    "Z",
    "9" * 25,
    "NA",
    "İ",
]
ODD = [None, True, -1, 0, 1.5, 10**30, 1e308, float("nan"), "", "x", "\ud800", "=", [], [[]], [1, "a"], {}, {"x": 1}]
RECIPE = Recipe(
    Reading(None, "utf-8", ",", 1, {"bill_length_mm": "."}),
    Preparation(roles={"island": "describe"}, weights={"sex": 2.0}, missing={"body_mass_g": (3800.0,)}),
    method="kmeans",
    settings={"n_clusters": 3},
    links=(Link((0, 300), True), Link((1, 2), False)),
)


def mutated(plain, chance):
    """A copy with one part, at any depth, removed or replaced."""
    plain = parent = copy.deepcopy(plain)
    while True:
        key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not (isinstance(parent[key], dict | list) and parent[key] and chance.random() < 0.85):
            break
        parent = parent[key]
    if chance.random() < 0.15:
        del parent[key]
    else:
        parent[key] = chance.choice(ODD)
    return plain


def saved_entries():
    source = File("p.csv", Sample("penguins").file_content())
    answer = Answer(run(source, RECIPE), np.arange(3))
    work = Work(source, RECIPE, pins=(RECIPE,)).rename(answer, 0, "A").number(answer.numbering)
    work = set_aside(work, answer.result, np.arange(len(answer.labels)) == 300).skip((1, 2))
    write_project(work, answer_for(work, run(source, work.recipe)), saved := io.BytesIO())
    return {name: zipfile.ZipFile(saved).read(name) for name in zipfile.ZipFile(saved).namelist()}


def zipped(entries):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return file.getvalue()


def spliced(data, chance):
    start = chance.randrange(len(data))
    return (
        data[:start]
        + "".join(chance.choices(PIECES, k=chance.randrange(4))).encode()
        + data[start + chance.randrange(9) :]
    )


@seeded
def test_cells_of_any_spelling_keep_their_rows(seed):
    chance = random.Random(seed)
    models = ["1,234.5", "-7e-3", "04/09/2012 10:30", "4 Sep 2012", "(€1.250,50)", "12%", "2012-09-04T02:00+02:00"]
    for _ in range(60):
        model = chance.choice(models).encode()
        cells = [
            spliced(model, chance).decode(errors="ignore") if chance.random() < 0.4 else model.decode()
            for _ in range(8)
        ]
        table = {"cells": cells, "other": np.arange(8) ** 1.5}
        assert np.isfinite(X := covey.Prepare().fit_transform(pd.DataFrame(table))).all() and len(X) == 8


@seeded
def test_numbers_and_dates_come_back_as_they_were_written(seed):
    chance = random.Random(seed)
    for _ in range(10):
        values = [round(chance.gauss(0, 10 ** chance.randint(0, 9)), 2) for _ in range(9)]
        marks, form = (
            str.maketrans(",.", chance.choice([",.", ".,", " ,", "'."])),
            chance.choice(["{}", "€{}", "{} kg"]),
        )
        assert column(*(form.format(f"{value:,.2f}".translate(marks)) for value in values)) == values
        days = [datetime(1951, 1, 28) + timedelta(chance.randrange(35_000) * bool(place)) for place in range(9)]
        form = chance.choice(["%d/%m/%Y", "%m/%d/%y", "%Y.%m.%d", "%d %B %Y", "%a, %b %d, %Y", "%d-%b-%y %I:%M %p"])
        assert column(*(day.strftime(form) for day in days)) == days


@seeded
def test_damaged_tables(seed):
    chance, outcomes = random.Random(seed), set()
    for _ in range(25):
        data = b"\n".join((SAMPLES / f"{chance.choice(['customers', 'penguins'])}.csv").read_bytes().split(b"\n")[:12])
        for _ in range(chance.randint(1, 12)):
            data = spliced(data, chance)
        with suppress(covey.CoveyError):
            outcomes.add(len(covey.Prepare().fit_transform(read(data))))
    assert outcomes


@seeded
def test_damaged_files_of_links(seed):
    chance, prepared = random.Random(seed), run(Sample("iris"), Recipe(method="kmeans")).prepared
    for _ in range(60):
        with suppress(covey.CoveyError):
            links = read_links(prepared, spliced(b"first,second,link\n1,60,together\n2,70,apart\n3,4,apart\n", chance))
            assert all(0 <= row < 150 for link in with_links(prepared, Recipe(), links) for row in link.rows)


@seeded
def test_damaged_projects(seed):
    chance, entries = random.Random(seed), saved_entries()
    for _ in range(80):
        changed, name = dict(entries), chance.choice(["project.json"] * 20 + list(entries))
        is_json = name == "project.json"
        changed[name] = (
            json.dumps(mutated(json.loads(entries[name]), chance)) if is_json else spliced(entries[name], chance)
        )
        with suppress(covey.CoveyError):
            project, result = open_project(
                spliced(zipped(changed), chance) if chance.random() < 0.1 else zipped(changed)
            )
            table = project.labeller.read(File("new.csv", entries["table"].rsplit(b"\n", 9)[0]))
            (labels, is_unusual, *_), notes = project.labeller.assign(table)
            write_labels(table, labels, io.BytesIO(), "csv", project.names, is_unusual)
            assert len(labels) == len(table) and len(result.labels) == len(result.prepared.X)
            assert all(len(run(project.work.source, pin).labels) for pin in project.work.pins)
            assert len(answer_for(project.work, result).all_labels()) and go_back(project.work).source
            assert all(text.encode() for text in [*notes, project.work.source.name + "."])


@seeded
def test_damaged_links(seed):
    chance = random.Random(seed)
    originals = [
        Analysis(Sample("penguins"), RECIPE, numbering_by([4, 0, 2])),
        Analysis(Generated(300, shape="moons"), Recipe(method="dbscan", settings={"eps": 2.0}, seed=3)),
        Analysis(Drawn((stroke_along([(5, 5), (50, 50)], 3, False),)), Recipe(method="kmeans")),
        replace(LESSONS["kmeans"]().with_start(True), step=2, reveal=True),
        LESSONS["why-k"](shape="nested", separation=3.0),
    ]
    for _ in range(80):
        plain = json.loads(zlib.decompress(base64.urlsafe_b64decode(to_text(chance.choice(originals)) + "==")))
        with suppress(covey.CoveyError):
            shared = from_text(packed(mutated(plain, chance)))
            assert (
                len(run(shared.source, shared.recipe).labels) if isinstance(shared, Analysis) else shared.scene().answer
            )


@pytest.mark.parametrize(
    "plain",
    [
        {"drawn": {"strokes": [[[[5, 5]], float("nan"), False]]}, "recipe": {}},
        {"sample": {}, "recipe": {"method": "kmeans", "settings": {"n_clusters": True}}},
        {"sample": {}, "recipe": {"roles": {"\ud800": "id"}}},
        {"lesson": "kmeans", "controls": {"centres": {}}},
    ],
)
def test_links_that_fuzzing_found(plain):
    with pytest.raises(covey.CoveyError):
        from_text(packed(plain))


@pytest.mark.parametrize(
    ("old", "new"), [('"usual_gap":', '"usual_gap":{},"was":'), ('"levels":[', '"levels":1,"was":[')]
)
def test_projects_that_fuzzing_found(old, new):
    entries = saved_entries()
    text = entries["project.json"].decode()
    assert old in text
    with pytest.raises(covey.CoveyError, match="damaged"):
        open_project(zipped(entries | {"project.json": text.replace(old, new)}))
