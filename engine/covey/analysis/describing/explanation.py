"""Everything that is said about each cluster."""

from typing import NamedTuple

import numpy as np

from covey.analysis.cache import cache
from covey.analysis.describing.profiles import Line, Profiles, profile_rows, profiles_of
from covey.analysis.describing.rows import has_named_rows, ids_of
from covey.analysis.describing.rules import Rule, find_rules
from covey.analysis.pipeline.run import Result
from covey.metrics.pairs import pair_scores

_SILHOUETTE_ROWS = 5000
_LISTED_ROWS = 500


class Explanation(NamedTuple):
    profiles: Profiles
    rules: dict[int, Rule]
    silhouettes: np.ndarray  # by row; NaN outside the sample, for noise, and with one cluster
    typical: list[np.ndarray]  # rows of each cluster, the most typical first
    highlights: list[list[Line]]

    def borderline(self, count: int = 50) -> np.ndarray:
        order = np.argsort(self.silhouettes)[:count]
        return order[~np.isnan(self.silhouettes[order])]


def explain(result: Result) -> Explanation:
    def make() -> Explanation:
        X, labels, profiles = result.prepared.X, result.labels, profiles_of(result)
        rows = profile_rows(labels)
        rules = find_rules((one for each in profiles.features[:200] for one in each.conditions()), profiles.labels)
        silhouettes = pair_scores(X, labels, _SILHOUETTE_ROWS).silhouettes if result.k > 1 else np.full(len(X), np.nan)
        members = [rows[labels[rows] == cluster] for cluster in range(result.k)]
        typical = [
            each[np.argsort(((X[each] - X[each].mean(axis=0)) ** 2).sum(axis=1))[:_LISTED_ROWS]] if len(each) else each
            for each in members
        ]
        return Explanation(profiles, rules, silhouettes, typical, list(map(profiles.highlights, range(result.k))))

    return cache.get(("explanation", result.key), make)


def members_of(result: Result, cluster: int) -> list[str]:
    """Of a small table whose rows have names: those of the cluster, the most typical first."""
    if len(result.labels) > _LISTED_ROWS or not has_named_rows(result.prepared):
        return []
    return ids_of(result.prepared, explain(result).typical[cluster].tolist())
