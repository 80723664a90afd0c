"""Communities of the neighbour graph. In many columns they follow curved groups that centres and densities miss."""

import numpy as np
from scipy.sparse import csr_array

from covey.kernels.modularity import move_nodes


def shared_neighbours(near: np.ndarray) -> csr_array:
    """Each point is tied to its neighbours, by the share of neighbours that they have in common."""
    count, width = near.shape
    links = csr_array((np.ones(near.size), near.ravel(), np.arange(0, near.size + 1, width)), (count, count))
    shared = csr_array((links @ links.T).multiply((links + links.T) > 0))
    shared.data = shared.data / (2 * width - shared.data)
    shared.setdiag(0)
    shared.eliminate_zeros()
    return shared


def louvain(ties: csr_array, resolution: float, start: np.ndarray | None = None) -> np.ndarray:
    """Labels from 0. A lower resolution gives fewer communities. Those of `start` are only ever joined."""
    labels = np.arange(ties.shape[0]) if start is None else start
    while True:
        graph = between(ties, labels)
        moved, order = np.arange(graph.shape[0]), np.arange(graph.shape[0])
        move_nodes(graph.indptr.astype(np.int64), graph.indices.astype(np.int64), graph.data, order, resolution, moved)
        joined = np.unique(moved, return_inverse=True)[1]
        if joined.max() + 1 == len(joined):
            return labels
        labels = joined[labels]


def polished(ties: csr_array, labels: np.ndarray, resolution: float) -> np.ndarray:
    """Single points move to the community that they are most tied to."""
    moved, order = labels.astype(np.int64), np.arange(len(labels))
    move_nodes(ties.indptr.astype(np.int64), ties.indices.astype(np.int64), ties.data, order, resolution, moved)
    return moved


def joined_down(ties: csr_array, labels: np.ndarray, ks: list[int]) -> list[np.ndarray]:
    """Join the two communities that are most tied for their volumes, again and again. The stages at `ks`."""
    weights, owners, found = between(ties, labels).toarray(), np.arange(labels.max() + 1), []
    volumes = weights.sum(axis=1) + 1e-9
    np.fill_diagonal(weights, 0)
    for k in range(len(owners) - 1, 1, -1):
        a, b = divmod(int((weights / np.outer(volumes, volumes)).argmax()), len(owners))
        if not weights[a, b]:
            break
        weights[a] += weights[b]
        weights[a, a] = weights[a, b] = weights[b] = weights[:, b] = 0
        weights[:, a], volumes[a], owners[owners == b] = weights[a], volumes[a] + volumes[b], a
        if k in ks:
            found.append(owners[labels])
    return found


def between(ties: csr_array, labels: np.ndarray) -> csr_array:
    """The graph whose nodes are the communities."""
    count, starts = int(labels.max()) + 1, np.repeat(labels, np.diff(ties.indptr))
    return csr_array((ties.data, (starts, labels[ties.indices])), (count, count))
