"""k-medoids: PAM and CLARA."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from covey.data.matrix import sample_rows
from covey.docstrings import with_settings
from covey.kernels.medoids import swap_medoids
from covey.methods.base import CentreClusterer
from covey.methods.centres.kmeans import capped_note, cluster_count
from covey.methods.centres.lloyd import Partition, largest_first, nearest, plus_plus
from covey.metrics.centres import residuals
from covey.progress import checkpoint

_ROWS = 3000
_CLARA_SAMPLES = 5


def pam(X: np.ndarray, distances: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The medoids' row numbers, from the rows nearest to the `start` centres."""
    checkpoint()
    medoids = np.unique(nearest(start, X)).astype(np.int64)
    if len(medoids) == 1:
        return distances.sum(axis=1).argmin()[None]
    swap_medoids(distances, medoids, np.zeros(len(X), np.int32))
    return medoids


def clara(X: np.ndarray, distances: np.ndarray, k: int, random: np.random.Generator) -> np.ndarray:
    """The best of PAM on a few small samples."""
    samples = [sample_rows(len(X), 40 + 2 * k, random) for _ in range(_CLARA_SAMPLES)]
    found = [rows[pam(X[rows], distances[np.ix_(rows, rows)], plus_plus(X[rows], k, random))] for rows in samples]
    return min(found, key=lambda medoids: distances[medoids].min(axis=0).sum())


@with_settings
@dataclass(eq=False, repr=False)
class KMedoids(CentreClusterer):
    """Like k-means, but each centre is a real row, and distances are not squared. PAM runs on at most 3,000 rows.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> model = covey.KMedoids(4, random_state=0).fit(X)
    >>> model.n_clusters_
    4
    """

    title = "k-medoids"
    summary = "Like k-means, but each centre is a real row, so outliers pull less."
    finds_k = False

    n_clusters: int = cluster_count()
    _: KW_ONLY
    random_state: Any = None

    def _survey(self, X: np.ndarray) -> None:
        random = self._random()
        sample = X[sample_rows(len(X), _ROWS, random)]
        medoids = sample[pam(sample, cdist(sample, sample), plus_plus(sample, self.n_clusters, random))]
        self._medoids = largest_first(medoids, np.bincount(nearest(sample, medoids)))

    def _conclude(self, X: np.ndarray) -> None:
        labels = nearest(X, self._medoids)
        self._adopt(Partition(self._medoids, labels, float(residuals(X, self._medoids, labels).sum()), 1))
        self.notes_ += capped_note(self.n_clusters, len(self._medoids)) + self._sample_note(_ROWS)
