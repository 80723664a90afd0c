"""Modes of density on a neighbour graph, and how surely a valley parts each from the next."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from covey.kernels.disjoint_set import NO_PAIRS, components
from covey.kernels.modes import climb
from covey.kernels.pairs import closest_pairs
from covey.methods.neighbours.graph import Graph

_GROWTH = 0.25
_LARGE = 5000


class DensityModes(NamedTuple):
    density: np.ndarray  # its logarithm, by point
    basins: np.ndarray  # by point
    saddles: np.ndarray  # pairs of basins, which form a forest, shallowest valley first
    depths: np.ndarray  # of those valleys
    adjacent: int  # how many neighbours a mode can spread to

    def merged(self, depth: float, must: np.ndarray = NO_PAIRS, cannot: np.ndarray = NO_PAIRS) -> np.ndarray:
        """Each basin's cluster, once the valleys below `depth` are filled. Links are pairs of basins."""
        shallow = self.saddles[: np.searchsorted(self.depths, depth)]
        return components(self.basins.max() + 1, np.vstack([must, shallow]), cannot)

    def cut(self, k: int) -> np.ndarray:
        """Labels from 0 for the points, parted at the k - 1 deepest valleys. The modes must be `connected`."""
        roots = components(self.basins.max() + 1, self.saddles[: max(0, len(self.saddles) - k + 1)])
        return np.unique(roots, return_inverse=True)[1][self.basins]

    def connected(self, graph: Graph, least: float = 8) -> DensityModes:
        """With a saddle across each gap in the graph. A gap is deeper than a valley, unless it is narrow."""
        parts = np.unique(self.merged(np.inf), return_inverse=True)[1][self.basins]
        if not parts.any():
            return self
        count, sizes = parts.max() + 1, np.bincount(parts, graph.weights)
        order = np.argsort(parts, kind="stable")
        lengths, ends = np.full((count, count), np.inf), np.zeros((count, count, 2), np.int64)
        closest_pairs(graph.points[order], np.bincount(parts).cumsum(), lengths, ends)
        tree = minimum_spanning_tree(
            csr_array(np.where(np.isfinite(lengths), lengths + np.finfo(float).tiny, 0))
        ).tocoo()
        pairs = order[ends[tree.coords]]
        smaller = sizes[parts[pairs]].min(axis=1)
        width = np.sqrt(tree.data) / graph.distances[pairs, : self.adjacent].max(axis=(1, 2)).clip(np.finfo(float).tiny)
        depths = np.append(self.depths, (1 + 2 * np.log(width.clip(1))) * np.where(smaller < least, 0.1, smaller**0.25))
        order = np.argsort(depths, kind="stable")
        return self._replace(saddles=np.vstack([self.saddles, self.basins[pairs]])[order], depths=depths[order])

    def natural_depth(self, near: float) -> float:
        """The middle of the widest gap between the depths of valleys, within a factor of 2 of `near`."""
        inside = self.depths[(self.depths > near / 2) & (self.depths < near * 2)]
        ends = np.log(np.concatenate([[near / 2], inside, [near * 2]]) / near)
        middles = (ends[1:] + ends[:-1]) / 2
        return float(near * np.exp(middles[np.argmax(np.diff(ends) * (1 - 0.3 * np.abs(middles)))]))


def dimension_of(graph: Graph) -> float:
    """How many dimensions the points fill locally (Levina and Bickel, 2004)."""
    distances = graph.distances[:, 1:12]
    if distances.shape[1] < 3:
        return 1.0
    spread = np.log(distances[:, -1:] / distances[:, :-1].clip(np.finfo(float).tiny)).mean(axis=1)
    return float(np.clip(1 / max(np.median(spread), 1e-9), 1, graph.points.shape[1]))


def density_modes(graph: Graph, count: int, adjacent: int, dimension: float) -> DensityModes:
    """The density comes from `count` neighbours, and a mode can spread to the first `adjacent`."""
    count = min(count, graph.near.shape[1])
    reach = graph.distances[:, :count].mean(axis=1).clip(np.finfo(float).tiny)
    density = np.log(graph.weights[graph.near[:, :count]].mean(axis=1)) - dimension * np.log(reach)
    basins = np.full(len(density), -1)
    order = np.argsort(-(density - density.max()).round(9), kind="stable")
    found = climb(order, density, graph.weights, graph.near, min(adjacent, graph.near.shape[1]), basins)
    # A mode counts for more if it is high and if it is large, and more neighbours measure its height more surely.
    depths = found[:, 3] * found[:, 2] ** 0.25 * (count / 10) ** 0.6
    depths /= (min(len(density), _LARGE) / 1000) ** _GROWTH  # among more points, chance alone makes deeper valleys
    order = np.argsort(depths, kind="stable")
    return DensityModes(density, basins, found[order, :2].astype(np.int64), depths[order], adjacent)
