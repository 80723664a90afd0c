"""Agglomerative clustering."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from covey.docstrings import with_settings
from covey.methods.base import ExemplarClusterer
from covey.methods.centres.kmeans import capped_note, cluster_count
from covey.methods.neighbours.graph import distinct_sample
from covey.methods.trees.merges import cut, linkage_of, ward_edges
from covey.methods.trees.spanning import spanning_edges
from covey.parameters import parameter
from covey.progress import report

_ROWS = {"ward": 50_000, "single": 50_000, "average": 5000, "complete": 5000}  # the last two hold every distance


@with_settings
@dataclass(eq=False, repr=False)
class Hierarchical(ExemplarClusterer):
    """Merge the nearest clusters in turn, and cut the tree (`merges_`) at `n_clusters`.

    The tree holds at most 50,000 rows, or 5,000 for average and complete linkage.

    Attributes
    ----------
    merges_ : array
        The tree, in SciPy's linkage format.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> model = covey.Hierarchical(4, random_state=0).fit(X)
    >>> model.n_clusters_
    4
    >>> model.adjust(X, n_clusters=2).n_clusters_
    2
    """

    title = "Hierarchical"
    summary = "Builds a tree of merges, and cuts it at the number of clusters that you choose."
    finds_k = False

    n_clusters: int = cluster_count(costly=False)
    _: KW_ONLY
    linkage: str = parameter(
        "ward",
        "Linkage",
        "How the distance between two clusters is measured.",
        options={"ward": "Ward", "average": "Average", "complete": "Complete", "single": "Single"},
    )
    random_state: Any = None

    def leaf_rows(self) -> np.ndarray:
        """The row of X that each leaf of `merges_` is."""
        rows = self._sample.rows
        return rows[np.argsort(self._sample.of_row[rows], kind="stable")]

    def _survey(self, X: np.ndarray) -> None:
        self._sample = sample = distinct_sample(X, _ROWS[self.linkage], self._random())
        points, counts = sample.at_unit_scale(), sample.weights.astype(int)
        self._places = counts.cumsum() - 1
        if self.linkage in ("average", "complete") and len(points) > 1:
            from scipy.cluster.hierarchy import linkage

            report("Building the tree", 0.3)
            self.merges_ = linkage(np.repeat(points, counts, axis=0), self.linkage)
            return
        is_ward = self.linkage == "ward"
        edges = ward_edges(points, sample.weights) if is_ward else spanning_edges(points, np.zeros(len(points)))
        edges[:, :2] = self._places[edges[:, :2].astype(int)]
        repeats = np.delete(np.arange(counts.sum()), self._places)  # each merges with the next leaf, at no distance
        edges = np.vstack([np.column_stack([repeats, repeats + 1, 0 * repeats]), edges])
        self.merges_ = linkage_of(edges, np.ones(counts.sum()))

    def _conclude(self, X: np.ndarray) -> None:
        k = min(self.n_clusters, len(self._places))
        self._adopt(self._sample, cut(self.merges_, k)[self._places])
        self.notes_ += capped_note(self.n_clusters, k)
