"""Plain tables get the plain answer, and every result gets the one verdict."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import INPUTS, SAMPLES, ari, blobs, cluster, file_of
from plain_tables import NUISANCES, is_right, plain_table
from sklearn.datasets import make_moons

import covey
from covey import Auto, Prepare
from covey.analysis.judging.verdict import verdict_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.cli import main
from covey.constraints.links import Link
from covey.data.sources import large
from covey.data.sources.catalogue import source_at
from covey.methods.auto import features


def labels_of(table):
    return Auto(random_state=0).fit(Prepare().fit_transform(table)).labels_


@pytest.mark.parametrize(
    ("name", "k", "finding"),
    [
        *((name, 3, "distinct") for name in ("unrelated_date", "unrelated_flag", "matching_flag", "scattered_blanks")),
        *((name, 1, "nothing") for name in ("one_column", "random_ratings")),
    ],
)
def test_files_with_a_plain_answer(name, k, finding):
    result = run(source_at(INPUTS / f"{name}.csv"), Recipe())
    assert (result.k, verdict_of(result).finding, result.labels.min()) == (k, finding, 0)


def test_planted_groups_or_none_beside_each_nuisance():
    wrong = []
    for seed, (nuisance, k) in enumerate((nuisance, k) for nuisance in NUISANCES for k in (1, 2, 4)):
        table, truth, about = plain_table(np.random.default_rng([seed, 2]), 300, k=k, nuisances=[nuisance])
        if not is_right(truth, labels_of(table)):
            wrong.append(about)
    assert len(wrong) <= 2, wrong


def test_an_idle_column_is_left_out_for_every_method_unless_it_is_asked_for():
    table = covey.read_table(INPUTS / "unrelated_date.csv")
    assert "Left out since" in " ".join(Prepare().fit(table).notes())
    assert Prepare(roles={"since": "feature"}).fit_transform(table).shape[1] == 4
    assert cluster(table, "dbscan").k == cluster(table, "rspce").k == 3


def test_a_column_with_groups_of_its_own_stays_though_it_is_unrelated():
    X, _ = blobs([[0, 0], [8, 0]], 200)
    prepare = Prepare().fit(pd.DataFrame({"length": X[:, 0], "luck": X[:, 1], "sex": np.tile(["f", "m"], 200)}))
    assert prepare.get_feature_names_out().tolist() == ["length"]


def test_a_blank_takes_the_value_of_rows_like_its_own():
    X, truth = blobs([[0, 0], [20, 50]], 100)
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "side": np.take(["left", "right"], truth)})
    table.loc[[0, 199], "b"], table.loc[[1, 198], "side"] = np.nan, None
    filled = Prepare(scale="none").fit_transform(table)
    assert filled[[0, 199], 1] == pytest.approx([0, 50], abs=2) and (filled[:, 2] > 0).tolist() == (truth > 0).tolist()


def test_a_shops_customers_make_segments_and_the_top_spenders_belong_to_one():
    random = np.random.default_rng(0)
    orders = 1 + random.poisson(random.gamma(0.6, 5, 3000))
    spend = (orders * random.lognormal(5, 1, 3000) * np.where(np.arange(3000) < 10, 300, 1)).round(2)
    table = pd.DataFrame({"recency": (365 * random.beta(1, orders)).round(), "orders": orders, "spend": spend})
    result = cluster(table, "auto")
    assert "orders and spend" in " ".join(result.prepared.preparation.notes())
    assert 3 <= result.k <= 7 and verdict_of(result).finding == "segments" and not verdict_of(result).caution
    assert result.labels[np.argsort(-spend)[:20]].min() >= 0 and ari(orders.clip(1, 4), result.labels) < 0.5


@pytest.mark.parametrize(
    ("centres", "is_streamed"),
    [([[0, 0, 0], [10, 10, 0]], False), ([[0, 0, 0]], False), ([[0, 0, 0], [10, 10, 0]], True)],
)
def test_a_small_far_group_is_found_though_the_sample_missed_it(tmp_path, monkeypatch, centres, is_streamed):
    X, truth = blobs(centres, 100_000 // len(centres))
    X[:40, 2] += 25
    truth[:40] = len(centres)
    if is_streamed:
        monkeypatch.setattr(large, "LARGE_BYTES", 1000)
        monkeypatch.setattr(large, "_SAMPLE_ROWS", 5000)
    pd.DataFrame(X, columns=["length", "width", "depth"]).to_parquet(tmp_path / "in.parquet", row_group_size=10_000)
    assert main(["cluster", str(tmp_path / "in.parquet"), "--out", str(tmp_path / "out.parquet")]) == 0
    labels = pd.read_parquet(tmp_path / "out.parquet")["cluster"].to_numpy()
    assert np.flatnonzero(labels == labels[0]).tolist() == list(range(40)) and ari(truth, labels) > 0.999


@pytest.mark.parametrize("name", ["iris", "penguins", "customers"])
def test_row_order_and_units_do_not_change_the_answer(name):
    table = covey.read_table(SAMPLES / f"{name}.csv")
    numbers, order = table.select_dtypes("number").columns, np.random.default_rng(0).permutation(len(table))
    labels = labels_of(table)
    assert ari(labels[order] + 1, labels_of(table.iloc[order]) + 1) == 1
    for columns in (numbers, numbers[:1]):
        assert ari(labels + 1, labels_of(table.assign(**{each: table[each] * 1000 for each in columns})) + 1) == 1


def test_a_far_group_does_not_make_segments_of_one_cloud():
    X = np.random.default_rng(0).normal(size=(60_000, 10))
    X[:100] += 9
    assert np.bincount(labels_of(X)).tolist() == [59_900, 100]


def test_a_column_that_repeats_another_makes_no_groups():
    random = np.random.default_rng(0)
    days = pd.to_timedelta(random.integers(1000, size=600), "D") + pd.Timestamp("2020-01-01")
    table = pd.DataFrame({"ordered": days, "shipped": days + pd.to_timedelta(random.integers(5, size=600), "D")})
    table["weight"] = random.normal(size=600)
    assert "Left out shipped, since" in " ".join(Prepare().fit(table).notes()) and not labels_of(table).any()


def test_copies_blank_rows_and_the_zeros_of_a_refund_make_no_clusters():
    random = np.random.default_rng(0)
    X, truth = blobs([[0, 0, 0], [10, 10, 0], [0, 10, 10]], 200)
    table = pd.DataFrame(X, columns=["length", "width", "depth"])
    copies = random.choice(600, 60, replace=False).repeat(12)
    assert ari(truth[copies], labels_of(table.iloc[copies])) == 1
    with_blanks = labels_of(table.reindex(range(690)))
    assert ari(truth, with_blanks[:600]) == 1 and with_blanks.max() == 2
    refunds = random.lognormal(3, 1, 600) * (random.random(600) < 0.25)
    assert ari(truth, labels_of(table.assign(refund=refunds))) == 1


def test_a_heap_of_equal_rows_away_from_the_rest_is_a_group():
    X = np.vstack([blobs([[10, 10, 10], [20, 20, 10]], 200)[0], np.zeros((100, 3))])
    assert sorted(np.bincount(labels_of(X))) == [100, 200, 200]


def test_plain_groups_in_a_tiny_table():
    X, truth = blobs([[23, 31], [46, 90], [65, 48]], 5, 3)
    assert ari(truth, labels_of(pd.DataFrame(X, columns=["age", "income"]))) == 1


def test_a_gene_table_needs_no_matrix_of_columns_by_columns():
    X, truth = blobs(np.random.default_rng(1).normal(0, 0.5, (3, 12_000)), 15)
    tracemalloc.start()
    labels = Auto(random_state=0).fit(X).labels_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ari(truth, labels) == 1 and peak < 200e6
    with pytest.raises(covey.CoveyError, match="at most 5,000 columns"):
        covey.GaussianMixture(3).fit(X)


def test_the_sample_of_a_large_table_does_not_depend_on_its_order():
    X, _ = blobs([[0, 0, 0, 0], [3, 0, 0, 0], [0, 3, 0, 0]], 3000)
    assert ari(Auto(random_state=1).fit(X).labels_[::-1], Auto(random_state=1).fit(X[::-1] * 7).labels_) == 1


@pytest.mark.parametrize(("method", "settings"), [("kappa", {}), ("covering", {}), ("kmeans", {"n_clusters": 5})])
def test_no_method_finds_clusters_in_noise_without_a_caution(method, settings):
    verdict = verdict_of(cluster(np.random.default_rng(0).normal(size=(500, 4)), method, **settings))
    assert (verdict.finding, verdict.recommended_k) == ("nothing", 1)
    assert verdict.headline.startswith("No natural clusters.") and verdict.caution


def test_the_verdict_follows_the_result_and_the_recommendation_the_table():
    moons = make_moons(600, noise=0.06, random_state=0)[0]
    findings = [
        verdict_of(cluster(moons, *each[:1], **each[1])) for each in (("auto", {}), ("kmeans", {"n_clusters": 6}))
    ]
    assert [(each.finding, each.recommended_k) for each in findings] == [("distinct", 2), ("segments", 2)]
    assert "Covey recommends 2." in findings[1].detail and "k-means" not in findings[0].detail
    overlapping = verdict_of(cluster(blobs(np.eye(2, 4) * 2.2, 1000)[0], "kmeans", n_clusters=2))
    assert overlapping.finding == "segments" and not overlapping.caution


def test_links_change_the_result_but_not_what_the_table_holds():
    groups, cloud = blobs([[0, 0], [20, 0]])[0], np.random.default_rng(0).normal(size=(300, 2))
    joined = verdict_of(run(file_of(groups), Recipe(links=(Link((0, 100), True),))))
    assert joined.headline == "1 cluster." and "Your links" in joined.caution
    ends = int(cloud[:, 0].argmin()), int(cloud[:, 0].argmax())
    assert verdict_of(run(file_of(cloud), Recipe(links=(Link(ends, False),)))).finding == "nothing"


def test_levels_nest():
    X, _ = blobs([[x + dx, y] for x, y in ((0, 0), (40, 0), (0, 25), (40, 25)) for dx in (0, 6)], 60)
    model = run(file_of(X), Recipe(settings={"n_clusters": 0})).model
    levels = dict(zip(model.relations_, model.alternatives_, strict=True))
    assert {"coarser", "finer"} <= levels.keys()
    for coarse, fine in ((levels["coarser"], levels["best"]), (levels["best"], levels["finer"])):
        assert coarse.max() < fine.max() and (pd.crosstab(fine, coarse) > 0).sum(axis=1).max() == 1


def test_weights_that_were_fitted_on_other_features_are_refused(monkeypatch):
    monkeypatch.setattr(features, "_RELATIVE", features._RELATIVE[1:])
    with pytest.raises(RuntimeError, match="silhouette against the best"):
        Auto().fit(blobs([[0, 0], [9, 9]])[0])


@pytest.mark.parametrize(
    ("centres", "k", "they_are"),
    [
        ([[x, y] for x in range(0, 80, 20) for y in range(0, 60, 20)], 48, "They are segments of larger groups."),
        ([[0, 0], [20, 0], [0, 20], [20, 20], [40, 0]], 6, "They are mostly distinct groups."),
    ],
)
def test_the_heading_claims_no_more_than_its_evidence(centres, k, they_are):
    recipe = Recipe(method="kmeans", settings={"n_clusters": k})
    assert verdict_of(run(file_of(blobs(centres, 250)[0]), recipe)).headline == f"{k} clusters. {they_are}"
