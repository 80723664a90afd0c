"""A Gaussian mixture with a given number of components."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from covey.docstrings import with_settings
from covey.errors import CoveyError
from covey.kernels.mixture import as_columns
from covey.methods.base import ExemplarClusterer
from covey.methods.centres.kmeans import KMeans, capped_note, cluster_count
from covey.methods.mixtures.em import fit_components
from covey.methods.neighbours.graph import distinct_sample
from covey.parameters import parameter

_MOST_COVARYING = 5000  # columns; a covariance grows with their square
_ROWS = 200_000


@with_settings
@dataclass(eq=False, repr=False)
class GaussianMixture(ExemplarClusterer):
    """A mixture of `n_clusters` Gaussians, fitted by EM from a k-means start on at most 200,000 rows.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> model = covey.GaussianMixture(4, random_state=0).fit(X)
    >>> model.n_clusters_
    4
    >>> model.predict_proba(X).shape
    (2000, 4)
    """

    title = "Gaussian mixture"
    summary = "You choose the number of clusters. They may be stretched, and of unlike spread."
    finds_k = False

    n_clusters: int = cluster_count()
    _: KW_ONLY
    covariance_type: str = parameter(
        "full",
        "Shape",
        "The form of each component's covariance.",
        options={
            "full": "Any ellipse",
            "tied": "One ellipse for all",
            "diag": "Along the columns",
            "spherical": "Round",
        },
    )
    random_state: Any = None

    def predict_proba(self, X: Any) -> np.ndarray:
        """By row and cluster. Near a border, `predict` may differ: it asks the nearest fitted row."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        components = np.empty(self.n_clusters_, int)
        components[self.exemplar_labels_] = self._labels
        densities = self._components.log_densities(as_columns(self._sample.at_unit_scale(X)))
        return softmax(densities[components, : len(X)].T, axis=1)  # a component that won no row is no cluster

    def _survey(self, X: np.ndarray) -> None:
        if X.shape[1] > _MOST_COVARYING and self.covariance_type in ("full", "tied"):
            raise CoveyError(
                f"A mixture of ellipses takes at most {_MOST_COVARYING:,} columns. "
                'Choose the shape "Along the columns" (diag) or "Round" (spherical).'
            )
        self._sample = distinct_sample(X, _ROWS, self._random())
        counts = self._sample.weights.astype(int)
        rows, places = np.repeat(self._sample.at_unit_scale(), counts, axis=0), counts.cumsum() - 1
        start = KMeans(self.n_clusters, random_state=self._random()).fit(rows)
        self._components, labels = fit_components(rows, start.labels_, self.covariance_type)
        self._labels = labels[places]

    def _conclude(self, X: np.ndarray) -> None:
        self._adopt(self._sample, self._labels)
        self.notes_ += capped_note(self.n_clusters, min(self.n_clusters, len(self._labels)))
