import io
import json
import runpy
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import plotly.graph_objects as go
import pytest
from helpers import SAMPLES, blobs, cluster, file_of

import covey
from covey import CoveyError
from covey.analysis.assigning.labeller import labeller_of
from covey.analysis.describing.explanation import explain
from covey.analysis.describing.stability import stability_of
from covey.analysis.judging.verdict import verdict_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.work.answer import Answer
from covey.analysis.work.aside import keeping_the_rest, setting_aside
from covey.analysis.work.outcome import answer_for
from covey.analysis.work.work import Work
from covey.cli import main
from covey.constraints.links import Link
from covey.data.sources.catalogue import Drawn, File, Generated, Sample
from covey.data.sources.drawing import stroke_along
from covey.export.labels import write_labels
from covey.export.project import open_project, read_project, write_project
from covey.export.report import write_report
from covey.export.script import script_of
from covey.methods.registry import METHODS

FIXTURE = Path(__file__).parent / "fixtures" / "version_1.covey"
STEERED = Recipe(
    method="kmeans", settings={"n_clusters": 4}, links=(Link((0, 1), True), Link((5, 9), False))
).preparing(weights={"Age": 2.0})


def answer_of(source, recipe, names=None):
    result = run(source, recipe)
    return Answer(result, np.arange(result.k)[::-1] + 1, names or {})


def written(write, *arguments):
    write(*arguments, file := io.BytesIO())
    return file.getvalue()


def rewritten(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        change(contents := json.loads(old.read("project.json")))
        for name in old.namelist():
            new.writestr(name, json.dumps(contents) if name == "project.json" else old.read(name))
    return file.getvalue()


def test_rules_names_and_warnings():
    X, truth = blobs([[20, 0], [60, 0]], spread=2)
    answer = answer_of(
        file_of({"age": X[:, 0], "kind": np.array(["a", "b"])[truth]}),
        Recipe(method="kmeans", settings={"n_clusters": 2}),
    )
    young = answer.result.labels[0]
    rule = explain(answer.result).rules[young]
    assert (rule.precision, rule.recall) == (1, 1) and "where kind is a" in rule.warning
    assert answer.names()[answer.numbers[young]] == "Younger, kind a"


def test_a_rule_scores_as_it_reads():
    result = run(Sample("iris"), Recipe(method="kmeans", settings={"n_clusters": 3}))
    for number, rule in explain(result).rules.items():
        met = np.ones(150, bool)
        for condition in rule.text.split(" and "):
            name, sign, cut = condition.rsplit(" ", 2)
            met &= (result.prepared.table.frame[name] >= float(cut)) == (sign == "≥")
        hits = (met & (result.labels == number)).sum()
        assert (rule.precision, rule.recall) == (hits / met.sum(), hits / result.sizes[number])


def test_stability_tells_real_clusters_from_slices():
    assert stability_of(cluster(blobs([[0, 0], [12, 0]])[0], "kmeans", n_clusters=2)).jaccard.min() > 0.99
    assert (
        stability_of(cluster(np.random.default_rng(0).normal(size=(600, 6)), "kmeans", n_clusters=4)).jaccard.max()
        < 0.75
    )


@pytest.mark.parametrize(
    ("source", "recipe"),
    [
        (Sample(), Recipe()),
        (Sample(), setting_aside(STEERED, 2000, np.arange(2000) % 7 == 3)),
        (Generated(rows=500), Recipe(method="dbscan")),
        (Drawn((stroke_along([(20, 50), (120, 50)], 4, False),)), Recipe(method="kmeans")),
        (File("shop.csv", Sample().file_content()), STEERED),
    ],
)
def test_the_script_gives_the_same_labels(source, recipe, tmp_path, monkeypatch):
    answer = answer_of(source, recipe, {1: 'it\'s "odd"\n'})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["script.py"])
    if isinstance(source, File):  # the only table that the user has a file of
        Path(source.name).write_bytes(source.data)
    Path("script.py").write_text(script_of(source, answer), "utf-8")
    runpy.run_path("script.py")
    assert pd.read_csv("labels.csv")["cluster"].tolist() == answer.all_labels().tolist()


def test_a_project_reopens_as_it_was_left():
    recipe = setting_aside(STEERED, 2000, np.arange(2000) % 7 == 3)
    answer = answer_of(Sample(), recipe)
    pins = (Recipe(method="kappa", settings={"members": ("pam", "lloyd")}),)
    work = Work(Sample(), recipe, pins=pins).rename(answer, 2, "Mine")
    project, result = open_project(written(write_project, work, answer))
    assert project.work == work and answer_for(project.work, result).own_names == {2: "Mine"}
    assert (result.labels == answer.result.labels).all() and recipe.links[1].rows == (4, 8)
    assert (project.labeller.assign(project.labeller.read(project.work.source))[0].labels == answer.all_labels()).all()


def test_version_1_opens_with_its_labels_even_if_the_method_has_changed():
    for data in (
        FIXTURE.read_bytes(),
        rewritten(FIXTURE.read_bytes(), lambda contents: contents["recipe"]["settings"].update(n_clusters=6)),
    ):
        project, result = open_project(data)
        assert answer_for(project.work, result).own_names == {0: "Small flowers"}
        assert len(project.work.pins) == len(project.work.recipe.links) == 1
        assert covey.metrics.agreement(project.labeller.labels[:140], result.labels)["ARI"] == 1
    assert verdict_of(result).headline.startswith("3 clusters, as saved.")


def test_bad_projects_get_a_clear_message():
    good = FIXTURE.read_bytes()
    with pytest.raises(CoveyError, match="newer Covey"):
        read_project(rewritten(good, lambda contents: contents.update(version=3)))
    damages = [
        lambda c: c.pop("names"),
        lambda c: c["labeller"]["encodings"].pop(),
        lambda c: c["recipe"].update(links=7),
    ]
    for bad in (
        good[:-40],
        b"a,b\n1,2\n",
        good[:200] + bytes(50) + good[250:],
        *(rewritten(good, each) for each in damages),
    ):
        with pytest.raises(CoveyError, match="damaged"):
            read_project(bad)


@pytest.mark.parametrize("method", METHODS)
def test_assign_for_every_method(method, tmp_path):
    X, truth = blobs([[0, 0], [14, 0], [5, 14]])
    table = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "kind": np.array(list("abc"))[truth]})
    table.to_csv(old := tmp_path / "old.csv", index=False)
    odd = pd.DataFrame({"x": [np.nan, 0.1, 90], "y": [14, 0.1, -90], "kind": ["c", "unseen", "a"]})
    pd.concat([table[::-1], odd])[["kind", "y", "x"]].to_csv(new := tmp_path / "new.csv", index=False, sep=";")
    out, project, k = tmp_path / "out.csv", tmp_path / "p.covey", ["-k", "3"] * (not METHODS[method].finds_k)
    assert main(["cluster", str(old), "--out", str(out), "--save", str(project), "--method", method, *k]) == 0
    labels = pd.read_csv(out)["cluster"].to_numpy()
    assert main(["assign", str(project), str(new), "--out", str(out)]) == 0
    found = pd.read_csv(out, sep=";")
    assert (
        (found["cluster"][:300][::-1] == labels).all()
        and found["unusual"].iloc[-1]
        and not (found["unusual"] & (found["cluster"] >= 0))[:300].any()
    )


def test_assign_names_a_missing_column_and_keeps_links_and_conventions():
    labeller = labeller_of(answer := answer_of(Sample(), STEERED))
    lines = Sample().file_content().decode().splitlines()
    table = labeller.read(File("next.csv", "\n".join(lines[2:14]).encode()))
    assert (labeller.assign(table)[0].labels == answer.labels[:11]).all()
    odd = labeller.read(File("odd.csv", "\n".join([lines[2], "C9;;;;;;;;;Gold;;", *lines[3:14]]).encode()))
    found, notes = labeller.assign(odd)
    assert found.is_unusual[0] and "never saw: Gold" in notes[-1]
    whole = answer.result.prepared.table.frame
    with pytest.raises(CoveyError, match="Every cell of “Age” is blank"):
        labeller.assign(labeller.read(file_of(whole.assign(Age=np.nan))))
    with pytest.raises(CoveyError, match="lacks the column “Age”"):
        labeller.assign(labeller.read(file_of(whole.drop(columns="Age"))))


def test_text_stays_text_in_the_workbook_and_the_report():
    source = file_of({"</script><img src=x>": [-1.5, -2, 9, 9.5] * 5, "zip": ["01234", "=1+1", "-5", "http://a.b"] * 5})
    answer = answer_of(source, Recipe(method="kmeans", settings={"n_clusters": 2}), {1: "=<b>x</b>"})
    write_labels(answer.result.prepared.whole, answer.all_labels(), file := io.BytesIO(), "xlsx", answer.names())
    rows = list(openpyxl.load_workbook(file).active.iter_rows(min_row=2))
    assert [row[0].value for row in rows[:2]] == [-1.5, -2] and [row[1].value for row in rows[:2]] == ["01234", "=1+1"]
    assert {cell.data_type for row in rows for cell in row} == {"n", "s"} and "=<b>x</b>" in {
        row[3].value for row in rows
    }
    report = written(write_report, answer).decode()
    assert "<img src=x>" not in report and "<b>x</b>" not in report and "=&lt;b&gt;x&lt;/b&gt;" in report


def test_each_figure_is_one_valid_call():
    table = covey.read_table(SAMPLES / "penguins.csv")
    X = covey.Prepare().fit_transform(table)
    labels, plot = covey.KMeans(3, random_state=0).fit_predict(X), covey.plot
    columns = [plot.distribution(table[name], labels) for name in ("island", "body_mass_g")]
    for figure in (
        plot.clusters(table, labels),
        plot.profiles(table, labels),
        plot.silhouettes(X, labels),
        plot.how_many(table, 5),
        *columns,
    ):
        assert go.Figure(figure.to_dict()).data


@pytest.mark.parametrize(("method", "kept", "k"), [("kmeans", [0, 2], 2), ("auto", [0, 2], 2), ("auto", [1], 0)])
def test_setting_whole_clusters_aside_lowers_k(method, kept, k):
    labels = np.array([0, 0, 1, 1, 2, -1])
    recipe = keeping_the_rest(Recipe(method=method, settings={"n_clusters": 3}), labels, ~np.isin(labels, kept))
    assert recipe.settings == {"n_clusters": k}
