"""The familiar methods against the fastest package for each. Needs `pip install fastcluster fast_hdbscan`."""

import fast_hdbscan
import fastcluster
from measure import race, race_header
from sklearn.metrics import adjusted_rand_score

import covey
from covey.methods.merges import cut


def ward(rows, columns):
    X, _ = covey.make_mixture(rows, columns, 8)
    model, merges = race(
        f"Ward against `fastcluster`, {rows:,} x {columns}",
        lambda: covey.Hierarchical(8).fit(X),
        lambda: fastcluster.linkage_vector(X, "ward"),
        2,
        peer_rounds=3 if rows <= 5000 else 0,
    )
    return adjusted_rand_score(model.labels_, cut(merges, 8))


def hdbscan(rows, columns):
    X, _ = covey.make_mixture(rows, columns, 8)
    labels = race(
        f"HDBSCAN against `fast_hdbscan`, {rows:,} x {columns}",
        lambda: covey.HDBSCAN(min_cluster_size=rows // 50, min_samples=10).fit_predict(X),
        lambda: fast_hdbscan.HDBSCAN(min_cluster_size=rows // 50, min_samples=9).fit_predict(X),  # it omits the row
        2,
    )
    return adjusted_rand_score(*labels)


if __name__ == "__main__":
    race_header()
    agreements = [ward(5000, 8), ward(30_000, 8), hdbscan(5000, 3), hdbscan(30_000, 3), hdbscan(30_000, 12)]
    print(f"\nThe least ARI with a peer's labels: {min(agreements):.3f}")
