"""Make links carry their neighbours: split and join whole clusters on the neighbour graph where the links point."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from covey.constraints.links import Links
from covey.kernels.disjoint_set import components
from covey.methods.neighbours.graph import Graph
from covey.methods.neighbours.search import nearest_of

_NEIGHBOURS = 10
_BORDERLINE = 0.15  # a point with this share of its neighbours in another cluster may belong there


def carry_links(graph: Graph, labels: np.ndarray, links: Links, points: np.ndarray) -> np.ndarray:
    """New labels for the graph's points. `points` stands for each linked row.

    A link that one borderline row breaks moves only that row, which is left to `enforce`.
    """
    labels = labels.copy()
    strays = points[labels[points] < 0]
    if strays.size:
        clustered = np.flatnonzero(labels >= 0)
        if clustered.size:
            labels[strays] = labels[clustered[nearest_of(graph.points[clustered], graph.points[strays])]]
        else:
            labels[:] = 0
    own, around = labels[points], labels[graph.near[points, :_NEIGHBOURS]]
    is_loose = (around != own[:, None]).mean(axis=1) >= _BORDERLINE
    may_be_in = np.where(is_loose[:, None], around, own[:, None])
    a, b = links.must_places.T
    can_cross = (may_be_in[a] == own[b, None]).any(axis=1) | (may_be_in[b] == own[a, None]).any(axis=1)
    must = points[links.must_places[(own[a] == own[b]) | ~can_cross]]
    a, b = links.cannot_places.T
    cannot = points[links.cannot_places[((own[a] != own[b]) | ~(is_loose[a] | is_loose[b])) & (points[a] != points[b])]]
    joined = components(labels.max() + 1, labels[must])
    clashing = joined[labels[cannot]]
    is_torn = np.isin(joined, clashing[clashing[:, 0] == clashing[:, 1], 0])
    pieces, borders = _tear(graph, labels, np.append(is_torn, False)[labels], np.unique(np.vstack([must, cannot])))
    return np.append(components(pieces.max() + 1, np.vstack([pieces[must], borders]), pieces[cannot]), -1)[pieces]


def _tear(graph: Graph, labels: np.ndarray, is_torn: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut the torn clusters into a piece per seed. Also returns the pairs of pieces that touch, widest border first."""
    inside, seeds = np.flatnonzero(is_torn), seeds[is_torn[seeds]]
    if not len(seeds):
        return labels, np.empty((0, 2), int)
    near = graph.near[inside, 1:_NEIGHBOURS]
    is_within = labels[near] == labels[inside, None]
    starts, ends = np.broadcast_to(inside[:, None], near.shape)[is_within], near[is_within]
    lengths = graph.distances[inside, 1:_NEIGHBOURS][is_within]
    # Squared steps make a path through a thin place long, so borders fall there.
    steps = csr_array(((lengths / lengths.max(initial=1e-300)) ** 2 + 1e-12, (starts, ends)), shape=(len(labels),) * 2)
    owners = dijkstra(steps, directed=False, indices=seeds, min_only=True, return_predecessors=True)[2]
    for cluster in np.unique(labels[inside[owners[inside] < 0]]):
        lost, reached = (inside[(labels[inside] == cluster) & ((owners[inside] < 0) == side)] for side in (True, False))
        owners[lost] = owners[reached[nearest_of(graph.points[reached], graph.points[lost])]]
    first = labels.max() + 1
    pieces = labels.astype(np.int64)
    pieces[inside] = first + np.searchsorted(seeds, owners[inside])
    count = first + len(seeds)
    crossing = np.sort(np.column_stack([pieces[starts], pieces[ends]])[pieces[starts] != pieces[ends]], axis=1)
    codes, widths = np.unique(crossing @ [count, 1], return_counts=True)
    borders = np.column_stack(np.divmod(codes, count))
    strength = widths / np.sqrt(np.bincount(pieces[inside])[borders].min(axis=1, initial=len(labels)))
    # Pieces of one cluster that do not touch still go back together if nothing forbids it.
    order = np.argsort(labels[seeds], kind="stable")
    siblings = np.column_stack([order[:-1], order[1:]])[np.diff(labels[seeds][order]) == 0] + first
    return pieces, np.vstack([borders[np.argsort(-strength, kind="stable")], siblings])
