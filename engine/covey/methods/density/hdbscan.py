"""HDBSCAN (Campello, Moulavi and Sander, 2013)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.docstrings import with_settings
from covey.kernels.hierarchy import most_stable
from covey.methods.base import ExemplarClusterer
from covey.methods.density.dbscan import min_points
from covey.methods.neighbours.graph import distinct_sample, graph_of
from covey.methods.trees.merges import linkage_of
from covey.methods.trees.spanning import spanning_edges
from covey.parameters import parameter

_ROWS = 50_000
_ALL_NOISE = "HDBSCAN found no dense groups and would call every row noise, so they stand as one cluster."


@with_settings
@dataclass(eq=False, repr=False, kw_only=True)
class HDBSCAN(ExemplarClusterer):
    """The most stable groups over all densities, on at most 50,000 rows. The smallest cluster only cuts again.

    Examples
    --------
    >>> X, truth = covey.make_shapes("moons", separation=10)
    >>> model = covey.HDBSCAN(random_state=0).fit(X)
    >>> model.n_clusters_
    2
    """

    title = "HDBSCAN"
    summary = "The most stable groups over all densities, with the rest as noise."

    smallest_share: float = parameter(
        0.02, "Smallest cluster", "As a share of the rows, and at least 5.", high=0.3, step=0.005, costly=False
    )
    min_cluster_size: int = parameter(
        0,
        "Smallest cluster in rows",
        "It takes the place of the share.",
        high=500,
        open_ended=True,
        zero="Use the share",
        costly=False,
        rare=True,
    )
    min_samples: int = min_points(10)
    random_state: Any = None

    def _survey(self, X: np.ndarray) -> None:
        self._sample = sample = distinct_sample(X, _ROWS, self._random())
        count = min(self.min_samples, len(sample.rows) // 4 + 1)
        graph = graph_of(sample._replace(points=sample.at_unit_scale()), count)
        self._cores = np.where(sample.weights >= count, 0, graph.k_distances(count))
        self._merges = linkage_of(spanning_edges(graph.points, self._cores), sample.weights)

    def _conclude(self, X: np.ndarray) -> None:
        weights, drawn = self._sample.weights, len(self._sample.rows)
        smallest = max(5, round(self.smallest_share * drawn))
        if self.min_cluster_size:
            smallest = max(2, round(self.min_cluster_size * drawn / len(X)))
        labels = np.full(2 * len(weights) - 1, -1)
        most_stable(self._merges, weights, self._cores, float(smallest), labels)
        labels = labels[: len(weights)]
        is_all_noise = labels.max() < 0
        self._adopt(self._sample, np.zeros_like(labels) if is_all_noise else labels)
        if is_all_noise:
            self.notes_.append(_ALL_NOISE)
