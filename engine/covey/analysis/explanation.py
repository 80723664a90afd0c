"""Everything that is said about each cluster."""

from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from covey.analysis.cache import cache
from covey.analysis.profiles import Profiles, profile_rows, profiles_of
from covey.analysis.rules import Rule, find_rules
from covey.analysis.run import Result
from covey.data.matrix import affordable_rows, sample_rows
from covey.errors import CoveyError
from covey.methods.base import Steerable
from covey.methods.dbscan import DBSCAN
from covey.metrics.agreement import cross_table
from covey.metrics.pairs import pair_scores
from covey.progress import report

_SILHOUETTE_ROWS = 5000
_RESAMPLES = 10
_RESAMPLED_ROWS = 2000


class Explanation(NamedTuple):
    profiles: Profiles
    rules: dict[int, Rule]
    silhouettes: np.ndarray  # by row; NaN outside the sample, for noise, and with one cluster
    typical: list[np.ndarray]  # a few rows of each cluster

    def borderline(self, count: int = 50) -> np.ndarray:
        order = np.argsort(self.silhouettes)[:count]
        return order[~np.isnan(self.silhouettes[order])]


def explain(result: Result) -> Explanation:
    def make() -> Explanation:
        X, labels, profiles = result.prepared.X, result.labels, profiles_of(result)
        rows = profile_rows(labels)
        rules = find_rules(profiles.features[:200], profiles.labels)
        silhouettes = pair_scores(X, labels, _SILHOUETTE_ROWS).silhouettes if result.k > 1 else np.full(len(X), np.nan)
        members = [rows[labels[rows] == cluster] for cluster in range(result.k)]
        typical = [
            each[np.argsort(((X[each] - X[each].mean(axis=0)) ** 2).sum(axis=1))[:3]] if len(each) else each
            for each in members
        ]
        return Explanation(profiles, rules, silhouettes, typical)

    return cache.get(("explanation", result.key), make)


def stability_of(result: Result) -> np.ndarray:
    """Each cluster's mean Jaccard similarity with its best match, when the method runs on random subsets."""

    def make() -> np.ndarray:
        X, model, found = result.prepared.X, result.refittable, np.full((_RESAMPLES, result.k), np.nan)
        # As in clusterboot, k is held where the method allows: the question is whether these groups return.
        held = {"n_clusters": max(1, result.k), "alternative": 0}
        settings = {name: value for name, value in held.items() if name in model.get_params()}
        wanted = _RESAMPLED_ROWS if len(X) < 20_000 and not hasattr(model, "eps_") else 10 * _RESAMPLED_ROWS
        for turn in range(_RESAMPLES):
            report("Checking that the clusters hold", turn / _RESAMPLES)
            # A radius or a count of neighbours means something else on far fewer rows.
            most = len(model.rows_) if isinstance(model, DBSCAN) else len(affordable_rows(X, wanted))
            rows, links = sample_rows(len(X), min(most, max(2, len(X) * 4 // 5)), turn), []
            if isinstance(model, Steerable):
                rows = np.union1d(rows, model.links_.rows)
                links = [np.searchsorted(rows, pairs) for pairs in (model.links_.must, model.links_.cannot)]
            try:
                again = clone(model).set_params(random_state=turn, **settings).fit(X[rows], None, *links).labels_
            except CoveyError:
                continue
            shared = cross_table(result.labels[rows] + 1, again + 1)
            jaccard = (shared / (shared.sum(axis=1)[:, None] + shared.sum(axis=0) - shared).clip(1))[1:, 1:].max(
                axis=1, initial=0
            )
            found[turn, : len(jaccard)] = np.where(shared[1:].any(axis=1), jaccard, np.nan)
        return np.nansum(found, axis=0) / (~np.isnan(found)).sum(axis=0).clip(1)

    return cache.get(("stability", result.key), make)


def stability_in_words(jaccard: float) -> str:
    """Hennig's bands."""
    bands = ((0.85, "Very stable"), (0.75, "Stable"), (0.6, "Shifts at its edges"), (0.0, "Unstable"))
    return f"{next(words for least, words in bands if round(jaccard, 2) >= least)} ({jaccard:.2f})"
