"""Tables whose answer is plain: groups far apart, or none, crossed with the nuisances that real tables have."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

NUISANCES = ("date", "flag", "category", "rating", "noise", "count", "tail", "matching flag", "blanks", "units", "ID")
_APART = 9  # standard deviations between the nearest centres


def plain_table(random, rows, columns=None, k=None, nuisances=None):
    """The table, its labels, and what was drawn for it in words."""
    columns = columns or int(np.exp(random.uniform(0, np.log(31))))
    k = k or random.choice([1, 1, 2, 3, 3, 4, 5, 6])
    if nuisances is None:
        nuisances = random.choice(NUISANCES, random.integers(4), replace=False).tolist()
    shares = random.uniform(1, random.choice([1, 3]), k)
    labels = random.choice(k, rows, p=shares / shares.sum())
    X = _centres(random, k, columns)[labels] + random.standard_normal((rows, columns))
    table = pd.DataFrame(
        X.round(2) + 50, columns=[f"size {chr(97 + place % 26) * (1 + place // 26)}" for place in range(columns)]
    )
    if "units" in nuisances:
        table *= 10.0 ** random.integers(-3, 5, columns)
    if "blanks" in nuisances and columns > 2:  # with fewer, a row may have nothing left to place it by
        table = table.mask(random.random(table.shape) < 0.05)
    strays = {
        "date": lambda: pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(1500, size=rows), "D"),
        "flag": lambda: random.choice(["male", "female"], rows),
        "category": lambda: random.choice(list("ABCDEFGH")[: random.integers(3, 9)], rows),
        "rating": lambda: random.integers(1, 6, rows),
        "noise": lambda: random.standard_normal(rows).round(2),
        "count": lambda: random.poisson(random.uniform(0.5, 4), rows),
        "tail": lambda: random.lognormal(5, random.uniform(1, 2.5), rows).round(2),
        "matching flag": lambda: np.where(labels == 0 if k > 1 else random.random(rows) < 0.3, "yes", "no"),
        "ID": lambda: [f"K{row}" for row in range(rows)],
    }
    for name in nuisances:
        if name in strays:
            table[f"stray {name}"] = strays[name]()
    return table, labels, f"{k} groups in {rows} x {columns}, with {', '.join(nuisances) or 'nothing else'}"


def is_right(labels, found):
    """The number of groups, and nearly every row."""
    counts = pd.crosstab(labels, found).drop(columns=-1, errors="ignore")
    return counts.shape[0] == counts.shape[1] and counts.max().sum() >= 0.95 * len(labels)


def _centres(random, k, columns):
    """The most even of a few draws, so that no two groups look like one beside the others."""
    if k == 1 or columns == 1:
        return np.outer(np.arange(k) * _APART, np.ones(columns))
    draws = random.standard_normal((20, k, columns))
    centres = max(draws, key=lambda each: pdist(each).min() / pdist(each).max())
    return centres * _APART * random.uniform(1, 1.6) / pdist(centres).min()
