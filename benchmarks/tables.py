"""Four kinds of table, at any number of rows."""

import numpy as np
import pandas as pd

import covey

KINDS = ("narrow", "wide", "mixed", "duplicates")


def table(kind, rows):
    X, labels = covey.make_mixture(
        rows, {"narrow": 3, "wide": 500, "mixed": 6, "duplicates": 4}[kind], 8, random_state=11
    )
    frame, random = pd.DataFrame(X.round(3), copy=False).add_prefix("v"), np.random.default_rng(11)
    if kind == "duplicates":
        return (frame / 4).round().astype(int)
    if kind == "mixed":
        return frame.assign(
            id=[f"C{row:07}" for row in range(rows)],
            spend=np.exp(frame["v0"] / 4).round(2),
            age=frame["v1"].mask(random.random(rows) < 0.05),
            plan=np.array(["Basic", "Plus", "Pro"])[(labels + (random.random(rows) < 0.2)) % 3],
            town=pd.Series(random.zipf(1.5, rows) % 200).map("Town {}".format),
            member=random.random(rows) < 0.3,
            joined=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(2000, size=rows), "D"),
        ).drop(columns=["v0", "v1"])
    return frame
