import io
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from analyst import Analyst
from helpers import SAMPLES, ari, blobs, file_of
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness

import covey
from covey import Auto, CoveyError
from covey.analysis.describing.rows import rows_with_ids
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.steering.actions import merge_clusters, name_from_column, name_rows, next_question, split_cluster
from covey.analysis.steering.changes import telling_columns
from covey.analysis.steering.link_files import read_links
from covey.analysis.views.projection import default_view, project
from covey.analysis.work.way_back import go_back
from covey.analysis.work.work import Work
from covey.data.sources.catalogue import Sample
from covey.export.links import write_links
from covey.export.project import open_project
from covey.export.script import script_of
from covey.figures.scatter import scatter_figure

SQUARE, CORNER = blobs([[0, 0], [11, 0], [0, 10], [11, 10]])


def groups(labels):
    return {frozenset(np.flatnonzero(labels == each).tolist()) for each in set(labels.tolist())}


@pytest.fixture(scope="module")
def customers():
    return Auto(random_state=0).fit(covey.Prepare().fit_transform(covey.read_table(SAMPLES / "customers.csv")))


def test_the_links_that_once_shattered_the_customers():
    analyst = Analyst(Work())
    prepared, start = analyst.answer.result.prepared, analyst.answer
    parted = analyst.link(*rows_with_ids(prepared, ["C00502", "C00008"]), together=False)
    assert parted.result.k == 6 and len(groups(start.labels) & groups(parted.labels)) == 4
    assert parted.change.startswith("Split Cluster ") and f"has {len(parted.moved)}" in parted.change
    analyst = Analyst(Work())
    assert analyst.link(*rows_with_ids(prepared, ["C00911", "C01141"])).change.startswith("Joined Cluster")
    assert analyst.link(*rows_with_ids(prepared, ["C00563", "C01355"]), together=False).result.k <= 5


@pytest.mark.parametrize("earlier", [0, 1])
def test_a_link_changes_only_the_clusters_of_its_rows(customers, earlier):
    random = np.random.default_rng(earlier)
    for _ in range(15):
        links = [[], []]
        for _ in range(earlier + 1):
            before = customers.steer(*links).labels_
            pair = random.choice(len(before), 2, replace=False)
            links[int(before[pair[0]] == before[pair[1]])].append(pair)
        after = customers.steer(*links).labels_
        assert {rows for rows in groups(before) if rows.isdisjoint(pair)} <= groups(after) != groups(before)


def test_in_a_sampled_table_too_and_new_rows_follow():
    X, truth = blobs([[0, 0, 0, 0], [5, 0, 0, 0], [0, 5, 0, 0]], 3000)
    model = Auto(random_state=0).fit(X)
    before, ends = model.labels_, np.argsort(np.where(truth == 0, X[:, 3], 0))[[30, -30]]
    after = model.steer(cannot_link=[ends]).labels_
    assert len(groups(before) & groups(after)) == 2 and np.bincount(after).min() > 300
    assert (model.predict(X) == after).mean() > 0.97


def test_a_borderline_row_moves_without_joining_the_clusters():
    X, truth = blobs([[0, 0], [5, 0], [0, 7], [6, 8]], 300)
    model = Auto(random_state=0).fit(X)
    own = np.flatnonzero(model.labels_ == model.labels_[X[:600, 0].argmin()])
    edge, middle = own[X[own, 0].argmax()], 300 + np.abs(X[300:600] - [5, 0]).sum(axis=1).argmin()
    assert model.steer([(edge, middle)]).n_clusters_ == 4 and ari(truth, model.labels_) > 0.9


def test_named_rows_teach_a_grouping_and_its_columns():
    random = np.random.default_rng(1)
    X, _ = blobs(np.eye(3, 6) * 7, 200)
    wanted = random.integers(2, size=len(X))
    X[:, 5] = 0.6 * X[:, 5] + 2.4 * wanted
    model, named = Auto(random_state=0).fit(X), {}
    assert ari(wanted, model.labels_) < 0.3 and len(set(model.labels_[model.suggest_rows(3)])) == 3
    for _ in range(25):
        (row,) = model.suggest_rows(1)
        assert row not in named
        named[row] = "ab"[wanted[row]]
        model.steer(named=named)
    assert ari(wanted, model.labels_) > 0.7 and model.column_weights().argmax() == 5
    assert all(model.cluster_names()[model.labels_[row]] == name for row, name in named.items())


@pytest.mark.parametrize("method", [Auto, covey.SSMD, lambda **seed: covey.KMeans(4, **seed)])
def test_names_hold_beside_links(method):
    named = {0: "a", 100: "a", 1: "b", 200: 7}
    labels = method(random_state=0).fit(SQUARE, must_link=[(200, 300)], named=named).labels_
    assert all((labels[a] == labels[b]) == (named[a] == named[b]) for a, b in combinations(named, 2))
    assert labels[200] == labels[300]


def test_bad_names_are_refused():
    model = Auto(random_state=0).fit(SQUARE)
    for named, cause in (([1, 2], "must map"), ({400: "a"}, "from 0 to 399"), ({n: n for n in range(99)}, "at most")):
        with pytest.raises(CoveyError, match=cause):
            model.steer(named=named)
    with pytest.raises(CoveyError, match="contradict"):
        model.steer([(0, 1)], named={0: "a", 1: "b"})


def test_a_lasso_that_catches_a_few_strangers_does_not_take_their_cluster():
    lasso = [(0, row) for row in [*range(1, 80), 100, 101]]
    assert Auto(random_state=0).fit(SQUARE, must_link=lasso).n_clusters_ == 4


def test_links_that_point_to_another_view_offer_it():
    X, truth = blobs([[x + far, 0] for far in (0, 100, 200) for x in (0, 7)], 60)
    model = Auto(random_state=0).fit(X)
    wanted = truth if model.n_clusters_ == 3 else truth // 2
    pairs = [(0, 60), (120, 180)]
    links = {"cannot_link" if model.n_clusters_ == 3 else "must_link": pairs}
    assert model.suggest_view() == 0 and ari(wanted, model.steer(**links).labels_) < 0.9
    assert ari(wanted, model.steer(**links, view=model.suggest_view()).labels_) > 0.98


@pytest.mark.parametrize("recipe", [Recipe(), Recipe(method="kmeans", settings={"n_clusters": 4})])
def test_merge_and_split_are_links(recipe):
    analyst = Analyst(Work(file_of(SQUARE), recipe))
    start = analyst.answer
    merged = analyst.do(merge_clusters, start, *start.labels[[0, 100]].tolist())
    assert ari(np.maximum(CORNER, 1), merged.labels) > 0.95
    split = analyst.do(split_cluster, merged, int(merged.labels[200]))
    assert split.result.k == 4 and [link.together for link in analyst.work.recipe.links] == [True, False]
    assert len(set(split.labels[200:300])) == 2
    again = analyst.do(merge_clusters, split, *set(split.labels[200:300].tolist()))
    assert ari(merged.labels, again.labels) > 0.85
    assert ari(CORNER, analyst.do(split_cluster, again, int(again.labels[0])).labels) > 0.9


def test_the_sentence_names_the_column_that_parts():
    analyst = Analyst(Work(file_of({"age": SQUARE[:, 0], "spend": SQUARE[:, 1]})))
    ends = SQUARE[:100, 1].argsort()[[5, -5]]
    ends = [np.abs(SQUARE[:100] - [0, y]).sum(axis=1).argmin() for y in SQUARE[ends, 1]]
    assert "in two, mainly by spend." in analyst.link(*map(int, ends), together=False).change


def test_names_are_kept_through_renaming_setting_aside_files_and_projects(tmp_path, monkeypatch):
    analyst = Analyst(Work(source := file_of(SQUARE)))
    analyst.rename(int(analyst.answer.labels[0]), "VIP")
    analyst.do(name_rows, analyst.answer, [100, 101], " vip ")
    answer = analyst.do(name_rows, analyst.answer, [200], "=Rest")
    assert answer.result.k == 3 and answer.names()[answer.labels[5]] == answer.names()[answer.labels[150]] == "VIP"
    answer = analyst.rename(int(answer.labels[0]), "Gold")
    assert sorted(answer.own_names.values()) == ["=Rest", "Gold"]
    with pytest.raises(CoveyError, match="Another cluster is called"):
        analyst.rename(int(answer.labels[300]), "Gold")
    assert list(analyst.set_aside(CORNER == 2).own_names.values()) == ["Gold"]
    answer = analyst.do(go_back)
    project, result = open_project(analyst.saved())
    assert project.work.recipe == analyst.work.recipe and Analyst(project.work).answer.names() == answer.names()
    write_links(result.prepared, result.recipe.links, file := io.BytesIO())
    assert {link.name: len(link.rows) for link in read_links(result.prepared, file.getvalue())} == {
        "Gold": 3,
        "=Rest": 1,
    }
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["script"])
    (tmp_path / source.name).write_bytes(source.data)
    exec(script_of(source, answer), {})
    assert (pd.read_csv("labels.csv")["cluster"] == answer.labels).all()


def test_a_partly_filled_column_supplies_names():
    known = np.where(np.arange(400) % 40, "", np.array(["south", "north"])[CORNER // 2])
    analyst = Analyst(Work(file_of({"x": SQUARE[:, 0], "y": SQUARE[:, 1], "side": known})))
    answer = analyst.do(name_from_column, analyst.answer.result.prepared, "side")
    assert ari(CORNER // 2, answer.labels) == 1 and answer.names()[answer.labels[399]] == "north"
    assert next(iter(telling_columns(answer.result.prepared, answer.result.fitted.column_weights()))) == "y"


@pytest.mark.parametrize("of_one_row", [True, False])
def test_not_sure_brings_other_rows(of_one_row):
    result, skipped = run(Sample("wine"), Recipe()), []
    for _ in range(6):
        rows = next_question(result, skipped, of_one_row)
        assert not {*rows} & {row for pair in skipped for row in pair}
        skipped.append((rows[0], rows[-1]))


def test_the_map_keeps_neighbours_and_is_the_default_where_pca_hides_the_groups():
    result = run(file_of(load_digits().data[:900]), Recipe())
    X = result.prepared.X
    mapped, flat = (project(result.prepared, view) for view in (default_view(result), "pca"))
    places = mapped.flatten_rows(X, mapped.rows)
    assert trustworthiness(X, places) > 0.96 > trustworthiness(X, flat.flatten(X))
    assert np.abs(mapped.flatten(X + 1e-6) - places).max() < 0.2
    assert default_view(run(file_of(blobs(np.eye(3, 8) * 20)[0]), Recipe())) == "pca"


@pytest.mark.parametrize("table", [np.tile(np.eye(3), (20, 1)), np.random.default_rng(0).integers(2, size=(40, 5))])
def test_the_map_of_repeated_rows_is_finite_and_shows_each(table):
    prepared = run(file_of(table), Recipe(method="kmeans", settings={"n_clusters": 2})).prepared
    mapped = project(prepared, "neighbours")
    places = mapped.flatten_rows(prepared.X, mapped.rows)
    assert np.isfinite(places).all() and len(np.unique(places, axis=0)) == len(table)


def test_a_small_cluster_gets_marks_though_the_sample_missed_it():
    prepared = run(file_of(blobs([[0, 0]], 3000)[0]), Recipe(method="kmeans")).prepared
    projection = project(prepared).thinned(100)
    labels = np.zeros(3000, int)
    labels[small := np.setdiff1d(np.arange(3000), projection.rows)[:4]] = 1
    assert scatter_figure(projection, prepared.X, labels).data[1].customdata.tolist() == small.tolist()


def test_merging_two_named_groups_keeps_the_first_name():
    analyst = Analyst(Work(file_of(SQUARE)))
    assert analyst.do(name_rows, analyst.answer, [0], "VIP").change == "That cluster is now called VIP."
    answer = analyst.do(name_rows, analyst.answer, [100], "Rest")
    merged = analyst.do(merge_clusters, answer, *answer.labels[[0, 100]].tolist())
    assert merged.result.k == 3 and list(merged.own_names.values()) == ["VIP"]


def test_merging_two_names_leaves_a_third_between_them_alone():
    X = blobs([[0, 0, 0, 0], [9, 0, 0, 0]], [200, 100], spread=[2, 1])[0]
    low, high, far = np.abs(X[:, None] - [[-2, 0, 0, 0], [2, 0, 0, 0], [9, 0, 0, 0]]).sum(axis=2).argmin(axis=0)
    model = Auto(2, random_state=0).fit(X).adjust(X, n_clusters=0)
    before = model.steer(named={low: "a", high: "b", far: "c"}).labels_
    after = model.steer(named={low: "a", high: "b", far: "a"}).labels_
    assert np.array_equal(before == before[high], after == after[high])


def test_a_named_lasso_leaves_out_a_few_strangers_but_a_click_counts():
    analyst = Analyst(Work(file_of(SQUARE)))
    assert analyst.do(name_rows, analyst.answer, [*range(80), 100, 101], "VIP").result.k == 4
    assert analyst.do(name_rows, analyst.answer, [102], "VIP").result.k == 3
