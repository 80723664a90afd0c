"""DBSCAN."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from covey.data.matrix import sample_rows
from covey.docstrings import with_settings
from covey.kernels.disjoint_set import components
from covey.kernels.lanes import LANES
from covey.kernels.reach import count_within, join_within, mark_owners
from covey.kernels.tree import Tree, build_tree
from covey.methods.base import ExemplarClusterer
from covey.methods.neighbours.products import MANY_COLUMNS, within_by_products
from covey.methods.neighbours.search import nearest_of, neighbours, squared_limit
from covey.metrics.labelling import by_size
from covey.parameters import parameter
from covey.progress import report
from covey.threads import THREADS, parallel_map

_CURVE_ROWS = 2000
_ROWS_PER_TASK = 128 * LANES
_MOST_WORKERS = 8
_MOST_CELLS = 4_000_000
_MOST_FOR_ALL_PAIRS = 10_000
_FEW_COLUMNS = 4  # in these, the tree keeps the work near linear


def radius() -> Any:
    about = "Rows this close are neighbours (eps), in prepared units. Larger joins more. 0 takes the k-distance knee."
    return parameter(
        0.0, "Neighbourhood radius", about, open_ended=True, is_distance=True, zero="Automatic", costly=False
    )


def min_points(default: int, **details: Any) -> Any:
    about = "How many rows, itself included, make a row's neighbourhood dense (MinPts). More smooths over small gaps."
    return parameter(default, "Neighbours", about, low=1, high=50, open_ended=True, **details)


def searched_rows(X: np.ndarray, most_cells: int = _MOST_CELLS, random: int | np.random.Generator = 0) -> np.ndarray:
    return sample_rows(len(X), len(X) if X.shape[1] <= _FEW_COLUMNS else max(1000, most_cells // X.shape[1]), random)


def k_distances_of(tree: Tree, count: int) -> np.ndarray:
    """From a sample of the rows to their `count`-th nearest, themselves included."""
    return neighbours(tree, min(count, len(tree.X)), tree.X[sample_rows(len(tree.X), _CURVE_ROWS)])[1][:, -1]


def knee(k_distances: np.ndarray, columns: int) -> float:
    """A little past where the sorted curve sags most below its chord, since at that radius rims still crumble."""
    curve = np.sort(k_distances)
    sag = np.linspace(curve[0], curve[-1], len(curve)) - curve
    return float(curve[max(sag.argmax(), len(curve) * 9 // 10)]) * (1 + 1 / columns)


@with_settings
@dataclass(eq=False, repr=False)
class DBSCAN(ExemplarClusterer):
    """Rows with `min_samples` rows within `eps` are cores, and cores within `eps` of each other are one cluster.

    Other rows join the nearest core within `eps`, or are noise. The cores are scikit-learn's, but memory stays linear
    at any `eps`. With `eps=0` it is taken from the knee of the k-distance curve. Source: Ester et al., KDD 1996.

    In more than four columns the search is quadratic, so past `max_cells` it fits on a sample (`rows_`), to which `eps`
    then applies.

    Other Parameters
    ----------------
    max_cells : int, default=4000000
        The most cells that are searched, in more than four columns.

    Attributes
    ----------
    eps_ : float
        The radius in use.
    k_distances_ : array
        For a sample of the rows, the distance to the `min_samples`-th nearest.
    core_sample_indices_ : array of int
        The rows that are cores.

    Examples
    --------
    >>> X, truth = covey.make_shapes("moons", separation=10)
    >>> model = covey.DBSCAN(eps=3).fit(X)
    >>> model.n_clusters_
    2
    """

    title = "DBSCAN"
    summary = "Groups of any shape and one density, with the rest as noise."
    uses_a_radius = True

    eps: float = radius()
    _: KW_ONLY
    min_samples: int = min_points(5)
    max_cells: int = _MOST_CELLS
    random_state: Any = None

    def rows_searched(self) -> int:
        return len(self.rows_)

    def _survey(self, X: np.ndarray) -> None:
        self.rows_ = searched_rows(X, self.max_cells, self._random())
        self._X = X if len(self.rows_) == len(X) else X[self.rows_]
        self._tree = None if X.shape[1] >= MANY_COLUMNS and len(self._X) <= _MOST_FOR_ALL_PAIRS else build_tree(self._X)

    @property
    def k_distances_(self) -> np.ndarray:
        return k_distances_of(self._tree or build_tree(self._X), self.min_samples)

    def _conclude(self, X: np.ndarray) -> None:
        self.eps_ = self.reach_ = self.eps or knee(self.k_distances_, X.shape[1])
        limit, least = squared_limit(self.eps_), self.min_samples
        points, rows = (self._tree.X, self.rows_[self._tree.rows]) if self._tree else (self._X, self.rows_)
        counts, sets = _by_tree(self._tree, limit, least) if self._tree else _by_all_pairs(points, limit, least)
        is_core = counts >= least
        labels = np.where(is_core, sets, -1)
        cores, rim = np.compress(is_core, points, axis=0), np.flatnonzero(~is_core & (counts > 1))
        if len(rim):
            labels[rim] = np.append(labels, -1)[self._nearest_cores(points, is_core, rim)]
        labels = by_size(labels)
        self.exemplars_, self.exemplar_labels_, self.core_sample_indices_ = (
            cores,
            labels[is_core],
            np.sort(rows[is_core]),
        )
        self.labels_ = np.empty_like(labels) if len(labels) == len(X) else self.prototypes().label(X)
        self.labels_[rows] = labels
        self.notes_ += self._sample_note(len(labels))

    def _nearest_cores(self, points: np.ndarray, is_core: np.ndarray, rim: np.ndarray) -> np.ndarray:
        """The place in `points` of each rim row's nearest core within eps, or -1."""
        if not self._tree:
            return np.append(np.flatnonzero(is_core), -1)[nearest_of(points[is_core], points[rim], self.eps_)]
        cores = self._tree._replace(X=points.copy(), rows=np.arange(len(points), dtype=np.int32))
        cores.X[~is_core] = np.inf  # out of every row's reach, which spares a second tree
        return neighbours(cores, 1, points[rim], self.eps_)[0][:, 0]


def _by_all_pairs(X: np.ndarray, limit: float, least: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's count of neighbours, and its set of connected cores."""
    is_near, sets = within_by_products(X, limit), np.arange(len(X))
    counts = np.count_nonzero(is_near, axis=1)
    is_free = counts >= least
    for seed in np.flatnonzero(is_free):
        reached = np.flatnonzero(is_near[seed] & is_free) if is_free[seed] else ()
        while len(reached):
            sets[reached], is_free[reached] = seed, False
            reached = np.flatnonzero(is_near[reached].any(axis=0) & is_free)
    return counts, sets


def _by_tree(tree: Tree, limit: float, least: int) -> tuple[np.ndarray, np.ndarray]:
    """The same, in the tree's order. A count is exact only below `least`."""
    counts = np.zeros(len(tree.X), np.int64)
    parallel_map(
        lambda start: count_within(tree, limit, least, start, counts[start : start + _ROWS_PER_TASK]),
        range(0, len(tree.X), _ROWS_PER_TASK),
        "Counting neighbours",
    )
    return counts, _connect(tree, counts >= least, limit)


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
