"""MPCK-means."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from covey.data.matrix import sample_rows
from covey.docstrings import with_settings
from covey.methods.base import CentreClusterer, Prototypes, Steerable
from covey.methods.centres.kmeans import cluster_count
from covey.methods.centres.lloyd import Partition, lloyd, nearest, plus_plus
from covey.metrics.centres import cluster_means, residuals
from covey.parameters import parameter
from covey.progress import report

_ROWS = 10_000
_ROUNDS = 30


@with_settings
@dataclass(eq=False, repr=False)
class MPCKMeans(Steerable, CentreClusterer):
    """k-means that pays for each broken link, and learns a weight per column (`column_weights_`).

    Links are a preference, and may be broken. Source: Bilenko, Basu and Mooney, ICML 2004.

    Attributes
    ----------
    column_weights_ : array
        What each column counts for in the distance.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> first, second = (truth == 0).nonzero()[0][:2], (truth == 1).nonzero()[0][:2]
    >>> model = covey.MPCKMeans(4, random_state=0)
    >>> model = model.fit(X, must_link=[first, second], cannot_link=[(first[0], second[0])])
    >>> bool(model.labels_[first[0]] == model.labels_[first[1]] != model.labels_[second[0]])
    True
    """

    title = "MPCK-means"
    summary = "A rival in the SSMD paper: k-means that learns column weights. It may break links."
    finds_k = False
    keeps_links = False

    n_clusters: int = cluster_count()
    _: KW_ONLY
    penalty: float = parameter(
        1.0, "Cost of a broken link", "The paper's w.", high=20, step=0.5, open_ended=True, costly=False
    )
    random_state: Any = None

    def _survey(self, X: np.ndarray) -> None:
        random = self._random()
        self._rows = sample_rows(len(X), _ROWS, random)
        sample = X[self._rows]
        fits = [lloyd(sample, plus_plus(sample, self.n_clusters, random)) for _ in range(4)]
        self._unlinked = min(fits, key=lambda fit: fit.inertia).centres

    def _conclude(self, X: np.ndarray) -> None:
        links = self.links_
        sample = X[np.concatenate([links.rows, np.setdiff1d(self._rows, links.rows)])]  # linked rows come first
        pairs = np.vstack([links.must_places, links.cannot_places])
        is_must = np.arange(len(pairs)) < len(links.must)
        gaps = (sample[pairs[:, 0]] - sample[pairs[:, 1]]) ** 2
        # A far pair that must link, or a near pair that cannot, says most about the metric.
        faults = self.penalty * np.where(is_must[:, None], gaps, gaps.max(axis=0, initial=0) - gaps)
        centres, weights, labels = self._start(sample), np.ones(X.shape[1]), np.empty(0, np.int32)
        for iteration in range(1, _ROUNDS + 1):
            report("Learning the metric", iteration / _ROUNDS)
            before, labels = labels, nearest(sample * weights, centres * weights)
            costs = cdist(sample[: len(links.rows)] * weights, centres * weights, "sqeuclidean")
            _settle_linked(labels, costs, pairs, np.where(is_must, -1, 1) * (faults @ weights**2))
            labels = np.unique(labels, return_inverse=True)[1].astype(np.int32)
            centres = cluster_means(sample, labels, np.bincount(labels))
            if np.array_equal(before, labels):
                break
            is_broken = (labels[pairs[:, 0]] == labels[pairs[:, 1]]) != is_must
            spread = ((sample - centres[labels]) ** 2).sum(axis=0) + faults[is_broken].sum(axis=0)
            spread += 1e-3 * sample.var(axis=0) * len(sample) + 1e-300
            weights = np.sqrt(spread.min() / spread)
        self.column_weights_ = weights
        final = nearest(X * weights, centres * weights)
        final[links.rows] = labels[: len(links.rows)]
        used, final = np.unique(final, return_inverse=True)
        final = final.astype(np.int32)
        self._adopt(Partition(centres[used], final, float(residuals(X, centres[used], final).sum()), iteration))

    def _start(self, sample: np.ndarray) -> np.ndarray:
        """The must-link groups, large and far apart first. Each replaces the nearest free centre of k-means."""
        links, centres = self.links_, self._unlinked.copy()
        if not len(links.must):
            return centres
        sizes = np.bincount(links.groups)
        means = cluster_means(sample[: len(links.rows)], links.groups.astype(np.int32), sizes)[sizes > 1]
        sizes, room, free = sizes[sizes > 1], np.full(len(means), 1e150), list(range(len(centres)))
        for _ in range(min(len(means), len(centres))):
            mean = means[np.argmax(sizes * room)]
            centres[free.pop(cdist([mean], centres[free]).argmin())] = mean
            room = np.minimum(room, cdist([mean], means)[0])
        return centres

    def prototypes(self) -> Prototypes:
        return (
            super()
            .prototypes()
            ._replace(points=self.cluster_centers_ * self.column_weights_, weights=self.column_weights_)
        )


def _settle_linked(labels: np.ndarray, costs: np.ndarray, pairs: np.ndarray, prices: np.ndarray) -> None:
    """Each linked row in turn takes its cheapest cluster. `prices` is what sharing one with the other end costs."""
    ends = np.concatenate([pairs, pairs[:, ::-1]])
    order = np.argsort(ends[:, 0], kind="stable")
    partners, prices = ends[order, 1], np.tile(prices, 2)[order]
    starts = np.searchsorted(ends[order, 0], np.arange(len(costs) + 1))
    for row, own in enumerate(costs):
        span = slice(starts[row], starts[row + 1])
        labels[row] = (own + np.bincount(labels[partners[span]], prices[span], len(own))).argmin()
