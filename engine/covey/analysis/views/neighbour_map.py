"""A map that keeps neighbours together, after UMAP (McInnes, Healy and Melville, 2018)."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from covey.kernels.layout import run_epochs
from covey.methods.neighbours.graph import Graph, graph_of, subsample_of
from covey.methods.neighbours.search import nearest_of
from covey.progress import report

_NEIGHBOURS = 15
_COMPONENTS = 40
_EPOCHS, _EPOCHS_PER_REPORT = 300, 20
_FIRST_RADIUS = 10.0
_BISECTIONS = 20
_SCATTER = 0.12  # around a mapped row, of its copies and of the rows that were not mapped


class NeighbourMap(NamedTuple):
    origin: np.ndarray
    components: np.ndarray  # columns by components
    points: np.ndarray  # the distinct mapped rows, in those components
    places: np.ndarray
    drawn: np.ndarray  # the place of each row that the map was made from

    def place(self, X: np.ndarray) -> np.ndarray:
        """Other rows go beside their nearest mapped row, so the map itself never moves."""
        reduced = (X - self.origin) @ self.components
        turns = (reduced / (np.abs(self.points).max() or 1)).sum(axis=1) * 1e4  # the same row gets the same place
        return self.places[nearest_of(self.points, reduced)] + _offsets(turns)


def neighbour_map(X: np.ndarray) -> NeighbourMap:
    report("Drawing the neighbour map", 0)
    origin = X.mean(axis=0)
    centred = X - origin
    components = randomized_svd(centred, min(_COMPONENTS, *X.shape), n_iter=2, random_state=0)[2].T
    distinct = subsample_of(X, np.arange(len(X)))
    points = (distinct.points - origin) @ components
    edges, weights = _fuzzy_edges(graph_of(distinct._replace(points=points), _NEIGHBOURS))
    places = np.random.default_rng(0).normal(0, 1e-3, (len(points), 2))
    places[:, : points.shape[1]] += points[:, :2] * _FIRST_RADIUS / (np.abs(points[:, :2]).max() or 1)
    for first in range(0, _EPOCHS, _EPOCHS_PER_REPORT):
        report("Drawing the neighbour map", first / _EPOCHS)
        run_epochs(places, edges, weights, first, first + _EPOCHS_PER_REPORT, _EPOCHS)
    has_copies = distinct.weights[distinct.of_row, None] > 1
    drawn = places[distinct.of_row] + has_copies * _offsets(np.arange(len(X)))
    return NeighbourMap(origin, components, points, places, drawn)


def _fuzzy_edges(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Each point's weights fall off at its own scale, so that dense and sparse regions are tied alike."""
    beyond = graph.distances[:, 1:] - graph.distances[:, 1:2]
    beyond /= beyond.mean(axis=1, keepdims=True).clip(1e-300) if beyond.size else 1
    low, high = np.full((len(beyond), 1), -12.0), np.full((len(beyond), 1), 4.0)  # the scale's logarithm
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        weights = np.exp(-beyond / np.exp(middle))
        is_wide = weights.sum(axis=1, keepdims=True) > np.log2(graph.near.shape[1])
        low, high = np.where(is_wide, low, middle), np.where(is_wide, middle, high)
    one_way = csr_array((weights.ravel(), graph.edges()[0].T), shape=(len(beyond),) * 2)
    either = (one_way + one_way.T - one_way * one_way.T).tocoo()
    is_used = either.data * _EPOCHS >= 1
    return np.column_stack([either.row, either.col])[is_used].astype(np.int32), either.data[is_used]


def _offsets(turns: np.ndarray) -> np.ndarray:
    """Spread evenly over a small disc, as a sunflower's seeds are."""
    angles, radii = 2.399963 * turns, _SCATTER * np.sqrt(turns * 0.754878 % 1)
    return np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None]
