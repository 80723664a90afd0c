"""The Kappa paper's Tables 3 and 4, RSPCE's Table 6, covering k-means, and the sweep's speed. Takes a data folder."""

from itertools import product

import numpy as np
from auto import silhouette_loop
from datasets import labelled_sets
from measure import header, race, race_header, row, seconds

import covey
from covey.analysis.how_many.criteria import curve_of
from covey.analysis.how_many.sweep import sweep
from covey.methods.kappa.members import PUBLISHED, UNLIKE

TABLE_3 = (
    "Mixture BIC",
    "Calinski-Harabasz",
    "Gap",
    "Silhouette",
    "Point-biserial",
    "Ratkowsky",
    "Ball-Hall",
    "Krzanowski-Lai",
)
TABLE_4 = {"Fair (0.4)": 0.4, "Moderate (0.6)": 0.6, "Median": "median", "Mean": "mean"}
TABLE_6 = ("Bootstrap instability", "kluster", "X-means", "Elbow", "Silhouette", "Gap")


def choice(name, swept):
    return getattr(curve_of(name, swept), "choice", np.nan)


def errors(titles, sets, found):
    """The paper's error: the miss as a share of the true k."""
    table, repeats = (
        np.array([np.abs(np.array(ks) - each.k) / each.k for each, ks in zip(sets, found, strict=True)]),
        [each.in_kappa_paper or 1 for each in sets],
    )
    header("Set", *titles)
    for each, values in zip(sets, table, strict=True):
        row(each.name, *values)
    table = np.repeat(table, repeats, axis=0)
    row("Mean error", *np.nanmean(table, axis=0))
    row(f"Exact, of {len(table)}", *(table == 0).sum(axis=0))


def kappa(sets):
    paper, third, fourth = [each for each in sets if each.in_kappa_paper] or sets[:10], [], []
    for each in paper:
        swept, model = sweep(each.X, 15), covey.KappaEnsemble(random_state=0).fit(each.X)
        third.append([*(choice(name, swept) for name in TABLE_3), model.n_clusters_])
        fourth.append(
            [
                model.adjust(each.X, threshold=t, weigh_members=w, members=UNLIKE if w else PUBLISHED).n_clusters_
                for w, t in product((True, False), TABLE_4.values())
            ]
        )
    errors([*TABLE_3, "Ensemble"], paper, third)
    errors([f"{name}{suffix}" for suffix, name in product(("", ", as published"), TABLE_4)], paper, fourth)
    others = [
        covey.KappaEnsemble(random_state=0).fit(each.X).n_clusters_ == each.k
        for each in sets
        if not each.in_kappa_paper
    ]
    print(f"\nThe ensemble on the other sets: {sum(others)} of {len(others)}")


def covering(sets):
    header("Set", "True k", "Covering's k", "Its cost at the true k, over that of k-means++")
    for each in [each for each in sets if each.name in ("wine", "iris", "r15", "s1", "a1", "d31")] or sets[:6]:
        usual = np.mean([covey.KMeans(each.k, n_init=1, random_state=seed).fit(each.X).inertia_ for seed in range(10)])
        found, fixed = (covey.CoveringKMeans(k, random_state=0).fit(each.X) for k in (0, each.k))
        row(each.name, each.k, found.n_clusters_, fixed.inertia_ / usual)


def table_6():
    header("1,000,000 rows", "RSPCE", "Their shared sweep", *TABLE_6)
    for columns, k in ((2, 10), (2, 20), (10, 30), (10, 40), (10, 50)):
        X, _ = covey.make_mixture(1_000_000, columns, k)
        time, model = seconds(lambda X=X: covey.RSPCE(random_state=0).fit(X))
        shared, swept = seconds(lambda X=X, k=k: sweep(X, k + 10))
        rivals = [seconds(lambda name=name, swept=swept: choice(name, swept)) for name in TABLE_6]
        row(
            f"{columns} columns, k = {k}",
            f"{model.n_clusters_} ({time:.1f} s)",
            f"{shared:.1f} s",
            *(f"{found} ({time:.1f} s)" for time, found in rivals),
        )


def speed():
    race_header()
    X, _ = covey.make_mixture(10_000, 10, 12)
    race(
        "k from 2 to 20 with exact silhouettes, 10,000 x 10",
        lambda: curve_of("Silhouette", sweep(X, 20)),
        lambda: silhouette_loop(X),
        20,
        peer_rounds=0,
    )
    for rows in (1000, 1_000_000):
        X, _ = covey.make_mixture(rows, 10, 5)
        best = min(seconds(lambda X=X: covey.KappaEnsemble().fit(X))[0] for _ in range(3))
        print(f"\nKappa ensemble, {rows:,} x 10: {best:.2f} s")


if __name__ == "__main__":
    speed()
    table_6()
    covering(sets := labelled_sets())
    kappa(sets)
