"""Familiar work against the fastest package for each. Needs `pip install dbscan fastcluster fast_hdbscan`."""

import io
import tempfile
from pathlib import Path

import dbscan as dbscan_package
import fast_hdbscan
import fastcluster
import numpy as np
import pandas as pd
from measure import race, race_header
from sklearn import mixture
from sklearn.metrics import adjusted_rand_score

import covey
from covey.data.table import table_of
from covey.export.labels import write_labels
from covey.methods.trees.merges import cut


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


def dbscan(rows, columns, eps):
    X, _ = covey.make_mixture(rows, columns, 8)
    labels, (peer_labels, _) = race(
        f"DBSCAN against `dbscan`, {rows:,} x {columns}, eps {eps}",
        lambda: covey.DBSCAN(eps, min_samples=10).fit_predict(X),
        lambda: dbscan_package.DBSCAN(X, eps=eps, min_samples=10),
        2,
    )
    return adjusted_rand_score(labels, peer_labels)


def gaussian_mixture(rows, columns):
    X, truth = covey.make_mixture(rows, columns, 8)
    labels = race(
        f"Gaussian mixture against scikit-learn, {rows:,} x {columns}",
        lambda: covey.GaussianMixture(8, random_state=0).fit_predict(X),
        lambda: mixture.GaussianMixture(8, random_state=0).fit_predict(X),
        2,
    )
    assert adjusted_rand_score(truth, labels[0]) >= adjusted_rand_score(truth, labels[1]) - 0.01
    return adjusted_rand_score(*labels)


def numbers(rows, columns):
    return pd.DataFrame(covey.make_mixture(rows, columns, 8)[0].round(4)).add_prefix("v")


def reading(rows, columns):
    with tempfile.TemporaryDirectory() as folder:
        numbers(rows, columns).to_csv(path := Path(folder) / "table.csv", index=False)
        ours, theirs = race(
            f"`read_table` against pandas' pyarrow engine, {rows:,} x {columns}",
            lambda: covey.read_table(path),
            lambda: pd.read_csv(path, engine="pyarrow"),
            0.6,
        )
    assert ours.equals(theirs)


def excel(rows, columns):
    frame = numbers(rows, columns)
    frame[frame.columns[::4]] = frame[frame.columns[::4]].round().map("Level {:.0f}".format)
    table, labels = table_of(frame, "table"), np.arange(rows) % 8
    race(
        f"Excel export against `to_excel`, {rows:,} x {columns}",
        lambda: write_labels(table, labels, io.BytesIO(), "xlsx"),
        lambda: frame.assign(cluster=labels).to_excel(io.BytesIO(), index=False),
        3,
        peer_rounds=0,
    )


if __name__ == "__main__":
    race_header()
    agreements = [ward(5000, 8), ward(30_000, 8), hdbscan(5000, 3), hdbscan(30_000, 3), hdbscan(30_000, 12)]
    agreements += [dbscan(250_000, 2, 0.1), dbscan(250_000, 2, 0.3), dbscan(100_000, 4, 0.6)]
    agreements += [gaussian_mixture(20_000, 8), gaussian_mixture(100_000, 5)]
    reading(800_000, 10)
    excel(100_000, 20)
    print(f"\nARI with the peers' labels: {np.round(agreements, 3)}")
