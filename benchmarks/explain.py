"""What the Explain page computes before it opens, and the CSV export."""

import io

import numpy as np
import pandas as pd
from measure import race, race_header
from sklearn import cluster

import covey
from covey.analysis.describing.explanation import explain
from covey.analysis.describing.findings import findings_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.work.answer import Answer
from covey.data.sources.catalogue import Generated
from covey.data.table import load_table
from covey.export.labels import write_labels


def opening(result):
    answer = Answer(result, np.arange(result.k))
    return explain(result), findings_of(answer, answer.names())


if __name__ == "__main__":
    race_header()
    source, recipes = Generated(100_000, 30, 8), [Recipe(method="kmeans", seed=seed) for seed in range(4)]
    results = [run(source, recipe) for recipe in recipes]  # a fresh one per round, since explanations are cached
    X = results[0].prepared.X
    race(
        "The overview and cards for 100,000 x 30, against `KMeans(8, n_init=10)`",
        lambda: opening(results.pop()),
        lambda: cluster.KMeans(8, n_init=10).fit(X),
        1,
        peer_rounds=1,
    )
    X, labels = covey.make_mixture(1_000_000, 5, 8)
    frame = pd.DataFrame(X.round(4), columns=list("abcde")).assign(kind=np.array(["north", "south"])[labels % 2])
    table = load_table(frame.to_csv(index=False).encode(), "table")
    race(
        "A million labelled rows as CSV, against `to_csv`",
        lambda: write_labels(table, labels, io.BytesIO()),
        lambda: frame.assign(cluster=labels).to_csv(io.BytesIO(), index=False),
        1,
        peer_rounds=1,
    )
