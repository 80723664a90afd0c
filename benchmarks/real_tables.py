"""Auto on real labelled tables, from the raw file. Takes a folder with a NAME.csv.gz per table, and peers.csv."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from measure import header, row

import covey
from covey.analysis.judging.verdict import verdict_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.data.sources.catalogue import File

SEEDS = (0, 1, 2)
STEADY = 0.8


def ari(truth, labels):
    return covey.metrics.agreement(truth, labels)["ARI"]


def measured(path):
    """What `covey cluster` gives with its defaults, on the file without its labels."""
    cells = pd.read_csv(path, dtype=str, keep_default_na=False)
    truth = cells.pop("label").astype(int).to_numpy()
    source = File(path.name, cells.to_csv(index=False).encode())
    results = [run(source, Recipe(seed=seed)) for seed in SEEDS]
    offered = [
        max(ari(truth, run(source, replace(each.recipe, settings={"alternative": place})).labels) for place in range(4))
        for each in results
    ]
    return {
        "k": f"{' '.join(str(each.k) for each in results)} of {truth.max() + 1}",
        "Verdict": verdict_of(results[0]).finding,
        "ARI": np.mean([ari(truth, each.labels) for each in results]),
        "Best offered": np.mean(offered),
        "Steady": all(ari(results[0].labels + 1, each.labels + 1) >= STEADY for each in results[1:]),
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    found = pd.DataFrame(
        {path.name.removesuffix(".csv.gz"): measured(path) for path in sorted(folder.glob("*.csv.gz"))}
    ).T
    header("Table", *found.columns)
    for name, figures in found.iterrows():
        row(name, *figures)
    row("Mean", "", "", *(float(found[name].astype(float).mean()) for name in ("ARI", "Best offered", "Steady")))
    header("Peer", "Mean ARI")
    for name, mean in pd.read_csv(folder / "peers.csv", index_col=0).mean().sort_values(ascending=False).items():
        row(name, mean)
