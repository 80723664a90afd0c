"""The pool: partitions of a sample by unlike families of method, at every plausible k."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array

from covey.methods.auto.views import Views, views_of
from covey.methods.centres.lloyd import Partition
from covey.methods.centres.starts import kmeans_path
from covey.methods.density.modes import DensityModes, density_modes, dimension_of
from covey.methods.mixtures.diagonal import DiagonalMixtures
from covey.methods.mixtures.quick import Mixtures
from covey.methods.neighbours.communities import joined_down, louvain, polished, shared_neighbours
from covey.methods.neighbours.graph import Graph, graph_of_points
from covey.methods.neighbours.search import nearest_of
from covey.methods.ssmd.levels import joined_levels
from covey.methods.ssmd.rims import sort_out_rims
from covey.methods.trees.merges import cut
from covey.progress import report
from covey.threads import parallel_map

FAMILIES = ("none", "round", "ellipses", "alike", "diagonal", "ward", "density", "levels", "graph", "communities")
SCALES = ((6, 5), (10, 8), (20, 10), (40, 14))  # neighbours for density, and for adjacency
FREE, SHARED = 8.0, 1e9  # rows' worth of the pooled covariance in each of a mixture's own
MOST_K = 80
_EVERY_K = 12
_ROUND_KS = (15, 20)  # tried as well, whatever the bends say
_ROWS_PER_CLUSTER = 8  # the fewest that k-means is asked to leave, on average
_SURE_K = 22  # the path of k-means goes at least this far
_LOOK_BACK = 8  # and then on while its last so many steps did better than in an even cloud
_STEEP = 1.3  # times as well: there, inertia falls as k to the power of -2 over the dimension
_MOST_FILLED_COLUMNS = 8  # a sample cannot fill more dimensions than this
_MIXTURE_COLUMNS = 10
_ROWS_PER_MIXTURE_COLUMN = 15
_DIAGONAL_COLUMNS = 100  # a wider table's components stand in for its columns
_DIAGONAL_FLOOR = 0.02  # of a column's variance
_ROUNDING_MARGIN = 1.2  # rows sit at the middle of their steps, which flatters a narrow component
_WARD_ROWS = 1000
_SHALLOWEST_CUT = 0.25
_TIED_NEIGHBOURS = 15
_RESOLUTIONS = (2.0, 1.0, 0.5, 0.25, 0.1)  # of Louvain, finest first
_FINE, _USUAL, _COARSE = 0, 1, 2  # places in SCALES
_TRIAL_ROUNDS, _FULL_ROUNDS = 5, 25  # of EM: to choose among starts, and to finish the best
_SHARPEST_BENDS = 3  # of the inertia past _EVERY_K, each of which adds a k
_LARGEST_JUMPS = 2  # in the valleys' depths at each scale, each of which adds a k
_BORDER_NEIGHBOURS = 10
_BORDER_POWER = 0.75  # a border's links over the smaller side's rows to this power give its strength

type Task = tuple[str, Callable[[], list[np.ndarray]]]  # a family, and what makes some of its candidates


class Pool(NamedTuple):
    views: Views  # of a sample with its repeats, in random order
    graph: Graph
    ties: tuple[np.ndarray, np.ndarray, np.ndarray]  # the two ends and the weight of each edge between neighbours
    dimension: float
    modes: list[DensityModes]  # by scale
    path: list[Partition]
    mixtures: Mixtures
    diagonal: DiagonalMixtures
    labels: np.ndarray  # candidates by rows, each from 0
    families: np.ndarray  # candidates by families: which made it

    @property
    def X(self) -> np.ndarray:
        return self.views.X

    @property
    def is_flat(self) -> bool:
        return self.views.is_flat


def build_pool(rows: np.ndarray, random: np.random.Generator) -> Pool:
    views = views_of(rows)
    stages: list[Callable[[], Any]] = [partial(_graphs, views), partial(_path, views.X, random)]
    (graph, ties, dimension, modes), path = parallel_map(lambda work: work(), stages)
    mixtures, diagonal = _mixtures_of(views)
    ks = _plausible_ks(path, modes)
    tasks: list[Task] = [
        ("none", lambda: [np.zeros(len(rows), int)]),
        ("ward", partial(_ward, views.X, ks)),
        ("round", lambda: [path[k - 1].labels for k in ks if k <= len(path)]),
        ("graph", partial(_by_borders, graph, modes[_FINE].basins, ks)),
        ("levels", partial(_by_levels, graph, modes[_USUAL])),
        *(("density", partial(_cuts, each, ks)) for each in modes),
    ]
    if not views.is_flat:
        tasks.append(("communities", partial(_communities, ties, ks)))
    for k in (k for k in ks if k <= len(path)):
        starts = [path[k - 1].labels]
        for each in (modes[_USUAL], modes[_COARSE]):
            if k <= min(_EVERY_K, len(each.depths) + 1):
                starts.append(each.cut(k))
        tasks.append(("ellipses", partial(_best_mixture, mixtures, starts, FREE)))
        tasks.append(("alike", partial(_best_mixture, mixtures, starts[:2], SHARED)))
        if not views.is_flat and k <= _EVERY_K:
            tasks.append(("diagonal", partial(_diagonal_mixture, diagonal, starts[0])))
    labels, families = _distinct_candidates(tasks)
    edges = ties.tocoo()
    return Pool(
        views, graph, (edges.row, edges.col, edges.data), dimension, modes, path, mixtures, diagonal, labels, families
    )


def _distinct_candidates(tasks: list[Task]) -> tuple[np.ndarray, np.ndarray]:
    found: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}
    outcomes = parallel_map(lambda task: task[1](), tasks, "Building candidates")
    for (family, _), labellings in zip(tasks, outcomes, strict=True):
        for labels in map(in_order_of_appearance, labellings):
            if labels.max() < MOST_K:
                _, made_by = found.setdefault(labels.tobytes(), (labels, np.zeros(len(FAMILIES), bool)))
                made_by[FAMILIES.index(family)] = True
    labels, families = zip(*found.values(), strict=True)
    return np.array(labels), np.array(families)


def _graphs(views: Views) -> tuple[Graph, csr_array, float, list[DensityModes]]:
    """Density is measured with the rounding undone. Ties need no density, so they take the rows as they are."""
    graph = graph_of_points(views.blurred, SCALES[-1][0])
    dimension = dimension_of(graph)
    modes = [density_modes(graph, *scale, dimension).connected(graph) for scale in SCALES]
    count = min(_TIED_NEIGHBOURS, max(4, len(views.X) // _ROWS_PER_CLUSTER))
    sharp = graph_of_points(views.X + (views.blurred - views.X) / 10, count) if views.is_coarse.any() else graph
    return graph, shared_neighbours(sharp.near[:, :count]), dimension, modes


def _mixtures_of(views: Views) -> tuple[Mixtures, DiagonalMixtures]:
    rounding = views.axes.T * (_ROUNDING_MARGIN * views.rounding) @ views.axes
    width = int(np.clip(len(views.X) // _ROWS_PER_MIXTURE_COLUMN, 3, _MIXTURE_COLUMNS))
    is_narrow = len(views.axes) <= _DIAGONAL_COLUMNS
    columns, floors = (views.columns, _ROUNDING_MARGIN * views.rounding) if is_narrow else (views.X, np.diag(rounding))
    floors = floors + _DIAGONAL_FLOOR * columns.var(axis=0) + 1e-4
    return Mixtures(views.X[:, :width], rounding[:width, :width]), DiagonalMixtures(columns, floors)


def in_order_of_appearance(labels: np.ndarray) -> np.ndarray:
    """So that equal partitions have equal labels."""
    first = np.full(labels.max() + 1, len(labels))
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    return np.argsort(np.argsort(first)).astype(np.int32)[labels]


def _path(X: np.ndarray, random: np.random.Generator) -> list[Partition]:
    """k-means at each k, for as long as more clusters might still pay."""
    path: list[Partition] = []
    best_score, best_k = 0.0, 2  # by Calinski-Harabasz
    for k, fit in enumerate(kmeans_path(X, random), start=1):
        path.append(fit)
        report("Trying each number of clusters", k / (k + _SURE_K))
        score = (path[0].inertia - fit.inertia) / max(1, k - 1) / (fit.inertia + 1e-300)
        if score > best_score:
            best_score, best_k = score, k
        if k >= min(MOST_K, max(3, len(X) // _ROWS_PER_CLUSTER)):
            break
        if k >= _SURE_K and k > best_k + _LOOK_BACK and not _is_steep(path, X.shape[1]):
            break
    return path


def _is_steep(path: list[Partition], columns: int) -> bool:
    fall = np.log(path[-_LOOK_BACK].inertia / (path[-1].inertia + 1e-300))
    in_an_even_cloud = 2 / min(columns, _MOST_FILLED_COLUMNS) * np.log(len(path) / (len(path) - _LOOK_BACK + 1))
    return bool(fall > _STEEP * in_an_even_cloud)


def _plausible_ks(path: list[Partition], modes: list[DensityModes]) -> list[int]:
    """Every small k, and the larger ones at which the inertia bends or the valleys' depths jump."""
    drops = -np.diff(np.log([fit.inertia + 1e-300 for fit in path]))
    # drops[k - 2] is what the k-th cluster saves. A bend is how much less the next three save, weighted by k.
    bends = np.array([(drops[k - 2] - drops[k - 1 : k + 2].mean()) * k for k in range(_EVERY_K + 1, len(path))])
    ks = set(range(2, min(_EVERY_K, len(path)) + 1))
    ks |= set((np.argsort(-bends)[:_SHARPEST_BENDS] + _EVERY_K + 1).tolist())
    for each in modes:
        deepest_first = np.append(each.depths[::-1], 0)[:MOST_K].clip(0)
        jumps = -np.diff(np.log(deepest_first + 0.5))
        ks |= set((np.argsort(-jumps)[:_LARGEST_JUMPS] + 2).tolist())  # a jump after the first valley means k = 2
    return sorted(ks | {k for k in _ROUND_KS if k <= len(path)})


def _cuts(modes: DensityModes, ks: list[int]) -> list[np.ndarray]:
    return [modes.cut(k) for k in ks if k <= len(modes.depths) + 1 and modes.depths[1 - k] > _SHALLOWEST_CUT]


def _best_mixture(mixtures: Mixtures, starts: list[np.ndarray], pooling: float) -> list[np.ndarray]:
    best = min((mixtures.fit(start, pooling, _TRIAL_ROUNDS) for start in starts), key=lambda fit: fit.bic)
    return [mixtures.fit(best.labels, pooling, _FULL_ROUNDS).labels]


def _diagonal_mixture(diagonal: DiagonalMixtures, start: np.ndarray) -> list[np.ndarray]:
    return [diagonal.fit(start, _FULL_ROUNDS).labels]


def _communities(ties: csr_array, ks: list[int]) -> list[np.ndarray]:
    """At each resolution, from the finest down, and then joined further to each k."""
    found, labels = [], None
    for resolution in _RESOLUTIONS:
        labels = louvain(ties, resolution, labels)
        found.append(polished(ties, labels, resolution))
    finest = in_order_of_appearance(found[1])
    return [each for each in found if np.ptp(each)] + joined_down(ties, finest, ks)


def _ward(X: np.ndarray, ks: list[int]) -> list[np.ndarray]:
    sample = X[:_WARD_ROWS]
    merges, places = linkage(sample, "ward"), nearest_of(sample, X)
    return [cut(merges, k)[places] for k in ks]


def _by_levels(graph: Graph, modes: DensityModes) -> list[np.ndarray]:
    """A dense cluster inside a sparse one has no valley around it, only a step."""
    k_distances, found = graph.k_distances(10), []
    for threshold in (1.0, 0.6):
        levels = joined_levels(k_distances, threshold, 15, 0.8)
        for depth in (2.4, 5.0):
            hosts = modes.merged(modes.natural_depth(depth))[modes.basins]
            labels = sort_out_rims(graph, hosts, k_distances, levels, 8)
            found.append(labels + 1)
    return [labels for labels in found if np.ptp(labels)]


def _by_borders(graph: Graph, basins: np.ndarray, ks: list[int]) -> list[np.ndarray]:
    """Join small modes across their widest borders, so that what is left is parted at necks."""
    count, pairs = basins.max() + 1, basins[graph.edges(_BORDER_NEIGHBOURS)[0]]
    one_way = np.bincount(pairs @ [count, 1], minlength=count**2).reshape(count, count).astype(float)
    links = one_way + one_way.T
    np.fill_diagonal(links, 0)
    sizes, owners = np.bincount(basins).astype(float), np.arange(count)
    strengths = links / np.minimum.outer(sizes, sizes) ** _BORDER_POWER
    found = []
    for k in range(count, 1, -1):
        a, b = divmod(int(strengths.argmax()), count)
        if k in ks or not strengths[a, b]:
            found.append(owners[basins])
        if not strengths[a, b]:
            break
        # Basin a takes over b's rows and borders.
        owners[owners == b] = a
        sizes[a] += sizes[b]
        links[a] += links[b]
        links[a, a] = links[a, b] = links[b] = links[:, b] = 0
        links[:, a] = links[a]
        strengths[b] = strengths[:, b] = 0
        strengths[a] = strengths[:, a] = links[a] / np.minimum(sizes[a], sizes) ** _BORDER_POWER
    return found
