"""SSMD and DBSCAN: accuracy with random links, the paper's experiment, and speed. Takes a data folder."""

import importlib.util

import numpy as np
from datasets import ari, labelled_sets
from measure import header, race, race_header, row, seconds
from sklearn import cluster

import covey
from covey.constraints.links import by_kind, random_links
from covey.methods.base import Steerable

DRAWS = range(3)


def shapes():
    header("Method", "Shapes ARI, no links", "20 random links")
    for name, make in (("SSMD", covey.SSMD), ("SSMD as published", covey.SSMD.as_published)):
        scores = []
        for each in labelled_sets("shapes"):
            model = make(random_state=0).fit(each.X)
            plain = ari(each.truth, model.labels_)
            steered = [
                ari(each.truth, model.steer(*by_kind(random_links(each.truth, 20, seed=seed))).labels_)
                for seed in DRAWS
            ]
            scores.append((plain, np.mean(steered)))
        row(name, *np.mean(scores, axis=0))


def paper(sets):
    header("Set", "Method", *(f"NMI / accuracy, {count} links" for count in (0, 20, 80, 200)), "Seconds, 80 links")
    for each in sets:
        rivals = covey.CDBSCAN(), covey.SSDBSCAN(), covey.AADBSCAN(), covey.MPCKMeans(each.k)
        for model in (covey.SSMD(), *rivals):

            def fit(count, seed=0, model=model, each=each):
                links = by_kind(random_links(each.truth, count, seed=seed)) if isinstance(model, Steerable) else ()
                return covey.metrics.agreement(
                    each.truth, model.set_params(random_state=0).fit(each.X, None, *links).labels_
                )

            runs = [[fit(count, seed) for seed in DRAWS] for count in (0, 20, 80, 200)]
            cells = [
                " / ".join(f"{np.mean([s[name] for s in run]):.2f}" for name in ("NMI", "Matched accuracy"))
                for run in runs
            ]
            row(each.name, model.title, *cells, seconds(lambda: fit(80))[0])


def speed(large):
    race_header()
    X, links = large.X, random_links(large.truth, 21)
    model, _ = race(
        f"SSMD against HDBSCAN, {large.name}",
        lambda: covey.SSMD(random_state=0).fit(X),
        lambda: cluster.HDBSCAN(copy=True).fit(X),
        3,
        peer_rounds=0,
    )
    race(
        "`steer` with a 21st link, against SSMD's first fit",
        lambda: model.steer(*by_kind(links)),
        lambda: covey.SSMD(random_state=0).fit(X),
        10,
    )
    for rows, columns, eps, target in ((200_000, 2, 0.2, 5), (50_000, 10, 2.0, 3)):
        X, _ = covey.make_mixture(rows, columns, 20)
        peers = {"scikit-learn": lambda X=X, eps=eps: cluster.DBSCAN(eps, min_samples=10, n_jobs=-1).fit(X)}
        if importlib.util.find_spec("dbscan") and columns == 2:
            peers["the `dbscan` package"] = lambda X=X, eps=eps: importlib.import_module("dbscan").DBSCAN(X, eps, 10)
        for name, peer in peers.items():
            ours = lambda X=X, eps=eps: covey.DBSCAN(eps, min_samples=10).fit(X)  # noqa: E731
            race(
                f"DBSCAN against {name}, {rows:,} x {columns}",
                ours,
                peer,
                name == "scikit-learn" and target,
                peer_rounds=1,
            )


if __name__ == "__main__":
    real = labelled_sets("real")
    speed(max(real, key=lambda each: len(each.X)))
    shapes()
    paper([each for each in real if each.name in ("glass", "ecoli", "segment", "magic")] or real[:2])
