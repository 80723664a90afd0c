"""DBSCAN."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from covey.data.matrix import sample_rows
from covey.kernels.disjoint_set import components
from covey.kernels.lanes import LANES
from covey.kernels.reach import count_within, join_within, mark_owners
from covey.kernels.tree import Tree, build_tree
from covey.methods.base import ExemplarClusterer
from covey.methods.neighbours import nearest_of, neighbours, squared_limit
from covey.metrics.labelling import by_size
from covey.parameters import parameter
from covey.progress import report
from covey.threads import THREADS, parallel_map

_CURVE_ROWS = 2000
_ROWS_PER_TASK = 128 * LANES
_MOST_WORKERS = 8


def radius() -> Any:
    about = "Rows this close are neighbours (eps), in prepared units. Larger joins more. 0 takes the k-distance knee."
    return parameter(
        0.0, "Neighbourhood radius", about, open_ended=True, is_distance=True, zero="Automatic", costly=False
    )


def min_points(default: int, **details: Any) -> Any:
    about = "How many rows, itself included, make a row's neighbourhood dense (MinPts). More smooths over small gaps."
    return parameter(default, "Neighbours", about, low=1, high=50, open_ended=True, **details)


def k_distances_of(tree: Tree, count: int) -> np.ndarray:
    """From a sample of the rows to their `count`-th nearest, themselves included."""
    return neighbours(tree, min(count, len(tree.X)), tree.X[sample_rows(len(tree.X), _CURVE_ROWS)])[1][:, -1]


def knee(k_distances: np.ndarray, columns: int) -> float:
    """A little past where the sorted curve sags most below its chord, since at that radius rims still crumble."""
    curve = np.sort(k_distances)
    sag = np.linspace(curve[0], curve[-1], len(curve)) - curve
    return float(curve[max(sag.argmax(), len(curve) * 9 // 10)]) * (1 + 1 / columns)


@dataclass(eq=False, repr=False)
class DBSCAN(ExemplarClusterer):
    """Rows with `min_samples` rows within `eps` are cores, and cores within `eps` of each other are one cluster.

    Other rows join the nearest core within `eps`, or are noise. The cores are scikit-learn's, but memory stays linear
    at any `eps`. With `eps=0` it is taken from the knee of the k-distance curve. Fitted: `eps_`, `k_distances_` (of a
    sample) and `core_sample_indices_`. Source: Ester et al., KDD 1996.
    """

    title = "DBSCAN"
    summary = "Groups of any shape and one density, with the rest as noise."

    eps: float = radius()
    _: KW_ONLY
    min_samples: int = min_points(5)
    random_state: Any = None  # unused: nothing is random

    def _survey(self, X: np.ndarray) -> None:
        self._tree = build_tree(X)

    @property
    def k_distances_(self) -> np.ndarray:
        return k_distances_of(self._tree, self.min_samples)

    def _conclude(self, X: np.ndarray) -> None:
        tree = self._tree
        self.eps_ = self.reach_ = self.eps or knee(self.k_distances_, X.shape[1])
        limit, counts = squared_limit(self.eps_), np.zeros(len(X), np.int64)
        parallel_map(
            lambda start: count_within(tree, limit, self.min_samples, start, counts[start : start + _ROWS_PER_TASK]),
            range(0, len(X), _ROWS_PER_TASK),
            "Counting neighbours",
        )
        is_core = counts >= self.min_samples
        labels = np.where(is_core, _connect(tree, is_core, limit), -1)
        cores, rim = np.compress(is_core, tree.X, axis=0), np.flatnonzero(~is_core & (counts > 1))
        labels[rim] = np.append(labels[is_core], -1)[nearest_of(cores, tree.X[rim], self.eps_)]
        labels = by_size(labels)
        self.exemplars_, self.exemplar_labels_ = cores, labels[is_core]
        self.core_sample_indices_, self.labels_ = np.sort(tree.rows[is_core]), np.empty_like(labels)
        self.labels_[tree.rows] = labels


def _connect(tree: Tree, is_core: np.ndarray, limit: float) -> np.ndarray:
    """Each worker joins its share of the rows in sets of its own, and the sets are united at the end."""
    count = len(is_core)
    size = max(_ROWS_PER_TASK // 8, count // (32 * LANES) * LANES)
    workers = min(THREADS, _MOST_WORKERS, -(-count // size))

    def work(worker: int) -> np.ndarray:
        parents, owners = np.arange(count), np.empty(len(tree.nodes), np.int64)
        mark_owners(tree.nodes, is_core, owners)
        for start in range(worker * size, count, workers * size):
            report("Connecting the cores", start / count)
            join_within(tree, is_core, limit, start, min(start + size, count), parents, owners)
        moved = np.flatnonzero(parents != np.arange(count))
        return np.column_stack([moved, parents[moved]])

    return components(count, np.vstack(parallel_map(work, range(workers))))
