"""Next month's file, and the projects and links of format 1."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import FIXTURES, ari, blobs, file_of

from covey import Prepare
from covey.analysis.assigning.labeller import labeller_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.work.answer import Answer
from covey.analysis.work.outcome import answer_for
from covey.cli import main
from covey.constraints.links import Link
from covey.data.reading import Reading
from covey.data.sources import large
from covey.data.sources.catalogue import File
from covey.data.streams import text
from covey.errors import CoveyError
from covey.export.project import open_project, write_project
from covey.export.share import from_text

X, TRUTH = blobs([[30, 60], [60, 90]], 100, 3)
TABLE = pd.DataFrame(
    {
        "Age": X[:, 0].round(),
        "weight": [f"{each:.1f} kg" for each in X[:, 1]],
        "height": (X[:, 1] + 100).round(1),
        "share": [f"{each:.0f}%" for each in X[:, 0]],
        "member": np.where(TRUTH, "yes", "no"),
        "vip": TRUTH,
    }
)
TWO = Recipe(method="kmeans", settings={"n_clusters": 2})


def labeller_for(source, recipe=TWO):
    return labeller_of(Answer(run(source, recipe), np.arange(2)))


def assigned(table, labeller=None):
    labeller = labeller or labeller_for(file_of(TABLE))
    found, notes = labeller.assign(labeller.read(table if isinstance(table, File) else file_of(table)))
    return found.labels, " ".join(notes)


def test_one_row_other_spellings_and_one_new_answer():
    expected, notes = assigned(TABLE)
    assert ari(TRUTH, expected) == 1 and not notes
    assert assigned(TABLE[-1:].rename(columns=str.lower))[0] == expected[-1]
    labels, notes = assigned(TABLE.assign(vip=TABLE["member"], member=["maybe", *TABLE["member"][1:]]))
    assert (labels == expected).all() and "“member” has 1 cell that cannot be read as yes or no" in notes
    assert assigned(TABLE.assign(member=TRUTH))[1] == ""


def test_another_unit_is_named():
    with pytest.raises(CoveyError, match=r"should hold numbers in kg, but holds values like “[\d.]+ lb”"):
        assigned(TABLE.assign(weight=TABLE["weight"].str.replace("kg", "lb")))
    with pytest.raises(CoveyError, match="“share” had % signs"):
        assigned(TABLE.assign(share=X[:, 0].round()))
    assert not assigned(TABLE.assign(share=X[:, 0].round() / 100))[1]
    assert "“height” lie outside" in assigned(TABLE.assign(height=TABLE["height"] / 2.54))[1]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("view", ["Never", "Often"], [1, 4]),
        ("embedding", ["[0.5, 1.5]", "[2.5, 3.5]"], ["[1, 2, 3]", "[4, 5, 6]"]),
    ],
)
def test_a_feature_that_is_of_no_use_is_refused_from_20_rows(name, old, new):
    labeller = labeller_for(file_of(TABLE.assign(**{name: np.take(old, TRUTH)})))
    table = TABLE.assign(**{name: np.take(new, TRUTH)})
    assert name in assigned(table[:19], labeller)[1]
    with pytest.raises(CoveyError, match=f"No cell of “{name}” is like those"):
        assigned(table[:20], labeller)


def test_a_level_that_was_lacking_takes_its_place_on_the_scale():
    prepare = Prepare(scale="none").fit(pd.DataFrame({"view": ["Disagree", "Agree", "Strongly agree"] * 3}))
    new = pd.DataFrame({"view": ["Strongly disagree", "Disagree", "Neutral", "Agree"]})
    assert prepare.transform(new)[:, 0].tolist() == [0, 1, 1.5, 2]


def test_the_projects_header_row_separator_and_encoding_apply():
    def saved(rows):
        lines = [f"{each:.0f}:{'Łódź' if each < 45 else 'Kraków'}" for each in X[rows, 0]]
        return File("t.txt", "\n".join(["age:town", "1:2", *lines]).encode("cp1250"))

    recipe = Recipe(Reading(None, "cp1250", ":", 2), method="kmeans", settings={"n_clusters": 2})
    labels, notes = assigned(saved(slice(95, 105)), labeller_for(saved(slice(200)), recipe))
    assert ari(TRUTH[95:105], labels) == 1 and "never saw" not in notes


@pytest.mark.parametrize(("ids", "follows"), [(np.arange(1, 201), False), ([f"C{row}" for row in range(200)], True)])
def test_a_link_follows_an_id_but_not_a_row_counter(ids, follows):
    recipe = Recipe(method="kmeans", settings={"n_clusters": 2}, links=(Link((0, 198, 199), True),))
    labeller = labeller_for(file_of(table := TABLE.assign(id=ids)), recipe)
    assert assigned(table[:150], labeller)[0][0] == labeller.labels[199] != labeller.labels[1]
    other = table.iloc[[*range(1, 200), 0]].assign(id=ids)
    assert (assigned(other, labeller)[0][0] == labeller.labels[199]) == follows


def test_a_stream_counts_the_whole_file(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(large, "LARGE_BYTES", 1000)
    monkeypatch.setattr(large, "_SAMPLE_ROWS", 500)
    monkeypatch.setattr(text, "CHUNK", 9000)
    points, truth = blobs([[0, 0], [20, 20]], 3000)
    points[::50] = np.random.default_rng(0).uniform(-20, 40, (120, 2))
    table = pd.DataFrame(
        {"x": points[:, 0], "y": [f"{each:.2f} kg" for each in points[:, 1]], "plan": np.take(["a", "b"], truth)}
    )
    table.loc[5997, "y"], table.loc[5998, "plan"] = "44 lb", "gold"
    table.to_csv(path := tmp_path / "in.csv", index=False)
    assert main(["cluster", str(path), "--out", str(tmp_path / "out.csv"), "--method", "dbscan"]) == 0
    said, noise = capsys.readouterr(), (pd.read_csv(tmp_path / "out.csv")["cluster"] == -1).sum()
    assert noise > 60 and f"{noise} rows of noise" in said.out
    assert "“44 lb”" in said.err and "never saw: gold" in said.err


@pytest.mark.parametrize("name", ["version_1", "version_1_untidy", "version_1_survey"])
def test_a_project_of_format_1_opens_whole_and_is_saved_again_as_it_was(name, tmp_path):
    path = FIXTURES / f"{name}.covey"
    saved = np.frombuffer(zipfile.ZipFile(path).read("labels"), "<i4")
    project, result = open_project(path.read_bytes())
    work, answer = project.work, answer_for(project.work, result)
    assert answer.labels.tolist() == saved[saved >= 0].tolist() and answer.own_names
    assert all(len(run(work.source, pin).labels) == len(result.labels) for pin in work.pins)
    labels = assigned(work.source, project.labeller)[0]
    assert labels[labels >= 0].tolist() == saved[saved >= 0].tolist()
    with (tmp_path / "again.covey").open("wb") as file:
        write_project(work, answer, file)
    again, reopened = open_project((tmp_path / "again.covey").read_bytes())
    assert (again.work.recipe, again.work.pins, again.work.names) == (work.recipe, work.pins, work.names)
    assert np.array_equal(answer_for(again.work, reopened).labels, answer.labels)


@pytest.mark.parametrize("k", [3, 6], ids=["fitted again", "as saved"])
def test_a_project_of_format_1_with_gaps_in_its_numbers_keeps_them_until_it_is_changed(k):
    old, file = zipfile.ZipFile(FIXTURES / "version_1.covey"), io.BytesIO()
    contents, spread = json.loads(old.read("project.json")), {0: 11, 1: 2, 2: 7}
    contents["recipe"]["settings"]["n_clusters"] = k
    for part in ("names", "own_names"):
        contents[part] = {spread.get(int(number), number): name for number, name in contents[part].items()}
    pinned = contents["labeller"]["pinned"]
    pinned.update({row: spread[number] for row, number in pinned.items()})
    entries = {name: old.read(name) for name in old.namelist()} | {"project.json": json.dumps(contents)}
    for name in ("labels", "numbers"):
        entries[name] = np.array(
            [spread.get(each, each) for each in np.frombuffer(entries[name], "<i4")], "<i4"
        ).tobytes()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    project, result = open_project(file.getvalue())
    answer = answer_for(project.work, result)
    assert answer.own_names == {11: "Small flowers"}
    assert np.array_equal(answer.all_labels(), np.frombuffer(entries["labels"], "<i4"))
    assert np.array_equal(assigned(project.work.source, project.labeller)[0], answer.all_labels())
    work = project.work.change_settings(n_clusters=4)
    assert sorted(answer_for(work, run(work.source, work.recipe), answer).numbers) == [0, 1, 2, 3]


def test_links_of_format_1_keep_their_rows_though_blank_rows_are_now_kept():
    project, result = open_project((FIXTURES / "version_1_untidy.covey").read_bytes())
    (link,) = project.work.recipe.links
    assert result.prepared.table.frame["id"][list(link.rows)].astype(int).tolist() == [31, 52]
    assert project.work.recipe.preparation.weights == {"view": 2}
    assert result.prepared.preparation.roles_["InvoiceNo"].role == "feature"


def test_a_share_link_of_format_1_opens():
    recipe = from_text(
        "eNo9jUsKAyEQRO_Sawn5LEK8irhwZjpOM_6wlQQG7x51kV1BvVd1AhufHII8_wkSBlspMDQBGVdKs87RIY9A7EzYOrchr5kWHByv"
        "Zro5LpULCHDRgnwbxyjgg2T3MmXGL8j75doVj2WPY-fwaPpbdygcnVJKPcTt9dSi5Ipijmjd2g8KBjpc"
    ).recipe
    expected = Recipe(method="kmeans", links=(Link((3, 200), True),))
    assert recipe == expected.preparing(roles={"island": "describe"}, scale="robust", log=False, weights={"sex": 2.0})
