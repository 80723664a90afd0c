"""Six kinds of table, at any number of rows."""

import numpy as np
import pandas as pd

import covey

KINDS = ("narrow", "wide", "mixed", "duplicates", "survey", "log")


def survey(rows):
    """A column of each kind that is not a plain number or category."""
    random = np.random.default_rng(11)
    groups = random.integers(8, size=rows)

    def pick(options, spread):
        return np.array(options)[
            (groups * len(options) / 8 + random.normal(0, spread, rows)).astype(int) % len(options)
        ]

    scale = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    topics = ["delivery", "price", "quality", "support", "returns", "website", "range", "packaging"]
    openings = np.array(["I wish that the", "We were happy with the", "Please look at the"])[
        random.integers(3, size=rows)
    ]
    return pd.DataFrame(
        {f"Q{number}": pick(np.roll(scale, number), 0.6) for number in range(5)}
        | {
            "travels by": pick(["Bus; Tram", "Car", "Bike; Bus", "Car; Train", "Train; Tram; Bike"], 0.5),
            "wakes at": pick([f"{hour:02}:{minute:02}" for hour in range(5, 11) for minute in (0, 15, 30, 45)], 2),
            "latitude": (48 + groups % 4 + random.normal(0, 0.2, rows)).round(4),
            "longitude": (2 + groups // 4 * 3 + random.normal(0, 0.2, rows)).round(4),
            "comment": openings + " " + pick(topics, 0.4) + " and the " + pick(topics[::-1], 1) + " of the shop",
        }
    )


def log(rows):
    """Purchases, about ten for each customer."""
    random = np.random.default_rng(11)
    customers = (random.random(rows) ** 2 * rows / 10).astype(int)
    days = random.integers(365 - customers % 4 * 80)
    return pd.DataFrame(
        {
            "customer": pd.Series(customers).map("C{:07}".format),
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"),
            "amount": random.lognormal(3 + customers % 3 / 2, 0.5).round(2),
        }
    )


def table(kind, rows):
    if kind in ("survey", "log"):
        return survey(rows) if kind == "survey" else log(rows)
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
