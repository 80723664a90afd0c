"""What sets each cluster apart, in the table's own units."""

from collections.abc import Mapping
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
from covey.wording import figure, spoken

_ROWS = 20_000
_NOTABLE = 0.2
_MOST_LEVELS = 200


class Trait(NamedTuple):
    column: str
    lead: float  # 0 if the cluster is like the other rows; 1 or -1 if the column alone tells them apart
    phrase: str  # "high income"
    inside: str  # the cluster's typical value, or its share
    overall: str
    levels: tuple[tuple[str, float, float], ...] = ()  # of a category: each level, with its share and its lead

    @property
    def is_level(self) -> bool:
        return bool(self.levels)


class Profiles(NamedTuple):
    traits: dict[str, dict[int, Trait]]  # by column and cluster; a category gives its most over-represented level
    features: list[str]

    def highlights(self, cluster: int) -> list[Trait]:
        """The strongest few among all described columns, and the next over-represented categories."""
        traits = self.notable(cluster, features_only=False)
        return traits[:4] + [each for each in traits[4:] if each.is_level][:2]

    def notable(self, cluster: int, features_only: bool = True) -> list[Trait]:
        found = [
            each[cluster]
            for name, each in self.traits.items()
            if cluster in each and (name in self.features or not features_only)
        ]
        return sorted((each for each in found if abs(each.lead) >= _NOTABLE), key=lambda each: -abs(each.lead))


def profile_rows(labels: np.ndarray) -> np.ndarray:
    """A sample that misses no cluster. It is random within each."""
    rows = sample_rows(len(labels), _ROWS)
    is_thin = np.bincount(labels[rows] + 1, minlength=labels.max() + 2) < 5
    return np.union1d(rows, np.flatnonzero(is_thin[labels + 1])[:2000]) if len(rows) < len(labels) else rows


def described_columns(result: Result) -> list[str]:
    frame, roles = result.prepared.table.frame, result.prepared.preparation.roles_
    names = [name for role in ("feature", "label", "describe") for name, each in roles.items() if each.role == role]
    return [
        name
        for name in names
        if roles[name].role == "feature" or not has_levels(frame[name]) or frame[name][:_ROWS].nunique() <= _MOST_LEVELS
    ]


def profiles_of(result: Result) -> Profiles:
    def make() -> Profiles:
        table, features = result.prepared.table, [each.name for each in result.prepared.preparation.encodings_]
        return Profiles(find_traits(table.frame[described_columns(result)], result.labels, table.units), features)

    return cache.get(("profiles", result.key), make)


def has_levels(values: pd.Series) -> bool:
    return kind_of(values) not in ("number", "date") or (values.iloc[:200].nunique() <= 2 and values.nunique() <= 2)


def find_traits(frame: pd.DataFrame, labels: np.ndarray, units: Mapping[str, str]) -> dict[str, dict[int, Trait]]:
    rows, traits = profile_rows(labels), {}
    for place, (name, column) in enumerate(frame.items()):
        report("Describing the clusters", place / frame.shape[1])
        values = column.iloc[rows]
        traits[name] = (
            _level_traits(values, labels[rows])
            if has_levels(values)
            else _number_traits(values, labels[rows], units.get(name, ""))
        )
    return traits


def _number_traits(values: pd.Series, labels: np.ndarray, unit: str) -> dict[int, Trait]:
    numbers, name, is_date = as_numbers(values), str(values.name), kind_of(values) == "date"
    numbers, labels = numbers[~np.isnan(numbers)], labels[~np.isnan(numbers)]
    ranks, sizes = rankdata(numbers), np.bincount(labels + 1)
    # The median of a small count hides the difference: 0 children against 0.
    average = np.mean if len(np.unique(numbers[:500])) <= 10 and np.ptp(numbers) <= 10 else np.median
    prefix = "mean " if average is np.mean and not is_date else ""
    leads = 2 * (np.bincount(labels + 1, ranks) / sizes.clip(1) - (len(ranks) + 1) / 2) / (len(ranks) - sizes).clip(1)
    words, unit = (("early", "late"), "date") if is_date else (("low", "high"), unit)
    groups, overall = (
        np.split(numbers[np.argsort(labels, kind="stable")], sizes.cumsum()[:-1]),
        shown(average(numbers), unit),
    )
    return {
        cluster: Trait(
            name, float(lead), f"{words[int(lead > 0)]} {spoken(name)}", prefix + shown(average(group), unit), overall
        )
        for cluster, (lead, group) in enumerate(zip(leads[1:], groups[1:], strict=True))
        if len(group)
    }


def _level_traits(values: pd.Series, labels: np.ndarray) -> dict[int, Trait]:
    codes, levels = levels_of(values)
    name, counts, totals = str(values.name), cross_table(labels, codes), np.bincount(codes)
    traits = {}
    for cluster in np.flatnonzero(counts.sum(axis=1)).tolist():
        inside = counts[cluster]
        shares = inside / inside.sum()
        leads = shares - (totals - inside) / max(1, len(codes) - inside.sum())
        top = int(leads.argmax())
        share, overall = f"{shares[top]:.0%}", f"{totals[top] / len(codes):.0%}"
        traits[cluster] = Trait(
            name,
            float(leads[top]),
            level_phrase(name, levels, top),
            share,
            overall,
            tuple(zip(levels, shares, leads, strict=True)),
        )
    return traits


def level_phrase(column: str, levels: list[str], place: int) -> str:
    name, level = spoken(column), levels[place]
    if set(levels) - {""} in ({"True", "False"}, {"0", "1"}) and level:
        return name if level in ("True", "1") else f"no {name}"
    return f"{name} {level or 'blank'}"


def shown(number: float, unit: str = "") -> str:
    if unit == "date":
        return str(np.datetime64(round(number), "D"))
    if unit == "%":
        return f"{figure(100 * number)}%"
    text = f"{number:.0f}" if 1900 <= number <= 2100 and not unit else figure(number)  # years take no comma
    return f"{text} {unit}".strip() if unit[-1:].isalnum() or not unit else unit + text


def suggested_names(profiles: Profiles, k: int) -> list[str]:
    """Each cluster's two strongest traits, or more where that would name two alike."""
    phrases = [[each.phrase for each in profiles.notable(cluster)] for cluster in range(k)]
    names = []
    for own in phrases:
        count = next(
            (count for count in (2, 3) if sum(set(each[:count]) == set(own[:count]) for each in phrases) == 1), 3
        )
        name = ", ".join(own[:count]) or "near the average"
        names.append(name[0].upper() + name[1:])
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]
