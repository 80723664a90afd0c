"""X-means."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from covey.data.matrix import affordable_rows, rounding_steps
from covey.docstrings import with_settings
from covey.methods.base import CentreClusterer
from covey.methods.centres.kmeans import most_clusters
from covey.methods.centres.lloyd import Partition, largest_first, lloyd
from covey.methods.centres.starts import PATH_ROWS, halves, split


def spherical_bic(fit: Partition, floor: float) -> float:
    """For round Gaussians of one variance, which is at least `floor`. Lower is better."""
    (k, columns), sizes, rows = fit.centres.shape, np.bincount(fit.labels), len(fit.labels)
    variance = fit.inertia / (columns * max(1, rows - k)) + floor
    likelihood = (
        sizes @ np.log(sizes / rows) - rows * columns / 2 * np.log(2 * np.pi * variance) - columns * (rows - k) / 2
    )
    return float(k * (columns + 1) * np.log(rows) - 2 * likelihood)


def xmeans_path(X: np.ndarray) -> Iterator[tuple[Partition, float]]:
    """Fits with k = 1, 2, ... and their BIC. Each splits the cluster whose own BIC gains most."""
    fit, floor = lloyd(X, X[:1]), float(np.mean(rounding_steps(X[:2000]) ** 2)) / 12 + 1e-300
    known: dict[bytes, tuple[float, np.ndarray]] = {}

    def tried(rows: np.ndarray) -> tuple[float, np.ndarray]:
        two = lloyd(rows, halves(rows)[0], 10)
        gain = spherical_bic(lloyd(rows, rows[:1]), floor) - spherical_bic(two, floor)
        return gain if len(two.centres) == 2 and len(rows) > 3 else -np.inf, two.centres

    while True:
        yield fit, spherical_bic(fit, floor)
        keys = [centre.tobytes() for centre in fit.centres]
        known = {key: known.get(key) or tried(X[fit.labels == cluster]) for cluster, key in enumerate(keys)}
        best = int(np.argmax([known[key][0] for key in keys]))
        if known[keys[best]][0] == -np.inf:
            return
        fit = lloyd(X, split(fit, best, known[keys[best]][1]), 30)


@with_settings
@dataclass(eq=False, repr=False, kw_only=True)
class XMeans(CentreClusterer):
    """Split k-means clusters one by one, and keep the k with the least BIC. Source: Pelleg and Moore, ICML 2000.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> model = covey.XMeans(random_state=0).fit(X)
    >>> model.n_clusters_
    4
    """

    title = "X-means"
    summary = "k-means that chooses k by BIC. It tends to cut up groups that are not round."

    max_clusters: int = most_clusters(30)
    random_state: Any = None

    def _survey(self, X: np.ndarray) -> None:
        sample = X[affordable_rows(X, PATH_ROWS, self._random())]
        best, _ = min(islice(xmeans_path(sample), self.max_clusters), key=lambda step: step[1])
        self._partition = lloyd(X, largest_first(best.centres, np.bincount(best.labels)), step="Labelling every row")

    def _conclude(self, X: np.ndarray) -> None:
        self._adopt(self._partition)
