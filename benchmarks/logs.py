"""From a purchase log to labels written, against pandas and scikit-learn; and Auto's k on unlike shops."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import command, header, row

import covey

PEER = """
import sys
import numpy as np, pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler
log = pd.read_parquet(sys.argv[1])
lines = log.assign(amount=log["quantity"] * log["unit_price"])
sales = lines[lines["amount"] >= 0].groupby("customer_id")
summary = sales.agg(last=("order_date", "max"), first=("order_date", "min"), orders=("order_id", "nunique"))
summary = lines.groupby("customer_id")[["amount", "quantity"]].sum().join(summary)
for name in ("last", "first"):
    summary[name] = (log["order_date"].max() - summary[name]).dt.days
summary["mean"] = summary["amount"] / summary["orders"]
X = StandardScaler().fit_transform(np.log1p(summary.drop(columns="quantity").fillna(0).clip(lower=0)))
log["cluster"] = log["customer_id"].map(pd.Series(KMeans(4, random_state=0).fit_predict(X), summary.index))
log.to_parquet(sys.argv[2])
"""


def shop(customers, orders, lines_per_order, seed=0, days=730, unevenness=1.0):
    """Customers buy at their own rates between joining and leaving, with no planted segments. Sorted by date."""
    random = np.random.default_rng(seed)
    joined = random.uniform(-0.3 * days, days, customers).clip(0)
    left = np.minimum(days, joined + random.exponential(days / 2, customers))
    rates = random.lognormal(0, unevenness, customers) * (left - joined)
    buyers = np.append(np.arange(customers), random.choice(customers, orders - customers, p=rates / rates.sum()))
    times = random.uniform(joined[buyers], left[buyers])
    order = np.argsort(times)
    of_line = np.sort(np.append(np.arange(orders), random.integers(orders, size=int(orders * (lines_per_order - 1)))))
    buyers, times, count = buyers[order][of_line], times[order][of_line], len(of_line)
    quantities = 1 + random.poisson(random.lognormal(0, 0.8, customers)[buyers])
    return pd.DataFrame(
        {
            "order_id": of_line + 1_000_000,
            "order_date": np.datetime64("2025-01-01", "ms") + (times * 1440).astype("timedelta64[m]"),
            "customer_id": buyers + 10_000,
            "product_id": (products := random.integers(4000, size=count)),
            "quantity": np.where(random.random(count) < 0.01, -quantities, quantities),
            "unit_price": random.lognormal(1.5, 0.8, 4000).round(2)[products],
        }
    )


def segments():
    header("Customers", "Orders each", "k on five shops")
    for customers in (100, 400, 900, 3000, 20_000):
        for each in (1.5, 4, 15):
            logs = [shop(customers, int(customers * each), 2, seed, unevenness=0.6 + seed / 4) for seed in range(5)]
            matrices = [covey.Prepare().fit_transform(covey.Summarise().fit_transform(log)) for log in logs]
            row(
                f"{customers:,}",
                str(each),
                " ".join(str(covey.Auto(handy="always", random_state=0).fit(X).n_clusters_) for X in matrices),
            )


def speed():
    header("Lines", "Customers", "Covey", "pandas and scikit-learn", "Ratio", "Covey's peak", "Their peak")
    with tempfile.TemporaryDirectory() as folder:
        log, out = Path(folder) / "log.parquet", Path(folder) / "out.parquet"
        for lines in (5_000_000, 20_000_000):
            shop(500_000, lines // 4, 4).to_parquet(log)
            runs = [
                (command("-m", "covey", "cluster", log, "--out", out)[:2], command("-c", PEER, log, out)[:2])
                for _ in range(2)
            ]
            (ours, peak), (theirs, their_peak) = np.min(runs, axis=0)
            times = f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.2f}"
            row(f"{lines:,}", "500,000", *times, f"{peak:.2f} GB", f"{their_peak:.2f} GB")


if __name__ == "__main__":
    segments()
    if "--quick" not in sys.argv:
        speed()
