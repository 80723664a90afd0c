"""A Gaussian mixture with a given number of components."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from covey.errors import CoveyError
from covey.methods.base import ExemplarClusterer
from covey.methods.graph import distinct_sample
from covey.methods.kmeans import KMeans, capped_note, cluster_count
from covey.parameters import parameter
from covey.progress import report

_MOST_COVARYING = 5000  # columns; a covariance grows with their square
_MIXTURE_CELLS = 200_000


@dataclass(eq=False, repr=False)
class GaussianMixture(ExemplarClusterer):
    """scikit-learn's mixture of `n_clusters` Gaussians, on at most 20,000 rows."""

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
        if self.n_clusters_ == 1:
            return np.ones((len(X), 1))
        components = np.empty(self.n_clusters_, int)
        components[self.exemplar_labels_] = self._labels
        shares = self._model.predict_proba(self._sample.at_unit_scale(X))[:, components] + np.finfo(float).tiny
        return shares / shares.sum(axis=1, keepdims=True)  # a component that won no row is no cluster

    def _survey(self, X: np.ndarray) -> None:
        from sklearn import mixture

        if X.shape[1] > _MOST_COVARYING and self.covariance_type in ("full", "tied"):
            raise CoveyError(
                f"A mixture of ellipses takes at most {_MOST_COVARYING:,} columns. "
                'Choose the shape "Along the columns" (diag) or "Round" (spherical).'
            )
        self._sample = distinct_sample(X, int(np.clip(_MIXTURE_CELLS // X.shape[1], 2000, 20_000)), self._random())
        counts = self._sample.weights.astype(int)
        rows, places = np.repeat(self._sample.at_unit_scale(), counts, axis=0), counts.cumsum() - 1
        start = KMeans(self.n_clusters, random_state=self._random()).fit(rows)
        self._labels = start.labels_[places]
        self._model = model = mixture.GaussianMixture(
            start.n_clusters_, covariance_type=self.covariance_type, means_init=start.cluster_centers_
        )
        model.set_params(reg_covar=1e-4, max_iter=5, warm_start=True, random_state=0)
        for step in range(20 if start.n_clusters_ > 1 else 0):
            report("Fitting the mixture", step / 20)
            with warnings.catch_warnings(action="ignore"):
                self._labels = model.fit_predict(rows)[places]
            if model.converged_:
                break

    def _conclude(self, X: np.ndarray) -> None:
        self._adopt(self._sample, self._labels)
        self.notes_ += capped_note(self.n_clusters, min(self.n_clusters, len(self._labels)))
