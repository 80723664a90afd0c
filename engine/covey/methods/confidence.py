"""How sure each row's label is, for any method, and which cluster would be its second."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from covey.data.matrix import sample_rows
from covey.methods.centres.lloyd import lloyd, plus_plus
from covey.threads import parallel_map, spans

_SAMPLED_ROWS = 2000  # of a cluster
_ROWS_PER_PROTOTYPE = 40
_MOST_PROTOTYPES, _MOST_OF_ONE = 240, 10
_FILLED_COLUMNS = 4  # a row's distance from its prototype counts as spread over at most so many directions
_ROWS_AT_ONCE = 20_000


class Confidence(NamedTuple):
    confidence: np.ndarray  # from 0 to 1, with 0.5 on a border; NaN for a row with no cluster
    second: np.ndarray  # the nearest other cluster, or -1 if there is none


class ConfidenceModel(NamedTuple):
    """A few prototypes stand for each cluster, so that it may have any shape."""

    origin: np.ndarray
    prototypes: np.ndarray  # less the origin, and cluster by cluster
    starts: np.ndarray
    clusters: np.ndarray
    variance: float

    def of(self, X: np.ndarray, labels: np.ndarray) -> Confidence:
        """It rises with how much nearer a row is to its own cluster's prototypes than to any other's."""
        confidence, second = np.where(labels >= 0, 1.0, np.nan), np.full(len(X), -1, np.int32)

        def judge(span: slice) -> None:
            gaps = np.minimum.reduceat(_squared_gaps(X[span] - self.origin, self.prototypes), self.starts, axis=1)
            is_own = labels[span, None] == self.clusters
            own, others = np.where(is_own, gaps, np.inf).min(axis=1), np.where(is_own, np.inf, gaps)
            has_second = np.isfinite(others).any(axis=1)
            second[span] = np.where(has_second, self.clusters[others.argmin(axis=1)], -1)
            lead = np.where(is_own.any(axis=1), others.min(axis=1) - np.nan_to_num(own), np.nan)
            confidence[span] = expit(lead / (2 * self.variance))

        if len(self.clusters):
            parallel_map(judge, spans(len(X), 10_000, len(X) // _ROWS_AT_ONCE + 1), "Judging each row")
        return Confidence(confidence, second)


def confidence_model(X: np.ndarray, labels: np.ndarray) -> ConfidenceModel:
    clusters, origin = np.flatnonzero(np.bincount(labels[labels >= 0], minlength=1)), X[0]
    most = int(np.clip(_MOST_PROTOTYPES // max(1, len(clusters)), 1, _MOST_OF_ONE))
    prototypes, spread, count = [X[:0]], 0.0, 0
    for cluster in clusters:
        rows = np.flatnonzero(labels == cluster)
        own = X[rows[sample_rows(len(rows), _SAMPLED_ROWS)]] - origin
        k = int(np.clip(len(own) // _ROWS_PER_PROTOTYPE, 1, most))
        fit = lloyd(own, plus_plus(own, k, np.random.default_rng(0)), 10)
        prototypes.append(fit.centres)
        spread, count = spread + fit.inertia, count + len(own)
    starts = np.cumsum([len(each) for each in prototypes])[:-1]
    variance = spread / max(1, count) / min(X.shape[1], _FILLED_COLUMNS)
    return ConfidenceModel(origin, np.vstack(prototypes), starts, clusters, max(variance, 1e-300))


def _squared_gaps(X: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """Less each row's own squared length, which no comparison needs."""
    return (prototypes**2).sum(axis=1) - 2 * X @ prototypes.T
