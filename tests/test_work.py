"""The user's work: names, numbers, the way back, other readings and undo, through the pure actions."""

import io

import numpy as np
import pandas as pd
import pytest
from analyst import Analyst
from helpers import ari, blobs, file_of

from covey import CoveyError
from covey.analysis.judging.comparisons import captions
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import prepare
from covey.analysis.pipeline.steps import load
from covey.analysis.steering.actions import add_links
from covey.analysis.steering.link_files import read_links
from covey.analysis.work import history
from covey.analysis.work.history import History
from covey.analysis.work.rereading import lost_by, reread
from covey.analysis.work.way_back import go_back, restore, set_aside, waiting_links
from covey.analysis.work.work import Work
from covey.cli import main
from covey.constraints.links import Link
from covey.data.reading import Reading
from covey.data.sources.catalogue import File, Generated, Sample
from covey.export.project import open_project
from covey.export.share import Analysis, from_text, to_text


def customers(k):
    return Analyst(Work(Sample(), Recipe(method="kmeans", settings={"n_clusters": k})))


def named_rows(answer):
    return {text: np.flatnonzero(answer.all_labels() == number).tolist() for number, text in answer.own_names.items()}


def test_the_name_of_a_cluster_set_aside_goes_to_no_other_rows_and_returns_with_them():
    analyst = customers(5)
    for number, text in enumerate(["VIP", "B", "C", "D", "E"]):
        analyst.rename(number, text)
    before = named_rows(analyst.answer)
    assert sorted(analyst.set_aside(analyst.answer.labels == 0).own_names.values()) == ["B", "C", "D", "E"]
    for k in (5, 6, 12):
        now = named_rows(analyst.do(Work.change_settings, n_clusters=k))
        assert "VIP" not in now
        assert all(2 * len(np.intersect1d(rows, before[text])) > len(before[text]) for text, rows in now.items())
    assert named_rows(analyst.do(go_back)) == before


def test_a_name_does_not_spread_to_a_cluster_that_swallows_its_rows_and_can_be_taken_away():
    analyst = customers(14)
    smallest = int(np.bincount(analyst.answer.labels).argmin())
    before = named_rows(analyst.rename(smallest, "Few"))
    assert analyst.do(Work.change_settings, n_clusters=2).own_names == {}
    assert named_rows(analyst.do(Work.change_settings, n_clusters=14)) == before
    assert analyst.rename(smallest, " ").own_names == {}


def test_two_named_clusters_that_merge_take_neither_name():
    X, truth = blobs([[0, 0], [0, 0], [12, 0], [60, 60]], 50)
    analyst = Analyst(Work(file_of(pd.DataFrame(X)), Recipe(method="kmeans", settings={"n_clusters": 3})))
    for group, text in [(0, "Large"), (2, "Small"), (3, "Far")]:
        analyst.rename(int(analyst.answer.labels[truth == group][0]), text)
    before = named_rows(analyst.answer)
    assert [len(before[text]) for text in ("Large", "Small", "Far")] == [100, 50, 50]
    assert named_rows(analyst.do(Work.change_settings, n_clusters=2)) == {"Far": before["Far"]}
    assert named_rows(analyst.do(Work.change_settings, n_clusters=3)) == before


def test_links_among_rows_set_aside_are_counted_until_they_return():
    analyst = customers(5)
    for row in (0, 2, 4):
        analyst.link(row, row + 1)
    analyst.set_aside(np.arange(len(analyst.answer.labels)) < 2)
    analyst.set_aside(np.arange(len(analyst.answer.labels)) < 1)
    assert (waiting_links(analyst.work), len(analyst.work.recipe.links)) == (2, 1)
    assert "some rows set aside" in captions({"A": analyst.work.recipe})["A"]
    analyst.do(go_back)
    assert (waiting_links(analyst.work), len(analyst.work.recipe.links)) == (1, 2)


def test_numbers_have_no_gaps_while_colours_follow_the_rows_also_in_a_project_and_a_link(tmp_path):
    analyst = customers(14)
    many, two = analyst.answer, analyst.do(Work.change_settings, n_clusters=2)
    assert set(two.all_labels()) == {0, 1} != set(two.colour_labels)
    for colour in two.colours:
        assert (two.colour_labels[many.colour_labels == colour] == colour).mean() > 0.5
    project, table, out = (tmp_path / name for name in ("p.covey", "in.csv", "out.csv"))
    project.write_bytes(analyst.saved())
    table.write_bytes(Sample().file_content())
    assert main(["assign", str(project), str(table), "--out", str(out)]) == 0
    assert np.array_equal(pd.read_csv(out, sep=";")["cluster"], two.all_labels())
    shared = from_text(to_text(Analysis(Sample(), analyst.work.recipe, analyst.work.numbering)))
    for work in (Work(shared.source, shared.recipe).number(shared.numbering), open_project(analyst.saved())[0].work):
        assert Analyst(work).answer.numbering == two.numbering


def test_colours_and_names_come_back_with_k_and_follow_a_new_seed():
    source = file_of(blobs([[0, 0], [20, 0], [0, 20]], spread=[1, 1, 3])[0])
    analyst = Analyst(Work(source, Recipe(method="kmeans", settings={"n_clusters": 3})))
    three = analyst.rename(int(analyst.answer.labels[0]), "Mine").colour_labels
    assert np.array_equal(analyst.do(Work.change_settings, n_clusters=4).colour_labels[:200], three[:200])
    assert np.array_equal(analyst.do(Work.change_settings, n_clusters=3).colour_labels, three)
    assert np.array_equal(analyst.do(Work.edit, seed=5).colour_labels, three)
    assert analyst.answer.short_name(analyst.answer.labels[0]) == "Mine"


def test_a_project_reopens_with_its_way_back():
    analyst = customers(5)
    analyst.link(*np.flatnonzero(analyst.answer.labels == 0)[:2].tolist())
    analyst.rename(0, "VIP")
    wide = analyst.do(Work.pin, analyst.work.recipe)
    analyst.set_aside(wide.labels == 0)
    later = Analyst(open_project(analyst.saved())[0].work)
    assert later.work == analyst.work and later.answer.result.k == 4
    back = later.do(go_back)
    assert later.work.recipe == wide.work.recipe and later.work.pins == wide.work.pins
    assert (back.numbering, back.own_names) == (wide.numbering, {0: "VIP"})


def test_going_back_keeps_the_links_names_and_pins_made_since_and_twice_does_no_harm():
    analyst = customers(5)
    analyst.set_aside(analyst.answer.labels == 0)
    analyst.link(*np.flatnonzero(analyst.answer.labels == 1)[-2:].tolist())
    analyst.rename(2, "Since")
    narrow, links = analyst.do(Work.pin, analyst.work.recipe), analyst.linked_rows()
    assert "Since" in analyst.do(go_back).own_names.values() and analyst.linked_rows() == links
    assert go_back(analyst.work) == analyst.work
    wide = analyst.work.recipe
    assert np.array_equal(analyst.do(restore, analyst.work.pins[0]).all_labels(), narrow.all_labels())
    assert go_back(analyst.work).recipe == wide


def test_going_back_is_refused_if_it_would_make_the_links_contradict():
    analyst = customers(5)
    analyst.link(0, 1)
    analyst.link(0, 2)
    analyst.set_aside(np.arange(2000) == 0)
    analyst.link(0, 1, together=False)
    with pytest.raises(CoveyError, match="clash with a newer one"):
        go_back(analyst.work)


def test_an_action_on_the_rows_of_an_older_screen_is_refused():
    analyst = customers(5)
    old = analyst.answer
    analyst.set_aside(old.labels == 0)
    for action, *arguments in (
        (Work.rename, old, 1, "Late"),
        (add_links, old.result.prepared, [Link((0, 1), True)]),
        (set_aside, old.result, old.labels == 1),
    ):
        with pytest.raises(CoveyError, match="rows have changed"):
            action(analyst.work, *arguments)


def test_a_link_keeps_the_chosen_runner_up_and_undo_restores_it():
    analyst = Analyst(Work())
    best, chosen = analyst.answer, analyst.do(Work.change_settings, alternative=1)
    linked = analyst.link(*np.flatnonzero(chosen.labels == chosen.labels[0])[:2].tolist())
    assert ari(chosen.labels, linked.labels) > max(0.9, ari(best.labels, linked.labels))
    assert np.array_equal(analyst.step(History.undo).labels, chosen.labels)


def test_an_encoding_keeps_a_date_order_and_a_role_though_it_respells_their_columns():
    source = File("t.csv", "départ,größe,x\n01/02/2020,1,2.5\n03/04/2020,5,7.5\n05/06/2020,2,1.5\n".encode())
    work = reread(Work(source), Reading(day_first={"départ": False})).edit_preparation(roles={"größe": "describe"})
    work = reread(work, Reading(encoding="cp1252", day_first=work.recipe.reading.day_first))
    table = load(source, work.recipe.reading)
    date, size, _ = table.frame
    assert date != "départ" and table.frame[date][0].month == 1 and work.recipe.preparation.roles == {size: "describe"}


def test_each_sheet_keeps_its_own_work_also_in_a_project():
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for seed, sheet in enumerate(("One", "Two")):
            table = pd.DataFrame(blobs([[0, 0, 0], [9, 9, 9]], 20, seed=seed)[0], columns=list("abc"))
            table.to_excel(book, sheet_name=sheet, index=False)
    recipe = Recipe(method="kmeans", links=(Link((0, 1), True),)).preparing(roles={"c": "ignore"})
    first = Work(File("book.xlsx", file.getvalue()), recipe)
    second = reread(first, Reading("Two"))
    assert second.recipe == Recipe(Reading("Two")) and lost_by(first, second) == []
    reopened = open_project(Analyst(second.use_method("kmeans")).saved())[0].work
    assert reread(second, Reading("One")).recipe == reread(reopened, Reading("One")).recipe == recipe


def test_a_reading_that_changes_the_rows_takes_no_link_along_and_says_so():
    work = Work(Sample("iris"), Recipe(links=(Link((0, 1), True),)))
    changed = reread(work, Reading(header_row=0))
    assert changed.recipe.links == () and lost_by(work, changed) == ["1 link"]
    assert lost_by(work, reread(work, Reading(encoding="cp1252"))) == []
    assert lost_by(work, work.edit(links=(Link((5, 6), True),))) == ["1 link"]  # as by a project of the same sample


def test_captions_tell_runs_apart():
    recipes = [
        *(Recipe(method="kappa", settings={"members": each}) for each in [("pam", "lloyd"), ("pam", "macqueen")]),
        *(Recipe(links=(Link((0, row), True),)) for row in (1, 2, 3)),
        *(Recipe().preparing(weights={"Age": weight}) for weight in (2.0, 3.0)),
        *(Recipe(Reading(decimal={"Age": mark})) for mark in ".,"),
    ]
    found = captions(dict(zip("ABCDEFGHI", recipes, strict=True)))
    assert len(set(found.values())) == 9 and found["D"] == "Auto, 1 link, differs from C in its links"


def test_a_misspelt_first_line_of_links_is_no_header():
    prepared = prepare(Sample("iris"), Recipe())
    with pytest.raises(CoveyError, match="“togther” is neither"):
        read_links(prepared, b"1,2,togther\n3,4,apart\n")
    assert read_links(prepared, b"first,second,link\n3,4,apart\n") == [Link((2, 3), False)]


def test_generated_data_reopens_as_such():
    analyst = Analyst(Work(Generated(300), Recipe(method="kmeans")))
    assert open_project(analyst.saved())[0].work == analyst.work


def test_the_history_is_bounded_in_steps_and_in_bytes_but_always_has_the_last_table(monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 2_500_000)
    steps = History(Work(File("first", bytes(1_000_000))))
    for seed in range(150):
        steps = steps.then(steps.work.edit(seed=seed))
    assert len(steps.past) == history.MOST_STEPS and steps.bytes_held() < 1_100_000
    for name in "abcdef":
        steps = steps.then(Work(File(name, bytes(1_000_000))))
    assert [work.source.name for work in steps.past] == ["d", "e"]
    steps = steps.then(Work(File("huge", bytes(9_000_000)))).then(Work())
    assert [work.source.name for work in steps.past] == ["huge"]
