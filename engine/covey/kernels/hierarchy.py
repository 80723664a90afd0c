"""The inner loops of trees of merges: Ward's nearest clusters, Prim's spanning tree and HDBSCAN's choice."""

import numpy as np

from covey.kernels.disjoint_set import root_of
from covey.kernels.jit import kernel
from covey.kernels.lanes import LANES, bits_below, greater, if_below, lesser, load, lowest_bit, spread, store
from covey.kernels.tiles import squared_distances

_SLACK = 1 + 1e-12  # a product may round the other way than the quotient that decides
_LEAST_HEIGHT = 1e-12  # repeats of one row would be infinitely dense


@kernel
def cheapest_merges(
    tiles: np.ndarray,
    means: np.ndarray,
    inverse_sizes: np.ndarray,
    asking: np.ndarray,
    partners: np.ndarray,
    costs: np.ndarray,
) -> None:
    """For each asking cluster, the first one whose merge with it adds least to the sum of squares, and how much.

    `inverse_sizes` is padded to whole lanes.
    """
    squared = np.empty(LANES)
    for own in asking:
        costs[own] = np.inf
    for index in range(len(tiles)):
        tile, start = tiles[index], index * LANES
        for own in asking:
            distances = squared_distances(tile, means, own)
            bounds = (load(inverse_sizes, start) + spread(inverse_sizes[own])) * spread(costs[own] * _SLACK)
            bits = bits_below(distances, bounds)
            if bits:
                store(squared, 0, distances)
            while bits:
                other = start + lowest_bit(bits)
                bits &= bits - 1
                cost = squared[other - start] / (inverse_sizes[other] + inverse_sizes[own])
                if cost < costs[own] and other != own and other < len(means):
                    partners[own], costs[own] = other, cost


@kernel
def grow_spanning_tree(
    X: np.ndarray, tiles: np.ndarray, slots: np.ndarray, edges: np.ndarray, first: int, last: int
) -> None:
    """Prim's steps from `first` to `last`. Each adds an edge: two points, their squared reach, and the second's slot.

    The points outside the tree fill the first slots of `tiles`. The rows of `slots` hold, for each: which point it is,
    its squared core distance, its least reach from the tree, and from which point. An empty slot's core is infinite.
    """
    points, cores, reaches, sources = slots[0], slots[1], slots[2], slots[3]
    least, starts = np.empty(LANES), np.empty(LANES)
    for step in range(first, last):
        outside = len(X) - 1 - step
        slot = int(edges[step - 1, 3]) if step else 0
        newest, core = int(points[slot]), spread(cores[slot])
        for column in range(X.shape[1]):
            tiles[slot // LANES, column * LANES + slot % LANES] = X[int(points[outside]), column]
        for field in range(4):
            slots[field, slot] = slots[field, outside]
        cores[outside] = reaches[outside] = np.inf
        lowest, where = spread(np.inf), spread(0.0)
        for start in range(0, outside, LANES):
            reach = greater(greater(squared_distances(tiles[start // LANES], X, newest), core), load(cores, start))
            before = load(reaches, start)
            store(sources, start, if_below(reach, before, spread(float(newest)), load(sources, start)))
            reach = lesser(reach, before)
            store(reaches, start, reach)
            where, lowest = if_below(reach, lowest, spread(float(start)), where), lesser(reach, lowest)
        store(least, 0, lowest)
        store(starts, 0, where)
        lane = 0
        for other in range(LANES):
            if least[other] < least[lane]:
                lane = other
        slot = int(starts[lane]) + lane
        edges[step, 0], edges[step, 1], edges[step, 2], edges[step, 3] = sources[slot], points[slot], least[lane], slot


@kernel
def number_merges(merges: np.ndarray, sizes: np.ndarray) -> None:
    """Turn a spanning tree's edges, shortest first, into a SciPy linkage. `sizes` starts with the leaves'."""
    parents = np.arange(len(sizes))
    for place in range(len(merges)):
        a, b = root_of(parents, int(merges[place, 0])), root_of(parents, int(merges[place, 1]))
        node = len(merges) + 1 + place
        parents[a] = parents[b] = node
        sizes[node] = sizes[a] + sizes[b]
        merges[place, 0], merges[place, 1], merges[place, 3] = min(a, b), max(a, b), sizes[node]


@kernel
def most_stable(
    merges: np.ndarray, weights: np.ndarray, cores: np.ndarray, smallest: float, labels: np.ndarray
) -> None:
    """HDBSCAN's excess of mass. `labels` comes in as -1 for every node, and each leaf gets its cluster's top node."""
    count, nodes = len(weights), len(labels)
    cluster_of, parents = np.empty(nodes, np.int64), np.empty(nodes, np.int64)
    births, stabilities, below, has_left = np.zeros(nodes), np.zeros(nodes), np.zeros(nodes), np.zeros(nodes)
    sizes = np.empty(nodes)
    for node in range(nodes):
        sizes[node] = weights[node] if node < count else merges[node - count, 3]
    cluster_of[nodes - 1] = nodes - 1
    for node in range(nodes - 1, -1, -1):
        cluster = cluster_of[node]
        density = 1 / max(cores[node] if node < count else merges[node - count, 2], _LEAST_HEIGHT)
        lifetime = 0.0 if has_left[node] else density - births[cluster]
        if node < count:
            stabilities[cluster] += sizes[node] * lifetime
            continue
        a, b = int(merges[node - count, 0]), int(merges[node - count, 1])
        is_split = min(sizes[a], sizes[b]) >= smallest
        for child in (a, b):
            cluster_of[child], parents[child], births[child] = child if is_split else cluster, cluster, density
            has_left[child] = sizes[child] < smallest
            if is_split or has_left[child]:
                stabilities[cluster] += sizes[child] * lifetime
    for node in range(nodes - 1):
        if cluster_of[node] == node:
            below[parents[node]] += max(stabilities[node], below[node])
    for node in range(nodes - 2, -1, -1):
        labels[node] = labels[parents[node]]
        if labels[node] < 0 and cluster_of[node] == node and stabilities[node] >= below[node]:
            labels[node] = node
