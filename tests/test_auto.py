import numpy as np
import pytest
from helpers import SAMPLES, ari, blobs
from sklearn.datasets import make_circles, make_moons

import covey
from covey import Auto
from covey.methods.auto import estimator
from covey.methods.auto.strays import without_slivers
from covey.methods.neighbours.graph import Subsample, graph_of

SQUARE, CORNER = blobs([[0, 0], [11, 0], [0, 10], [11, 10]])


@pytest.mark.parametrize(
    "made",
    [
        make_moons(600, noise=0.06, random_state=0),
        make_circles(800, noise=0.04, factor=0.5, random_state=0),
        covey.make_mixture(30_000, 2, 24),
        covey.make_mixture(1500, 30, 5),
        blobs([[0, 0], [0.8, 0], [6, 0], [6, 8]], 300, [0.1, 0.1, 1, 1]),
    ],
    ids=["moons", "rings", "many", "wide", "densities"],
)
def test_no_settings(made):
    X, truth = made
    assert ari(truth, Auto(random_state=0).fit(X).labels_) > 0.95


def test_flags_do_not_shatter_a_customer_table():
    assert (
        Auto(random_state=0).fit(covey.Prepare().fit_transform(covey.read_table(SAMPLES / "customers.csv"))).n_clusters_
        == 5
    )


@pytest.mark.parametrize("cloud", ["standard_normal", "random", "standard_exponential"])
def test_a_cloud_is_one_cluster_until_k_is_fixed(cloud, monkeypatch):
    X = getattr(np.random.default_rng(0), cloud)((800, 3))
    model = Auto(random_state=0).fit(X)
    assert model.n_clusters_ == 1
    monkeypatch.delattr(estimator, "build_pool")
    assert [model.adjust(X, n_clusters=k).n_clusters_ for k in (3, 17, 90)] == [3, 17, 90]


def test_a_far_outlier_is_noise_and_a_runner_up_differs():
    model = Auto(random_state=0).fit(X := np.vstack([SQUARE, [40, 40]]))
    best = model.labels_
    assert best[-1] == -1 and ari(CORNER, best[:-1]) > 0.98
    assert ari(best, model.adjust(X, alternative=1).labels_) < 0.85


def test_a_few_answers_find_the_users_grouping():
    wanted, model, must, cannot = CORNER // 2, Auto(random_state=0).fit(SQUARE), [], []
    for _ in range(10):
        a, b = pair = model.suggest_pairs(3)[0]
        assert pair not in must + cannot
        (must if wanted[a] == wanted[b] else cannot).append(pair)
        model.steer(must, cannot)
    assert ari(wanted, model.labels_) > 0.98


def test_an_outvoted_link_holds_but_carries_nobody():
    cannot = [(row, 100 + row) for row in range(1, 4)]
    model = Auto(random_state=0).fit(SQUARE, must_link=[(0, 100)], cannot_link=cannot)
    assert model.doubted_.tolist() == [[0, 100]] and model.labels_[0] == model.labels_[100]
    assert ari(CORNER, model.labels_) > 0.97


def test_a_sliver_joins_its_cluster_but_a_far_handful_stays():
    X = np.vstack([blobs([[0, 0]], 500)[0], blobs([[30, 0]], 6)[0]])
    labels = np.where(np.arange(506) >= 500, 1, 2 * np.isin(np.arange(506), np.argsort(X[:500, 1])[:6]))
    graph = graph_of(Subsample(X, np.ones(506), np.arange(506), np.arange(506)), 12)
    assert np.bincount(without_slivers(labels, graph)).tolist() == [500, 6]
