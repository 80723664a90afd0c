"""Auto on plain tables: groups far apart, or none, crossed with nuisances. No seed here was used to fit the scorer."""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from measure import header, row

import covey

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plain_tables import NUISANCES, is_right, plain_table

SIZES = (150, 500, 2000, 20_000)
TABLES = 400

if __name__ == "__main__":
    outcomes = defaultdict(list)
    for seed in range(TABLES):
        rows = SIZES[seed % len(SIZES)]
        table, truth, about = plain_table(np.random.default_rng([seed, 1]), rows)
        model = covey.Auto(random_state=0).fit(covey.Prepare().fit_transform(table))
        if not (right := is_right(truth, model.labels_)):
            print(f"Seed {seed}: {model.n_clusters_} for {about}", file=sys.stderr)
        with_nuisances = [f"With {name}" for name in NUISANCES if name in about.partition("with ")[2].split(", ")]
        for part in ("All", f"{rows:,} rows", "Groups" if truth.any() else "No groups", *with_nuisances):
            outcomes[part].append(right)
    header("Tables", "Count", "Right")
    for part, rights in sorted(outcomes.items()):
        row(part, len(rights), f"{np.mean(rights):.1%}")
