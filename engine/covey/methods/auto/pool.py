"""The pool: partitions of a sample by unlike families of method, at every plausible k."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.utils.extmath import randomized_svd

from covey.data.matrix import rounding_steps, sample_rows
from covey.methods.familiar import cut
from covey.methods.graph import Graph, Sample, graph_of
from covey.methods.hills import Hills, dimension_of, hills_of
from covey.methods.lloyd import Partition
from covey.methods.mixture import Mixtures
from covey.methods.neighbours import nearest_of
from covey.methods.ssmd.levels import joined_levels
from covey.methods.ssmd.rims import sort_out_rims
from covey.methods.starts import kmeans_path
from covey.progress import report
from covey.threads import parallel_map

FAMILIES = ("none", "round", "ellipses", "alike", "ward", "density", "levels", "graph")
SCALES = ((6, 5), (10, 8), (20, 10), (40, 14))  # neighbours for density, and for adjacency
MOST_K = 80
_EVERY_K = 12
_WIDEST = 40
_MIXTURE_COLUMNS = 10
_WARD_ROWS = 1000
_MOST_BLURRED = 14


class Pool(NamedTuple):
    X: np.ndarray  # a sample with its repeats, centred, at unit scale, and in at most 40 columns
    columns: np.ndarray  # the same rows in their own columns
    graph: Graph
    dimension: float
    coarseness: float  # the share of the spread that is in columns of few values
    hills: list[Hills]  # by scale
    path: list[Partition]
    mixtures: Mixtures
    labels: np.ndarray  # candidates by rows, each from 0
    families: np.ndarray  # candidates by families: which made it

    @property
    def is_flat(self) -> bool:
        return self.X.shape[1] <= 3


def build_pool(rows: np.ndarray, random: np.random.Generator) -> Pool:
    columns, X, blurred, coarseness = _views(rows, random)

    def by_density() -> tuple[Graph, float, list[Hills]]:
        graph = graph_of(Sample(blurred, np.ones(len(X)), np.arange(len(X)), np.arange(len(X))), SCALES[-1][0])
        dimension = dimension_of(graph)
        return graph, dimension, [hills_of(graph, *scale, dimension).connected(graph) for scale in SCALES]

    (graph, dimension, hills), path = parallel_map(lambda work: work(), [by_density, partial(_path, X, random)])  # type: ignore[operator]
    mixtures = Mixtures(blurred[:, : int(np.clip(len(X) // 15, 2, _MIXTURE_COLUMNS))])
    ks = _plausible_ks(path, hills)
    tasks: list[tuple[str, Callable[[], list[np.ndarray]]]] = [
        ("none", lambda: [np.zeros(len(X), int)]),
        ("ward", partial(_ward, X, ks)),
        ("round", lambda: [path[k - 1].labels for k in ks if k <= len(path)]),
        ("graph", partial(_by_borders, graph, hills[0].basins, ks)),
        ("levels", partial(_by_levels, graph, hills[1])),
    ]
    tasks += [("density", partial(_cuts, each, ks)) for each in hills]
    for k in (k for k in ks if k <= len(path)):
        starts = [path[k - 1].labels] + [each.cut(k) for each in hills[1:3] if k <= min(_EVERY_K, len(each.depths) + 1)]
        tasks.append(("ellipses", partial(_best_mixture, mixtures, starts, 8.0)))
        tasks.append(("alike", partial(_best_mixture, mixtures, starts[:2], 1e9)))
    found: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}
    for (family, _), labellings in zip(
        tasks, parallel_map(lambda task: task[1](), tasks, "Building candidates"), strict=True
    ):
        for labels in map(in_order_of_appearance, labellings):
            if labels.max() < MOST_K:
                found.setdefault(labels.tobytes(), (labels, np.zeros(len(FAMILIES), bool)))[1][
                    FAMILIES.index(family)
                ] = True
    labels, families = (np.array(each) for each in zip(*found.values(), strict=True))
    return Pool(
        X,
        columns,
        graph,
        dimension,
        coarseness,
        hills,
        path,
        mixtures,
        labels,
        families,
    )


def _views(rows: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The rows at unit scale, their principal components, those again with rounding undone, and the coarseness."""
    X = rows - rows.mean(axis=0)
    X /= np.sqrt(X.var(axis=0).mean()) or 1
    steps, spreads = rounding_steps(X), X.var(axis=0)
    is_coarse = steps**2 > 0.1 * spreads
    coarseness = float(spreads[is_coarse].sum() / (spreads.sum() or 1))
    # The gaps between ratings or flags are no valleys, so density is measured with the rounding undone.
    # A table of little else but flags has all its structure in them, and is left sharp.
    is_sharp = is_coarse.sum() > _MOST_BLURRED and coarseness > 0.7
    blur = np.where(is_coarse & is_sharp, 0.1, np.where(is_coarse, 1.3, 1)) * steps + 1e-9
    blurred = X + (random.random(X.shape) - 0.5) * blur
    axes = (
        randomized_svd(X, min(_WIDEST, *X.shape), n_iter=3, random_state=0)[2].T
        if X.shape[1] > 3
        else np.eye(X.shape[1])
    )
    return X, X @ axes, blurred @ axes, coarseness


def in_order_of_appearance(labels: np.ndarray) -> np.ndarray:
    """So that equal partitions have equal labels."""
    first = np.full(labels.max() + 1, len(labels))
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    return np.argsort(np.argsort(first)).astype(np.int32)[labels]


def _path(X: np.ndarray, random: np.random.Generator) -> list[Partition]:
    """k-means at each k, for as long as more clusters might still pay."""
    path: list[Partition] = []
    best = (0.0, 2)
    for fit in kmeans_path(X, random):
        path.append(fit)
        report("Trying each number of clusters", (k := len(path)) / (k + 20))
        if k > 1:
            best = max(best, ((path[0].inertia - fit.inertia) / (k - 1) / (fit.inertia + 1e-300), k))
        is_steep = k > 8 and np.log(path[-8].inertia / (fit.inertia + 1e-300)) > 2.6 / min(X.shape[1], 8) * np.log(
            k / (k - 7)
        )
        if k >= min(MOST_K, max(3, len(X) // 8)) or (k >= 22 and k > best[1] + 8 and not is_steep):
            break
    return path


def _plausible_ks(path: list[Partition], hills: list[Hills]) -> list[int]:
    """Every small k, and the larger ones at which the inertia bends or the valleys' depths jump."""
    drops = -np.diff(np.log([fit.inertia + 1e-300 for fit in path]))
    bends = np.array([drops[k - 2] - drops[k - 1 : k + 2].mean() for k in range(2, len(path))]) * np.arange(
        2, len(path)
    )
    ks = set(range(2, min(_EVERY_K, len(path)) + 1))
    ks |= set((np.argsort(-bends[_EVERY_K - 1 :])[:3] + _EVERY_K + 1).tolist())
    for each in hills:
        jumps = -np.diff(np.log(np.append(each.depths[::-1], 0)[:MOST_K].clip(0) + 0.5))
        ks |= set((np.argsort(-jumps)[:2] + 2).tolist())
    return sorted(ks | {k for k in (15, 20) if k <= len(path)})


def _cuts(hills: Hills, ks: list[int]) -> list[np.ndarray]:
    return [hills.cut(k) for k in ks if k <= len(hills.depths) + 1 and hills.depths[1 - k] > 0.25]


def _best_mixture(mixtures: Mixtures, starts: list[np.ndarray], pooling: float) -> list[np.ndarray]:
    best = min((mixtures.fit(start, pooling, 5) for start in starts), key=lambda fit: fit.bic)
    return [mixtures.fit(best.labels, pooling, 25).labels]


def _ward(X: np.ndarray, ks: list[int]) -> list[np.ndarray]:
    sample = X[sample_rows(len(X), _WARD_ROWS)]
    merges, places = linkage(sample, "ward"), nearest_of(sample, X)
    return [cut(merges, k)[places] for k in ks]


def _by_levels(graph: Graph, hills: Hills) -> list[np.ndarray]:
    """A dense cluster inside a sparse one has no valley around it, only a step."""
    k_distances, found = graph.k_distances(10), []
    for threshold in (1.0, 0.6):
        levels = joined_levels(k_distances, threshold, 15, 0.8)
        for depth in (2.4, 5.0):
            hosts = hills.merged(hills.natural_depth(depth))[hills.basins]
            labels = sort_out_rims(graph, hosts, k_distances, levels, 8)
            found.append(labels + 1)
    return [labels for labels in found if np.ptp(labels)]


def _by_borders(graph: Graph, basins: np.ndarray, ks: list[int]) -> list[np.ndarray]:
    """Join small hills across their widest borders, so that what is left is parted at necks."""
    count, pairs = basins.max() + 1, basins[graph.edges(10)[0]]
    links = np.bincount(pairs @ [count, 1], minlength=count**2).reshape(count, count).astype(float)
    links, sizes, owners, found = links + links.T, np.bincount(basins).astype(float), np.arange(count), []
    np.fill_diagonal(links, 0)
    strengths = links / np.minimum.outer(sizes, sizes) ** 0.75
    for k in range(count, 1, -1):
        a, b = divmod(int(strengths.argmax()), count)
        if k in ks or not strengths[a, b]:
            found.append(owners[basins])
        if not strengths[a, b]:
            break
        links[a] += links[b]
        links[a, a] = links[a, b] = links[b] = links[:, b] = strengths[b] = strengths[:, b] = 0
        links[:, a], sizes[a], owners[owners == b] = links[a], sizes[a] + sizes[b], a
        strengths[a] = strengths[:, a] = links[a] / np.minimum(sizes[a], sizes) ** 0.75
    return found
