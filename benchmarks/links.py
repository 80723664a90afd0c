"""Auto steered on real labelled tables, and the neighbour map. Takes a folder with a NAME.csv.gz per table."""

import importlib.util
import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from answers import after_names, after_pairs, untouched_share
from measure import header, race, race_header, row
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import covey
from covey.analysis.views.neighbour_map import neighbour_map
from covey.home import APP_FOLDER

SEEDS = (0, 1, 2)
WORSE = 0.05


def prepared(path):
    cells = pd.read_csv(path, dtype=str, keep_default_na=False)
    truth = cells.pop("label").astype(int).to_numpy()
    return covey.Prepare().fit_transform(covey.read_table(io.BytesIO(cells.to_csv(index=False).encode()))), truth


def answers(tables):
    models = [(covey.Auto(random_state=seed).fit(X), truth) for X, truth in tables.values() for seed in SEEDS]
    header("Answers", "ARI after 0", "10", "25", f"Worse by {WORSE} after 25")
    for name, answered in (("Pairs", after_pairs), ("Named rows", after_names)):
        scores = np.array([answered(model, truth, (0, 10, 25)) for model, truth in models])
        row(name, *scores.mean(axis=0), f"{(scores[:, 2] < scores[:, 0] - WORSE).sum()} of {len(scores)} runs")
    customers = covey.Prepare().fit_transform(covey.read_table(APP_FOLDER / "sample_data" / "customers.csv"))
    header("Other clusters stay exactly as they were", "First link", "Second", "Fifth")
    row("Customers", *(f"{untouched_share(covey.Auto(random_state=0).fit(customers), 200, n):.1%}" for n in (0, 1, 4)))
    several = [model for model, _ in models[:: len(SEEDS)] if model.steer().n_clusters_ > 2]
    row("Real tables", *(f"{np.mean([untouched_share(each, 20, n) for each in several]):.1%}" for n in (0, 1, 4)))


def against_umap(X, truth):
    import umap

    race_header()
    both = race(
        "Neighbour map against umap-learn", lambda: neighbour_map(X).drawn, lambda: umap.UMAP().fit_transform(X), 2
    )
    for name, places in zip(("Covey", "umap-learn"), both, strict=True):
        print(f"10-neighbour accuracy, {name}: {cross_val_score(KNeighborsClassifier(10), places, truth).mean():.3f}")


if __name__ == "__main__":
    tables = {path.name.removesuffix(".csv.gz"): prepared(path) for path in sorted(Path(sys.argv[1]).glob("*.csv.gz"))}
    if importlib.util.find_spec("umap"):
        against_umap(*max(tables.values(), key=lambda table: table[0].size))
    answers(tables)
