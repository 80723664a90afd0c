"""The members. Each gives a labelling for every k."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.linalg import eigh
from scipy.spatial.distance import cdist, squareform
from sklearn.preprocessing import normalize

from covey.data.matrix import rounding_steps
from covey.kernels.transfers import transfer_rows
from covey.methods.centres.lloyd import lloyd, nearest, plus_plus
from covey.methods.centres.medoids import clara, pam
from covey.methods.centres.starts import random_rows
from covey.methods.centres.xmeans import xmeans_path
from covey.methods.density.modes import density_modes, dimension_of
from covey.methods.mixtures.quick import Mixtures
from covey.methods.neighbours.components import narrowed
from covey.methods.neighbours.graph import Graph, distinct_sample, graph_of
from covey.methods.trees.merges import cut, linkage_of, ward_edges
from covey.metrics.centres import cluster_means
from covey.threads import parallel_map

TITLES = {
    "macqueen": "MacQueen",
    "hartigan": "Hartigan-Wong",
    "lloyd": "Lloyd",
    "ccfkms": "ccfkms",
    "xmeans": "X-means",
    "pam": "PAM",
    "clara": "CLARA",
    "complete": "Complete linkage",
    "average": "Average linkage",
    "dbscan": "DBSCAN",
    "ward": "Ward",
    "mixture": "Gaussian mixture",
    "spectral": "Spectral",
    "fine": "Fine density",
    "coarse": "Coarse density",
}
PUBLISHED = tuple(TITLES)[:10]
UNLIKE = ("hartigan", "average", "ward", "mixture", "spectral", "fine", "coarse")
ABSTAINING = ("fine", "coarse")  # at a k that they cannot reach
_MIXTURE_COLUMNS = 10
_NEIGHBOURS = 10
_STARTS = 2


def member_labels(X: np.ndarray, ks: range, random: np.random.Generator) -> np.ndarray:
    """By k, member and row."""
    distances = cdist(X, X)
    *randoms, for_dither = random.spawn(len(TITLES) + 1)
    # Neighbours would see an island at each level of a category or a count.
    dithered = X + rounding_steps(X) * for_dither.uniform(-0.5, 0.5, X.shape)

    def transfers(exact: bool, k: int, random: np.random.Generator) -> np.ndarray:
        labels = _start(X, k, random, 2)
        transfer_rows(X, cluster_means(X, labels, np.bincount(labels)), labels, exact)
        return labels

    def per_k(fit: Callable[[int, np.random.Generator], np.ndarray]) -> Callable[..., list[np.ndarray]]:
        return lambda random: [fit(k, random) for k in ks]

    def linked(method: str, random: np.random.Generator) -> list[np.ndarray]:
        merges = linkage(squareform(distances, checks=False), method)
        return [cut(merges, k) for k in ks]

    def split_up(random: np.random.Generator) -> list[np.ndarray]:
        path = [fit.labels for fit, _ in islice(xmeans_path(X), ks[-1])]
        return [path[min(k, len(path)) - 1] for k in ks]

    def by_density(X: np.ndarray, count: int, adjacent: int, random: np.random.Generator) -> list[np.ndarray]:
        sample = distinct_sample(X, len(X), random)
        graph = graph_of(sample, count)
        modes = density_modes(graph, count, adjacent, dimension_of(graph)).connected(graph)
        return [modes.cut(k)[sample.of_row] for k in ks]

    def by_ward(random: np.random.Generator) -> list[np.ndarray]:
        merges = linkage_of(ward_edges(X, np.ones(len(X))), np.ones(len(X)))
        return [cut(merges, k) for k in ks]

    def mixed(random: np.random.Generator) -> list[np.ndarray]:
        mixtures = Mixtures(narrowed(X, min(_MIXTURE_COLUMNS, len(X) - 1)))
        return [np.unique(mixtures.fit(_start(X, k, random)).labels, return_inverse=True)[1] for k in ks]

    def spectral(random: np.random.Generator) -> list[np.ndarray]:
        sample = distinct_sample(dithered, len(X), random)
        axes = _spectral_axes(graph_of(sample, _NEIGHBOURS), ks[-1])
        return [_start(normalize(axes[:, :k]), k, random)[sample.of_row] for k in ks]

    members: dict[str, Callable[..., list[np.ndarray]]] = {
        "macqueen": per_k(partial(transfers, False)),
        "hartigan": per_k(partial(transfers, True)),
        "lloyd": per_k(lambda k, random: lloyd(X, plus_plus(X, k, random)).labels),
        "ccfkms": per_k(lambda k, random: lloyd(X, random_rows(X, k, random)).labels),
        "xmeans": split_up,
        "pam": per_k(lambda k, random: nearest(X, X[pam(X, distances, plus_plus(X, k, random))])),
        "clara": per_k(lambda k, random: nearest(X, X[clara(X, distances, k, random)])),
        "complete": partial(linked, "complete"),
        "average": partial(linked, "average"),
        "dbscan": partial(by_density, X, 10, 8),
        "ward": by_ward,
        "mixture": mixed,
        "spectral": spectral,
        "fine": partial(by_density, dithered, 10, 8),
        "coarse": partial(by_density, dithered, 30, 15),
    }
    tasks = list(zip(TITLES, randoms, strict=True))
    found = parallel_map(lambda task: members[task[0]](task[1]), tasks, "Running the members")
    return np.array(found, np.int32).swapaxes(0, 1)


def _start(X: np.ndarray, k: int, random: np.random.Generator, rounds: int = 20) -> np.ndarray:
    fits = (lloyd(X, plus_plus(X, k, random), rounds) for _ in range(_STARTS))
    return min(fits, key=lambda fit: fit.inertia).labels


def _spectral_axes(graph: Graph, count: int) -> np.ndarray:
    """The leading eigenvectors of the neighbour graph, as in Ng, Jordan and Weiss (2002)."""
    size = len(graph.points)
    affinity = np.zeros((size, size))
    affinity[np.arange(size)[:, None], graph.near] = 1
    affinity += affinity.T
    roots = np.sqrt(affinity.sum(axis=1))
    return eigh(affinity / np.outer(roots, roots), subset_by_index=(size - count, size - 1))[1][:, ::-1]
