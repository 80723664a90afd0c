"""The familiar methods, through SciPy and scikit-learn. Those calls cannot be cancelled, so each fits on a sample."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import linkage

from covey.errors import CoveyError
from covey.kernels.disjoint_set import components
from covey.methods.base import ExemplarClusterer
from covey.methods.dbscan import min_points
from covey.methods.graph import Sample, distinct_sample
from covey.methods.kmeans import KMeans, capped_note, cluster_count
from covey.parameters import parameter
from covey.progress import report

_ROWS = 5000
_MOST_COVARYING = 5000  # columns; a covariance grows with their square
_MIXTURE_CELLS = 200_000


def cut(merges: np.ndarray, k: int) -> np.ndarray:
    """Labels from 0 for the k clusters of a SciPy linkage."""
    count = len(merges) + 1
    made = merges[: max(0, count - k), :2].astype(np.int64)
    pairs = np.column_stack([made.ravel(), np.repeat(np.arange(count, count + len(made)), 2)])
    return np.unique(components(2 * count, pairs)[:count], return_inverse=True)[1]


def _rows_of(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """The sampled rows with their repeats, centred and at unit scale, and the place of each point among them."""
    counts = sample.weights.astype(int)
    rows = np.repeat(sample.points - sample.points.mean(axis=0), counts, axis=0)
    return rows / (rows.std() or 1), counts.cumsum() - 1


@dataclass(eq=False, repr=False)
class Hierarchical(ExemplarClusterer):
    """Merge the nearest clusters in turn, and cut the tree (`merges_`, of at most 5,000 rows) at `n_clusters`."""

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
        self._sample = distinct_sample(X, _ROWS, self._random())
        report("Building the tree", 0.3)
        rows, self._places = _rows_of(self._sample)
        self.merges_ = linkage(rows, self.linkage) if len(rows) > 1 else np.empty((0, 4))

    def _conclude(self, X: np.ndarray) -> None:
        k = min(self.n_clusters, len(self._places))
        self._adopt(self._sample, cut(self.merges_, k)[self._places])
        self.notes_ += capped_note(self.n_clusters, k)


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

    def _survey(self, X: np.ndarray) -> None:
        from sklearn import mixture

        if X.shape[1] > _MOST_COVARYING and self.covariance_type in ("full", "tied"):
            raise CoveyError(
                f"A mixture of ellipses takes at most {_MOST_COVARYING:,} columns. "
                'Choose the shape "Along the columns" (diag) or "Round" (spherical).'
            )
        self._sample = distinct_sample(X, int(np.clip(_MIXTURE_CELLS // X.shape[1], 2000, 20_000)), self._random())
        rows, places = _rows_of(self._sample)
        start = KMeans(self.n_clusters, random_state=self._random()).fit(rows)
        self._labels = start.labels_[places]
        model = mixture.GaussianMixture(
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


@dataclass(eq=False, repr=False, kw_only=True)
class HDBSCAN(ExemplarClusterer):
    """scikit-learn's HDBSCAN, on at most 5,000 rows."""

    title = "HDBSCAN"
    summary = "The most stable groups over all densities, with the rest as noise."

    smallest_share: float = parameter(
        0.02, "Smallest cluster", "As a share of the rows (min_cluster_size), and at least 5.", high=0.3, step=0.005
    )
    min_samples: int = min_points(10)
    random_state: Any = None

    def _survey(self, X: np.ndarray) -> None:
        from sklearn import cluster

        self._sample = distinct_sample(X, _ROWS, self._random())
        report("Building the density tree", 0.3)
        rows, places = _rows_of(self._sample)
        self._labels = np.zeros(len(places), int)
        if len(places) > 1:
            smallest, count = max(5, round(self.smallest_share * len(rows))), min(self.min_samples, len(rows) // 4 + 1)
            found = cluster.HDBSCAN(
                smallest, count, algorithm="brute" if X.shape[1] > 20 else "auto", copy=False
            ).fit_predict(rows)[places]
            self._labels = found if found.max() >= 0 else self._labels

    def _conclude(self, X: np.ndarray) -> None:
        self._adopt(self._sample, self._labels)
