import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics as peer

from covey import CoveyError, metrics


def test_by_hand():
    X, labels = [[0], [2], [10], [14]], ["a", "a", "b", "b"]
    assert metrics.inertia(X, labels) == 10
    assert metrics.dunn(X, labels) == 2
    assert metrics.silhouette_samples(X, labels) == pytest.approx([10 / 12, 8 / 10, 5 / 9, 9 / 13])
    assert metrics.matched_accuracy([0, 0, 0, 1, 1], [1, 1, 2, 0, -1]) == 3 / 5


@pytest.mark.parametrize("seed", range(10))
def test_against_scikit_learn(seed):
    random = np.random.default_rng(seed)
    n = random.integers(20, 2000)
    X, labels = random.normal(size=(n, random.integers(1, 40))), random.integers(random.integers(2, 12), size=n)
    labels[0] = 99
    truth = np.where(random.random(n) < 0.5, labels % 3, random.integers(4, size=n))
    assert metrics.silhouette_samples(X + 1e6, labels) == pytest.approx(peer.silhouette_samples(X, labels), abs=1e-6)
    assert metrics.davies_bouldin(X, labels) == pytest.approx(peer.davies_bouldin_score(X, labels))
    assert metrics.calinski_harabasz(X, labels) == pytest.approx(peer.calinski_harabasz_score(X, labels))
    distances, same = cdist(X, X), labels[:, None] == labels
    assert metrics.dunn(X, labels) == pytest.approx(distances[~same].min() / distances[same].max())
    scores = (peer.adjusted_rand_score, peer.adjusted_mutual_info_score, peer.normalized_mutual_info_score)
    expected = [*(score(truth, labels) for score in scores), *peer.homogeneity_completeness_v_measure(truth, labels)]
    assert list(metrics.agreement(truth, labels).values())[:6] == pytest.approx(expected)


def test_noise_is_left_out_or_stands_alone():
    X = np.array([[0], [2], [10], [14], [500]])
    assert metrics.silhouette(X, [0, 0, 1, 1, -1]) == metrics.silhouette(X[:4], [0, 0, 1, 1])
    expected = peer.adjusted_rand_score([0, 0, 1, 1], [0, 0, 1, 2])
    assert metrics.agreement([0, 0, 1, 1, -1], [0, 0, -1, -1, 0])["ARI"] == pytest.approx(expected)


def test_silhouette_takes_linear_memory_and_survives_a_tiny_cluster():
    X, labels = np.random.default_rng(0).normal(size=(25_000, 2)), np.arange(25_000) < 2
    metrics.silhouette(X[:9], labels[:9])
    tracemalloc.start()
    exact = metrics.silhouette(X, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000
    assert -1 <= exact <= 1 and -1 <= metrics.silhouette(X, labels, sample_size=100) <= 1


def test_one_cluster_is_refused():
    with pytest.raises(CoveyError, match="two clusters"):
        metrics.silhouette([[0], [1]], [0, 0])
