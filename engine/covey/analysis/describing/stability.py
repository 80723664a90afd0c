"""Whether the clusters, their number and each row's label come back when the method runs on random subsets."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from covey.analysis.cache import cache
from covey.analysis.pipeline.run import Result
from covey.data.matrix import affordable_rows, sample_rows
from covey.errors import CoveyError
from covey.methods.base import Steerable
from covey.methods.confidence import confidence_model
from covey.metrics.agreement import cross_table
from covey.progress import report

_RESAMPLES = 10
_RESAMPLED_ROWS = 2000
_BANDS = ((0.85, "Very stable"), (0.75, "Stable"), (0.6, "Shifts at its edges"), (0.0, "Unstable"))  # Hennig's
_STEADY_K = 0.8  # of the runs
_CONFIDENCES = (0, 0.6, 0.8, 0.95, 1)


class Stability(NamedTuple):
    jaccard: np.ndarray  # by cluster: the mean similarity with its best match
    k: int
    ks: list[int]  # of the runs, where the method was free to choose
    rows: np.ndarray  # of every run, end to end
    has_stayed: np.ndarray  # whether that run put the row with its own cluster

    @property
    def has_a_steady_k(self) -> bool:
        return self.ks.count(self.k) >= _STEADY_K * len(self.ks)

    def in_words(self, cluster: int) -> str:
        """No cluster is very stable while the number of them is not."""
        jaccard = self.jaccard[cluster]
        words = next(words for least, words in _BANDS[not self.has_a_steady_k :] if round(jaccard, 2) >= least)
        return f"{words} ({jaccard:.2f})"

    def k_in_words(self) -> str:
        if not self.ks:
            return ""
        count, others = self.ks.count(self.k), sorted(set(self.ks) - {self.k})
        if not others:
            return f"All {len(self.ks)} runs on random subsets found {self.k} too."
        span = f"{others[0]}" if len(others) == 1 else f"from {others[0]} to {others[-1]}"
        advice = "" if self.has_a_steady_k else " So the number is a choice, more than a finding."
        return f"Of {len(self.ks)} runs on random subsets, {count} found {self.k}, and the others {span}.{advice}"


def stability_of(result: Result) -> Stability:
    return cache.get(("stability", result.key), lambda: _resampled(result))


def _resampled(result: Result) -> Stability:
    X, model = result.prepared.X, result.refittable
    settings = _held_settings(result)
    is_free = model.finds_k and not (settings or model.get_params().get("n_clusters"))
    # A radius or a count of neighbours means something else on far fewer rows.
    wanted = _RESAMPLED_ROWS if len(X) < 20_000 and not model.uses_a_radius else 10 * _RESAMPLED_ROWS
    most = model.rows_searched() or len(affordable_rows(X, wanted))
    found, ks, all_rows, stayed = np.full((_RESAMPLES, result.k), np.nan), [], [np.empty(0, int)], [np.empty(0, bool)]
    for turn in range(_RESAMPLES):
        report("Checking that the clusters hold", turn / _RESAMPLES)
        rows, links = sample_rows(len(X), min(most, max(2, len(X) * 4 // 5)), turn), []
        if isinstance(model, Steerable):
            rows = np.union1d(rows, model.links_.rows)
            links = [np.searchsorted(rows, pairs) for pairs in (model.links_.must, model.links_.cannot)]
        try:
            again = clone(model).set_params(random_state=turn, **settings).fit(X[rows], None, *links).labels_ + 1
        except CoveyError:
            continue
        own = result.labels[rows] + 1
        shared = cross_table(own, again)
        similarities = shared / (shared.sum(axis=1)[:, None] + shared.sum(axis=0) - shared).clip(1)
        jaccard = similarities[1:, 1:].max(axis=1, initial=0)
        found[turn, : len(jaccard)] = np.where(shared[1:].any(axis=1), jaccard, np.nan)
        ks.append(int(again.max()))
        all_rows.append(rows)
        stayed.append((shared.argmax(axis=0)[again] == own) | (shared.argmax(axis=1)[own] == again))
    means = np.nansum(found, axis=0) / (~np.isnan(found)).sum(axis=0).clip(1)
    return Stability(means, result.k, ks if is_free else [], np.concatenate(all_rows), np.concatenate(stayed))


def _held_settings(result: Result) -> dict[str, int]:
    """Where the user picked this level of the answer, k is held, and the question is whether these groups return."""
    settings = result.refittable.get_params()
    is_picked = settings.get("alternative") or settings.get("view") or result.refittable.n_clusters_ != result.k
    held = {"n_clusters": max(1, result.k), "alternative": 0, "view": 0} if is_picked else {}
    return {name: value for name, value in held.items() if name in settings}


def steadiness_by_confidence(result: Result) -> pd.DataFrame:
    """For bands of confidence: their share of the rows, and how often such a row kept its cluster in the runs."""
    stability, X = stability_of(result), result.prepared.X
    rows, places = np.unique(stability.rows, return_inverse=True)
    confidence = confidence_model(X, result.labels).of(X[rows], result.labels[rows]).confidence[places]
    bands = pd.cut(
        confidence, _CONFIDENCES, include_lowest=True, labels=["Under 60%", "60 to 80%", "80 to 95%", "Over 95%"]
    )
    groups = pd.Series(stability.has_stayed).groupby(bands, observed=True)
    return pd.DataFrame({"Share of the rows": groups.size() / groups.size().sum(), "Kept its cluster": groups.mean()})
