import numpy as np
import pytest
from helpers import ari
from scipy.cluster.hierarchy import cophenet, is_valid_linkage, linkage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn import cluster, mixture

import covey
from covey.kernels.disjoint_set import components
from covey.methods.trees.spanning import by_boruvka, by_prim
from covey.progress import Cancelled, Watch, watching


def blobs(seed, rows=400, columns=3):
    random = np.random.default_rng(seed)
    return random.normal(size=(rows, columns)) + 4 * random.normal(size=(4, columns))[random.integers(4, size=rows)]


@pytest.mark.parametrize("method", ["ward", "single"])
@pytest.mark.parametrize("seed", range(6))
def test_a_tree_with_repeated_rows_is_scipys(method, seed):
    X = blobs(seed, 3 + 60 * seed, 1 + seed)
    X = np.vstack([X, X[::3], X[::6]])
    model = covey.Hierarchical(2, linkage=method).fit(X)
    rows = X[model.leaf_rows()] - X.mean(axis=0)
    expected = linkage(rows / rows.std(), method)
    assert is_valid_linkage(model.merges_)
    assert cophenet(model.merges_) == pytest.approx(cophenet(expected), abs=1e-9)


@pytest.mark.parametrize("spanning", [by_prim, by_boruvka])
@pytest.mark.parametrize("seed", range(8))
def test_a_spanning_tree_is_as_short_as_scipys(spanning, seed):
    """Every other table is rounded, and so is full of ties."""
    X = blobs(seed, 2 + 130 * seed, 1 + seed // 2)
    X = np.unique(X.round() if seed % 2 else X, axis=0)
    distances = cdist(X, X)
    cores = np.sort(distances, axis=1)[:, min(seed, len(X) - 1)]
    reaches = np.maximum(distances, np.maximum.outer(cores, cores))
    edges = spanning(X, cores)
    ends = edges[:, :2].astype(int)
    assert not components(len(X), ends).any()
    assert edges[:, 2] == pytest.approx(reaches[*ends.T])
    assert np.sort(edges[:, 2]) == pytest.approx(np.sort(minimum_spanning_tree(reaches).data))


def test_ward_on_a_grid_of_ties_splits_the_whole_sum_of_squares():
    X = np.indices((40, 30)).reshape(2, -1).T.astype(float)
    heights = covey.Hierarchical(4).fit(X).merges_[:, 2]
    assert (heights**2).sum() / 2 == pytest.approx(X.size)


@pytest.mark.parametrize("seed", range(8))
def test_hdbscan_agrees_with_scikit_learn(seed):
    X, size = blobs(seed), 10 + 5 * seed
    # With more samples, core distances tie, and each program orders the ties in its own way.
    for samples, least in ((1, 1), (8, 0.95)):
        found = covey.HDBSCAN(min_cluster_size=size, min_samples=samples).fit_predict(X)
        assert ari(found + 1, cluster.HDBSCAN(size, samples, copy=True).fit_predict(X) + 1) >= least


def test_hdbscan_takes_heaps_of_repeats_as_clusters():
    assert covey.HDBSCAN().fit(np.repeat([[0.0], [1], [2]], 50, axis=0)).n_clusters_ == 3


def test_hdbscan_says_when_all_is_noise():
    model = covey.HDBSCAN(min_cluster_size=300).fit(blobs(0))
    assert model.n_clusters_ == 1 and "every row noise" in model.notes_[0]
    assert not model.adjust(blobs(0), min_cluster_size=20).notes_


@pytest.mark.parametrize("model", [covey.Hierarchical(), covey.HDBSCAN()])
def test_building_a_tree_can_be_cancelled(model):
    def stop():
        watch.cancelled = watch.text == "Building the tree" and watch.fraction > 0

    with watching(watch := Watch(give_way=stop)), pytest.raises(Cancelled):
        model.fit(blobs(0, 6000))


@pytest.mark.parametrize("shape", ["full", "tied", "diag", "spherical"])
def test_a_mixtures_probabilities_are_scikit_learns(shape):
    noise = np.random.default_rng(0).normal(size=(900, 2))
    X = np.vstack([noise[:300] @ [[50, 30], [0, 20]], noise[300:] * [40, 70] + [230, 0]])
    model = covey.GaussianMixture(2, covariance_type=shape, random_state=0).fit(X)
    peer = mixture.GaussianMixture(
        2, covariance_type=shape, means_init=[[230, 0], [0, 0]], tol=1e-6, random_state=0
    ).fit(X)
    assert np.abs(model.predict_proba(X) - peer.predict_proba(X)).mean() < 0.002
    assert (model.predict_proba(X).argmax(axis=1) == model.labels_).all()


def test_kmeans_transforms_and_scores_as_scikit_learn():
    X = blobs(1)
    model = covey.KMeans(4, random_state=0, tol=0).fit(X)
    peer = cluster.KMeans(4, init=model.cluster_centers_, n_init=1).fit(X)
    assert model.transform(X + 1) == pytest.approx(peer.transform(X + 1))
    assert model.score(X + 1) == pytest.approx(peer.score(X + 1))
