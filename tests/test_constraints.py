from itertools import permutations, product

import numpy as np
import pytest
import sklearn.cluster
from helpers import ari, blobs
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN as PeerDBSCAN
from sklearn.neighbors import NearestNeighbors

import covey
from covey import DBSCAN, SSDBSCAN, SSMD, CoveyError, KMeans, MPCKMeans
from covey.constraints.colouring import Colouring, Impossible, least_k
from covey.constraints.links import Contradiction, Links, by_kind, random_links
from covey.kernels.tree import build_tree
from covey.methods.base import Steerable
from covey.methods.neighbours.search import nearest_of, neighbours
from covey.methods.registry import METHODS

KEEPERS = [method for method in METHODS.values() if issubclass(method, Steerable) and method.keeps_links]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("make", [*KEEPERS, SSMD.as_published])
def test_every_consistent_link_holds(make, seed):
    random = np.random.default_rng(seed)
    X = np.vstack(
        [blobs(random.uniform(0, 20, (3, 2)), 60, seed=seed)[0].round(seed % 3), random.uniform(-90, 90, (5, 2))]
    )
    must, cannot, _ = by_kind(random_links(random.integers(3, size=len(X)), 5 + 25 * seed, seed=seed))
    labels = make(random_state=0).fit(X, must_link=must, cannot_link=cannot).labels_
    assert all(labels[a] == labels[b] >= 0 for a, b in must)
    assert all(0 <= labels[a] != labels[b] >= 0 for a, b in cannot)
    assert np.bincount(labels[labels >= 0]).all()


@pytest.mark.parametrize("method", KEEPERS)
def test_steering_is_fitting_and_reaches_rows_outside_the_sample(method):
    X, _ = blobs([[0, 0], [15, 0]], 12_000)
    links = {"must_link": [(0, 23_999)], "cannot_link": [(row, row + 1) for row in range(1, 40, 2)]}
    model = method(random_state=0).fit(X)
    plain = model.labels_
    assert model.steer(**links).links_.broken(model.labels_) == 0
    assert (model.labels_ == method(random_state=0).fit(X, **links).labels_).all()
    assert (model.steer().labels_ == plain).all()


def test_row_order_never_makes_links_fail():
    for order, seed in product(permutations(range(3)), range(3)):
        a, b, c = np.argsort(order)
        labels = (
            KMeans(2, random_state=seed)
            .fit(np.array([[0], [10], [5]])[list(order)], cannot_link=[(a, c), (b, c)])
            .labels_
        )
        assert labels[a] == labels[b] != labels[c]


def test_refusals():
    model = KMeans(2, random_state=0).fit(np.arange(8.0)[:, None], must_link=[(0, 1)])
    with pytest.raises(Contradiction, match=r"row 0 \+ row 1 \+ row 2"):
        model.steer([(0, 1), (1, 2)], [(0, 2)])
    with pytest.raises(Impossible, match="3 or more"):
        model.steer(cannot_link=[(0, 1), (1, 2), (0, 2)])
    for bad, cause in (([(3, 3)], "itself"), ([(0, 8)], "from 0 to 7"), ([(0.5, 1)], "pairs of row numbers")):
        with pytest.raises(CoveyError, match=cause):
            model.steer(cannot_link=bad)
    assert model.links_.must.tolist() == [[0, 1]]


@pytest.mark.parametrize("seed", range(15))
def test_colouring_against_brute_force(seed):
    pairs = np.argwhere(np.triu(np.random.default_rng(seed).random((7, 7)) < 0.55, 1))
    links = Links(7, None, pairs)
    k = next(
        k
        for k in range(2, 8)
        if (np.diff(np.array(list(product(range(k), repeat=7)))[:, pairs]) != 0).all(axis=(1, 2)).any()
    )
    assert least_k(links) == k and np.diff(Colouring(links, k).any()[links.apart]).all()


@pytest.mark.parametrize("method", [KMeans, MPCKMeans])
def test_a_few_links_turn_the_split(method):
    X, corner = blobs([[0, 0], [11, 0], [0, 10], [11, 10]])
    model = method(2, random_state=0).fit(X)
    assert ari(corner % 2, model.labels_) == 1
    settings = {"penalty": 20} if method is MPCKMeans else {}
    assert ari(corner // 2, model.steer([(0, 100), (200, 300)], [(1, 201)], **settings).labels_) == 1


def test_ssmd_finds_densities_a_hundredfold_apart():
    X, truth = blobs([[0, 0], [0.8, 0], [6, 0], [6, 8]], 300, [0.1, 0.1, 1, 1])
    model = SSMD(random_state=0).fit(X)
    assert ari(truth, model.labels_) > 0.97 and len(model.levels_.eps) == 2
    assert len(SSMD.as_published().fit(X).levels_.eps) > 50
    assert max(ari(truth, DBSCAN(eps).fit(X).labels_) for eps in np.geomspace(0.02, 2, 20)) < ari(truth, model.labels_)


def test_a_cannot_link_parts_at_the_neck():
    X, truth = blobs([[0, 0], [3.1, 0]], 150)
    model = SSMD(random_state=0).fit(X)
    assert model.n_clusters_ == 1
    assert ari(truth, model.steer(cannot_link=[(X[:, 0].argsort()[40], X[:, 0].argsort()[-40])]).labels_) > 0.6


def test_ssdbscan_by_hand():
    X = np.array([[0], [1], [2], [5], [9.5], [10.5], [11.5]])
    labels = SSDBSCAN(min_samples=2).fit(X, must_link=[(0, 1), (5, 6)]).labels_
    assert labels.tolist() == [0, 0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("seed", range(12))
def test_neighbours_and_dbscan_against_scikit_learn(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(random.integers(30, 6000), [1, 2, 3, 12][seed % 4])).round(1 + seed % 5)
    count = int(random.integers(1, 12))
    distances = NearestNeighbors(n_neighbors=12, algorithm="kd_tree").fit(X).kneighbors(X)[0]
    assert np.allclose(neighbours(build_tree(X), 12)[1], distances)
    assert np.allclose(neighbours(build_tree(X), 12, X[::-3])[1], distances[::-3])
    eps = np.quantile(distances[:, -1], random.random()) * 0.77777 + 1e-7
    ours, peer = DBSCAN(eps, min_samples=count).fit(X), PeerDBSCAN(eps, min_samples=count).fit(X)
    cores = peer.core_sample_indices_
    assert ours.core_sample_indices_.tolist() == cores.tolist()
    assert (
        len(set(zip(ours.labels_[cores], peer.labels_[cores], strict=True)))
        == ours.n_clusters_
        == peer.labels_.max() + 1
    )
    assert ((ours.labels_ < 0) == (peer.labels_ < 0)).all() and (ours.predict(X) < 0).sum() == (peer.labels_ < 0).sum()


def test_dbscan_at_a_huge_radius():
    assert DBSCAN(1e6).fit(np.random.default_rng(0).normal(size=(300_000, 2))).n_clusters_ == 1


@pytest.mark.parametrize("columns", [3, 120])
@pytest.mark.parametrize("count", [50, 300])
def test_the_nearest_row_is_exact_even_far_from_the_origin_and_among_near_twins(columns, count):
    random = np.random.default_rng(0)
    X, queries = (
        1e6 + random.normal(size=(size, columns)) * 1e-4 + 50 * (np.arange(size) % 2)[:, None] for size in (count, 200)
    )
    gaps = cdist(queries, X)
    assert np.array_equal(nearest_of(X, queries), gaps.argmin(axis=1))
    reach = np.median(gaps.min(axis=1))
    assert np.array_equal(nearest_of(X, queries, reach), np.where(gaps.min(axis=1) <= reach, gaps.argmin(axis=1), -1))


def test_dbscan_samples_a_large_wide_table_and_says_so():
    X, truth = blobs(np.eye(3, 8) * 20, 1000)
    model = covey.DBSCAN(4.0, max_cells=8000, random_state=0).fit(X)
    assert "a random 1,000 rows" in model.notes_[0] and ari(truth, model.labels_) > 0.99
    assert np.array_equal(model.labels_, model.predict(X))


@pytest.mark.parametrize("eps", [13.0, 13.8, 14.5, 40.0])
def test_dbscan_in_many_columns_has_the_cores_of_scikit_learn(eps):
    X, _ = blobs(np.eye(3, 120) * 15, 100)
    model, peer = covey.DBSCAN(eps).fit(X), sklearn.cluster.DBSCAN(eps).fit(X)
    cores = peer.core_sample_indices_
    assert np.array_equal(model.core_sample_indices_, cores) and ari(model.labels_[cores], peer.labels_[cores]) == 1
    assert np.array_equal(model.labels_ < 0, peer.labels_ < 0)
