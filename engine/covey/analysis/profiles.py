"""What sets each cluster apart, in the table's own units."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from covey.analysis.cache import cache
from covey.analysis.run import Result
from covey.data.cells.column import kind_of
from covey.data.encoding import as_numbers, levels_of
from covey.data.matrix import sample_rows
from covey.metrics.agreement import cross_table
from covey.progress import report
from covey.wording import figure

_ROWS = 20_000
_NOTABLE = 0.2


class Trait(NamedTuple):
    column: str
    strength: float  # 0 if the cluster is like the other rows, 1 if the column alone tells them apart
    phrase: str  # "high income"
    inside: str  # the cluster's typical value, or its share
    overall: str


def traits_of(result: Result) -> list[list[Trait]]:
    """For each cluster, its notable traits among the features, strongest first."""
    return cache.get(("traits", result.key), lambda: _find_traits(result))


def _find_traits(result: Result) -> list[list[Trait]]:
    rows = sample_rows(len(result.labels), _ROWS)
    labels, frame = result.labels[rows], result.prepared.table.frame
    traits: list[list[Trait]] = [[] for _ in range(result.k)]
    encodings = result.prepared.preparation.encodings_
    for place, encoding in enumerate(encodings):
        report("Describing the clusters", place / len(encodings))
        values = frame[encoding.name].iloc[rows]
        has_levels = kind_of(values) not in ("number", "date") or values.nunique() <= 2
        for cluster, trait in (_level_traits if has_levels else _number_traits)(values, labels).items():
            if trait.strength >= _NOTABLE:
                traits[cluster].append(trait)
    return [sorted(each, key=lambda trait: -trait.strength) for each in traits]


def _number_traits(values: pd.Series, labels: np.ndarray) -> dict[int, Trait]:
    numbers, name, is_date = as_numbers(values), str(values.name), kind_of(values) == "date"
    known = ~np.isnan(numbers)
    groups = pd.DataFrame({"value": numbers[known], "rank": rankdata(numbers[known])}).groupby(labels[known])
    # The median of a small count hides the difference: 0 children against 0.
    average = "mean" if values.nunique() <= 10 else "median"
    typical, overall, sizes = groups["value"].agg(average), getattr(np, average)(numbers[known]), groups.size()
    leads = 2 * (groups["rank"].mean() - (known.sum() + 1) / 2) / (known.sum() - sizes).clip(lower=1)
    words = ("early", "late") if is_date else ("low", "high")
    return {
        cluster: Trait(
            name, abs(lead), f"{words[lead > 0]} {name}", shown(typical[cluster], is_date), shown(overall, is_date)
        )
        for cluster, lead in leads.items()
        if cluster >= 0
    }


def _level_traits(values: pd.Series, labels: np.ndarray) -> dict[int, Trait]:
    codes, levels = levels_of(values)
    name, counts, totals = str(values.name), cross_table(labels, codes), np.bincount(codes)
    traits = {}
    for cluster in np.flatnonzero(counts.sum(axis=1)).tolist():
        inside = np.pad(counts[cluster], (0, len(totals) - counts.shape[1]))
        shares = inside / inside.sum()
        leads = shares - (totals - inside) / max(1, len(codes) - inside.sum())
        top = int(leads.argmax())
        level = {"": "blank", "True": "yes", "False": "no"}.get(levels[top], levels[top])
        traits[cluster] = Trait(
            name, leads[top], f"{name} {level}", f"{shares[top]:.0%}", f"{totals[top] / len(codes):.0%}"
        )
    return traits


def shown(number: float, is_date: bool) -> str:
    if is_date:
        return str(np.datetime64(round(number), "D"))
    return f"{number:.0f}" if 1900 <= number <= 2100 else figure(number)  # years take no comma
