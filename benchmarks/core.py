"""k-means, the silhouette and RSPCE, beside scikit-learn."""

import numpy as np
from measure import header, race, race_header, row, seconds
from sklearn import cluster, metrics

import covey


def kmeans(rows, columns, k, target):
    X, _ = covey.make_mixture(rows, columns, k)
    ours, peer = race(
        f"k-means from the same centres, {rows:,} x {columns}, k = {k}",
        lambda: covey.KMeans(k, init=X[:k]).fit(X),
        lambda: cluster.KMeans(k, init=X[:k], n_init=1).fit(X),
        target,
        repeats=max(1, 20_000 // rows),
    )
    assert np.isclose(ours.inertia_, peer.inertia_, rtol=1e-6)


def silhouette():
    X, labels = covey.make_mixture(20_000, 10, 10)
    scores = race(
        "Exact silhouette, 20,000 x 10",
        lambda: covey.metrics.silhouette(X, labels),
        lambda: metrics.silhouette_score(X, labels),
        15,
        peer_rounds=1,
    )
    assert abs(scores[0] - scores[1]) < 1e-5


def rspce_speed():
    X, truth = covey.make_mixture(1_000_000, 10, 50)
    fits = race(
        "RSPCE, not told k, against `KMeans(50)`, 1,000,000 x 10",
        lambda: covey.RSPCE(random_state=0).fit(X),
        lambda: cluster.KMeans(50, random_state=0).fit(X),
        3,
    )
    ours, peer = (covey.metrics.agreement(truth, fit.labels_)["ARI"] for fit in fits)
    print(f"\nARI: RSPCE {ours:.3f}, scikit-learn {peer:.3f}")


def rspce_accuracy():
    header("Columns", "Mixtures with the right k", "Single Gaussians called 1")
    for columns in (2, 10):

        def is_right(k, seed, columns=columns):
            X, _ = covey.make_mixture(1_000_000, columns, k, random_state=1000 + 10 * k + seed)
            return covey.RSPCE(random_state=seed).fit(X).n_clusters_ == k

        right = sum(is_right(k, seed) for k in (10, 20, 30, 40, 50) for seed in range(4))
        row(columns, f"{right} of 20", f"{sum(is_right(1, seed) for seed in range(4))} of 4")


if __name__ == "__main__":
    first, _ = seconds(lambda: covey.RSPCE().fit(covey.make_mixture(500)[0]))
    print(f"First call, with imports and any compiling: {first:.1f} s")
    race_header()
    for case in [(1_000_000, 2, 20, 4), (1_000_000, 10, 50, 4), (1000, 10, 8, 1), (50_000, 200, 10, 1)]:
        kmeans(*case)
    silhouette()
    rspce_speed()
    rspce_accuracy()
