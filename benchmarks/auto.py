"""Auto with no settings, and with its questions answered. Takes a data folder; `--quick` leaves out the timings."""

import sys

import numpy as np
from answers import after_pairs
from datasets import ari, labelled_sets
from measure import header, race, race_header, row, seconds
from sklearn import cluster, metrics

import covey

QUESTION_ROWS = 3000
NOT_RUN_BY_THE_PEER = ("gaussian500", "synthetic_control", "tetragonula", "veronica")


def unaided(sets):
    models = [covey.Auto(random_state=0).fit(each.X) for each in sets]
    header("Suite", "Mean ARI", "Right k")
    for suite in ("shapes", "real"):
        runs = [
            (ari(each.truth, model.labels_), model.n_clusters_ == each.k)
            for each, model in zip(sets, models, strict=True)
            if each.suite == suite
        ]
        row(suite, np.mean(runs, axis=0)[0], f"{np.mean(runs, axis=0)[1]:.0%}")
    hits = sum(each.in_kappa_paper * (model.n_clusters_ == each.k) for each, model in zip(sets, models, strict=True))
    row("the Kappa paper's", "", f"{hits} of {sum(each.in_kappa_paper for each in sets)}")
    return models


def clouds():
    random = np.random.default_rng(99)
    makers = {
        "Gaussian": random.standard_normal,
        "uniform": random.random,
        "skewed": lambda size: random.lognormal(0, 0.7, size),
    }
    header("Cloud", "Called one cluster")
    for name, make in makers.items():
        sizes = [(rows, columns) for rows in (200, 600, 2000) for columns in (2, 3, 5, 10, 20)]
        row(
            name,
            f"{sum(covey.Auto(random_state=0).fit(make(size)).n_clusters_ == 1 for size in sizes)} of {len(sizes)}",
        )


def answered(each, counts, wrong):
    model = covey.Auto(random_state=0).fit(each.X[:QUESTION_ROWS])
    return after_pairs(model, each.truth[:QUESTION_ROWS], counts, wrong)


def questions(sets):
    header("Suite", "0 questions", "10", "25", "50")
    for name, suite, wrong in (("shapes", "shapes", 0), ("real", "real", 0), ("shapes, 1 in 10 wrong", "shapes", 0.1)):
        counts = (0, 10, 25) if wrong else (0, 10, 25, 50)
        chosen = [each for each in sets if each.suite == suite and each.name not in NOT_RUN_BY_THE_PEER]
        row(name, *np.mean([answered(each, counts, wrong) for each in chosen], axis=0), *[""] * bool(wrong))


def silhouette_loop(X):
    fits = [cluster.KMeans(k, random_state=0).fit(X).labels_ for k in range(2, 21)]
    return max(fits, key=lambda labels: metrics.silhouette_score(X, labels))


def speed():
    race_header()
    X, _ = covey.make_mixture(10_000, 10, 12)
    race(
        "Auto against the k-means and silhouette loop, 10,000 x 10",
        lambda: covey.Auto(random_state=0).fit(X),
        lambda: silhouette_loop(X),
        15,
        peer_rounds=0,
    )
    model = covey.Auto(random_state=0).fit(X[:5000])
    pairs = model.suggest_pairs(10)
    step = min(seconds(lambda: model.steer(pairs[:5], []).suggest_pairs(5))[0] for _ in range(3))
    X, truth = covey.make_mixture(1_000_000, 10, 50)
    fits = race(
        "Auto against `KMeans(50)`, 1,000,000 x 10",
        lambda: covey.Auto(random_state=0).fit(X),
        lambda: cluster.KMeans(50, random_state=0).fit(X),
        1,
        peer_rounds=1,
    )
    print(f"\nARI on a million: Auto {ari(truth, fits[0].labels_):.3f}, scikit-learn {ari(truth, fits[1].labels_):.3f}")
    print(f"`steer` and `suggest_pairs` at 5,000 rows: {step * 1000:.0f} ms")


if __name__ == "__main__":
    if "--quick" not in sys.argv:
        speed()
    unaided(sets := labelled_sets())
    clouds()
    questions(sets)
