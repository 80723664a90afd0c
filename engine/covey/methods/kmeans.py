"""k-means."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from covey.data.matrix import as_matrix, sample_rows
from covey.errors import CoveyError
from covey.methods.base import CentreClusterer, Steerable
from covey.methods.linked_kmeans import linked_kmeans
from covey.methods.lloyd import Partition, largest_first, lloyd, plus_plus
from covey.methods.parameters import parameter
from covey.threads import parallel_map

_START_ROWS = 20_000
_START_ROWS_PER_CLUSTER = 100


def cluster_count() -> Any:
    about = "How many groups to make (k)."
    return parameter(8, "Number of clusters", about, low=1, high=60, open_ended=True, counts_rows=True)


@dataclass(eq=False, repr=False)
class KMeans(Steerable, CentreClusterer):
    """Cut the rows into `n_clusters` round groups, each row with its nearest centre.

    Tries `n_init` starts on a sample of 20,000 rows, and runs the best to convergence on all rows. `init` is
    "k-means++", "random" or an array of centres. From the same centres it ends where scikit-learn does, but skips the
    rows that cannot have changed cluster (Hamerly, 2010). It finds fewer clusters if X has fewer distinct rows.

    Every link holds, and the centres move to where the links cost least. Links that need more clusters are refused.
    """

    title = "k-means"
    summary = "You choose the number of clusters. Best for round groups of similar spread."
    finds_k = False

    n_clusters: int = cluster_count()
    _: KW_ONLY
    init: Any = "k-means++"
    n_init: int = parameter(
        4, "Starts", "Random starts to try. The tightest result wins.", low=1, high=20, open_ended=True, rare=True
    )
    max_iter: int = 300
    tol: float = 1e-4
    random_state: Any = None

    def _survey(self, X: np.ndarray) -> None:
        if self.max_iter < 1 or self.tol < 0:
            raise CoveyError("max_iter must be at least 1, and tol at least 0.")
        if isinstance(self.init, str):
            start = self._best_start(X)
        elif (start := as_matrix(self.init)).shape != (self.n_clusters, X.shape[1]):
            raise CoveyError(f"init must hold {self.n_clusters} centres of {X.shape[1]} columns, not {start.shape}.")
        self._partition = lloyd(X, start, self.max_iter, self.tol, "Moving the centres")

    def _best_start(self, X: np.ndarray) -> np.ndarray:
        if self.init not in ("k-means++", "random"):
            raise CoveyError(f'init must be "k-means++", "random" or an array of centres, not {self.init!r}.')
        random, k = self._random(), min(self.n_clusters, len(X))
        sample = X[sample_rows(len(X), max(_START_ROWS, _START_ROWS_PER_CLUSTER * k), random)]

        def attempt(random: np.random.Generator) -> Partition:
            seeds = (
                sample[sample_rows(len(sample), k, random)] if self.init == "random" else plus_plus(sample, k, random)
            )
            return lloyd(sample, seeds, self.max_iter, self.tol)

        best = min(parallel_map(attempt, random.spawn(self.n_init), "Trying starts"), key=lambda each: each.inertia)
        centres = largest_first(best.centres, np.bincount(best.labels))
        # Spare centres start empty, and so move to any distinct rows that the sample missed.
        return np.vstack([centres, np.repeat(centres[:1], k - len(centres), axis=0)])

    def _conclude(self, X: np.ndarray) -> None:
        partition = self._partition
        if self.links_.broken(partition.labels):
            partition = linked_kmeans(X, partition.centres, self.n_clusters, self.links_, self._random())
        self._adopt(partition)
        if (found := len(self.cluster_centers_)) < self.n_clusters:
            rows = "row" if found == 1 else "rows"
            self.notes_.append(f"Asked for {self.n_clusters} clusters, but the table has only {found} distinct {rows}.")
