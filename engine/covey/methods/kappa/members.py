"""The ten members. Each gives a labelling for every k."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, squareform

from covey.kernels.transfers import transfer_rows
from covey.methods.familiar import cut
from covey.methods.graph import distinct_sample, graph_of
from covey.methods.hills import dimension_of, hills_of
from covey.methods.lloyd import lloyd, nearest, plus_plus
from covey.methods.medoids import clara, pam
from covey.methods.starts import random_rows
from covey.methods.xmeans import xmeans_path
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
}
_STARTS = 2


def member_labels(X: np.ndarray, ks: range, random: np.random.Generator) -> np.ndarray:
    """By k, member and row."""
    distances = cdist(X, X)

    def transfers(exact: bool, k: int, random: np.random.Generator) -> np.ndarray:
        start = min((lloyd(X, plus_plus(X, k, random), 2) for _ in range(_STARTS)), key=lambda fit: fit.inertia)
        sizes = np.bincount(start.labels)
        transfer_rows(X, cluster_means(X, start.labels, sizes), start.labels, exact)
        return start.labels

    def per_k(fit: Callable[[int, np.random.Generator], np.ndarray]) -> Callable[..., list[np.ndarray]]:
        return lambda random: [fit(k, random) for k in ks]

    def linked(method: str, random: np.random.Generator) -> list[np.ndarray]:
        merges = linkage(squareform(distances, checks=False), method)
        return [cut(merges, k) for k in ks]

    def split_up(random: np.random.Generator) -> list[np.ndarray]:
        path = [fit.labels for fit, _ in islice(xmeans_path(X), ks[-1])]
        return [path[min(k, len(path)) - 1] for k in ks]

    def by_density(random: np.random.Generator) -> list[np.ndarray]:
        sample = distinct_sample(X, len(X), random)
        graph = graph_of(sample, 10)
        hills = hills_of(graph, 10, 8, dimension_of(graph)).connected(graph)
        return [hills.cut(k)[sample.of_row] for k in ks]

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
        "dbscan": by_density,
    }
    tasks = list(zip(TITLES, random.spawn(len(TITLES)), strict=True))
    found = parallel_map(lambda task: members[task[0]](task[1]), tasks, "Running the members")
    return np.array(found, np.int32).swapaxes(0, 1)
