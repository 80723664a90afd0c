"""k-means."""

from dataclasses import KW_ONLY, dataclass
from itertools import islice
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from covey.data.matrix import affordable_rows, as_matrix, sample_rows
from covey.docstrings import with_settings
from covey.errors import CoveyError
from covey.methods.base import CentreClusterer, Steerable
from covey.methods.centres.linked_kmeans import linked_kmeans
from covey.methods.centres.lloyd import Partition, largest_first, lloyd
from covey.methods.centres.starts import PATH_ROWS, STARTS, kmeans_path
from covey.parameters import parameter
from covey.threads import parallel_map
from covey.wording import counted

_START_ROWS = 20_000
_WORTH_THREADS = 10_000  # cells
_START_ROWS_PER_CLUSTER = 100

MOST_ON_A_SLIDER = 60  # clusters


def cluster_count(**details: Any) -> Any:
    about = "How many groups to make (k)."
    return parameter(
        8, "Number of clusters", about, low=1, high=MOST_ON_A_SLIDER, open_ended=True, counts_rows=True, **details
    )


def optional_cluster_count(**details: Any) -> Any:
    about = "Fix k, or leave it (0) to the method."
    return parameter(
        0,
        "Number of clusters",
        about,
        high=MOST_ON_A_SLIDER,
        open_ended=True,
        counts_rows=True,
        zero="Automatic",
        **details,
    )


def most_clusters(default: int, **details: Any) -> Any:
    return parameter(
        default, "Most clusters", "The largest k to consider.", low=2, high=MOST_ON_A_SLIDER, open_ended=True, **details
    )


def capped_note(asked: int, found: int) -> list[str]:
    if found >= asked:
        return []
    return [f"Asked for {asked} clusters, but the table has only {counted(found, 'distinct row')}."]


@with_settings
@dataclass(eq=False, repr=False)
class KMeans(TransformerMixin, Steerable, CentreClusterer):
    """Cut the rows into `n_clusters` round groups, each row with its nearest centre.

    Tries `n_init` starts on a sample of 20,000 rows, and runs the best to convergence on all rows. `init` is
    "k-means++", "random", "k-means||", "stepwise" or an array of centres. From the same centres it ends where scikit-
    learn does, but skips the rows that cannot have changed cluster (Hamerly, 2010). It finds fewer clusters if X has
    fewer distinct rows.

    Every link holds, and the centres move to where the links cost least. Links that need more clusters are refused.

    Other Parameters
    ----------------
    max_iter : int, default=300
        The most rounds of Lloyd's iteration.
    tol : float, default=1e-4
        It stops when the centres move less than this, relative to the columns' variance.

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters_, columns)
        The mean of each cluster.
    inertia_ : float
        The summed squared distance of the rows to their centres.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> model = covey.KMeans(4, random_state=0).fit(X)
    >>> model.n_clusters_
    4
    >>> model.cluster_centers_.shape
    (4, 2)
    """

    title = "k-means"
    summary = "You choose the number of clusters. Best for round groups of similar spread."
    finds_k = False

    n_clusters: int = cluster_count()
    _: KW_ONLY
    init: Any = parameter(
        "k-means++",
        "Start",
        "How the first centres are placed. Stepwise adds one cluster at a time, as the How many page does.",
        options={"k-means++": "k-means++", "random": "Random rows", "k-means||": "k-means||", "stepwise": "Stepwise"},
        or_array=True,
        rare=True,
    )
    n_init: int = parameter(
        4, "Starts", "Random starts to try. The tightest result wins.", low=1, high=20, open_ended=True, rare=True
    )
    max_iter: int = 300
    tol: float = 1e-4
    random_state: Any = None

    def transform(self, X: Any) -> np.ndarray:
        """Each row's distance from each centre."""
        check_is_fitted(self)
        return cdist(self._checked(X, reset=False), self.cluster_centers_)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the sum of the squared distances from the rows to their nearest centres."""
        return -float((self.transform(X).min(axis=1) ** 2).sum())

    def _survey(self, X: np.ndarray) -> None:
        if self.max_iter < 1 or self.tol < 0:
            raise CoveyError("max_iter must be at least 1, and tol at least 0.")
        if isinstance(self.init, str):
            start = self._best_start(X)
        elif (start := as_matrix(self.init)).shape != (self.n_clusters, X.shape[1]):
            raise CoveyError(f"init must hold {self.n_clusters} centres of {X.shape[1]} columns, not {start.shape}.")
        self._partition = lloyd(X, start, self.max_iter, self.tol, "Moving the centres")

    def _best_start(self, X: np.ndarray) -> np.ndarray:
        random, k = self._random(), min(self.n_clusters, len(X))
        if self.init == "stepwise":
            *_, best = islice(kmeans_path(X[affordable_rows(X, PATH_ROWS, random)], random), k)
        else:
            sample = X[
                sample_rows(len(X), max(len(affordable_rows(X, _START_ROWS)), _START_ROWS_PER_CLUSTER * k), random)
            ]

            def attempt(random: np.random.Generator) -> Partition:
                return lloyd(sample, STARTS[self.init](sample, k, random), self.max_iter, self.tol)

            randoms = random.spawn(self.n_init)
            fits = (
                parallel_map(attempt, randoms, "Trying starts")
                if sample.size > _WORTH_THREADS
                else map(attempt, randoms)
            )
            best = min(fits, key=lambda each: each.inertia)
        centres = largest_first(best.centres, np.bincount(best.labels))
        # Spare centres start empty, and so move to any distinct rows that the sample missed.
        return np.vstack([centres, np.repeat(centres[:1], k - len(centres), axis=0)])

    def _conclude(self, X: np.ndarray) -> None:
        partition = self._partition
        if self.links_.broken(partition.labels):
            partition = linked_kmeans(X, partition.centres, self.n_clusters, self.links_, self._random())
        self._adopt(partition)
        self.notes_ += capped_note(self.n_clusters, len(self.cluster_centers_))
