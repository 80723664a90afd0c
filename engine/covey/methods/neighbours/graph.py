"""The neighbour graph of a table's distinct rows, or of a sample of them, which then stands for all rows."""

from typing import NamedTuple

import numpy as np

from covey.data.matrix import affordable_rows
from covey.kernels.tree import build_tree
from covey.methods.neighbours.search import nearest_of, neighbours


class Subsample(NamedTuple):
    points: np.ndarray  # distinct
    weights: np.ndarray  # how many sampled rows each is
    of_row: np.ndarray  # each row's own or nearest point
    rows: np.ndarray  # those that were drawn

    def at_unit_scale(self, X: np.ndarray | None = None) -> np.ndarray:
        """The points, or other rows, centred, and with one scale that gives the sampled cells a variance of 1."""
        centre = np.average(self.points, axis=0, weights=self.weights)
        variance = np.average(((self.points - centre) ** 2).mean(axis=1), weights=self.weights)
        return ((self.points if X is None else X) - centre) / (np.sqrt(variance) or 1)


class Graph(NamedTuple):
    points: np.ndarray
    weights: np.ndarray
    near: np.ndarray  # each point's nearest points, itself first
    distances: np.ndarray

    def k_distances(self, count: int) -> np.ndarray:
        """To the `count`-th nearest row, counting itself. Repeats alone do not make it 0."""
        reached = self.weights[self.near[:, :count]].cumsum(axis=1)
        places = np.clip((reached < count).sum(axis=1), 1, None).clip(None, self.near.shape[1] - 1)
        return np.maximum(self.distances[np.arange(len(places)), places], np.finfo(float).tiny)

    def edges(self, count: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a point and one of its first neighbours, and their lengths."""
        near = self.near[:, 1:count]
        starts = np.repeat(np.arange(len(near)), near.shape[1])
        return np.column_stack([starts, near.ravel()]), self.distances[:, 1:count].ravel()


def distinct_sample(X: np.ndarray, most: int, random: np.random.Generator) -> Subsample:
    return subsample_of(X, affordable_rows(X, most, random))


def subsample_of(X: np.ndarray, rows: np.ndarray) -> Subsample:
    """Its points are in the order of `rows`."""
    drawn = X[rows] + 0.0  # no negative zeros
    as_bytes = drawn.view(np.dtype((np.void, drawn.strides[0]))).ravel()
    _, first, inverse, counts = np.unique(as_bytes, return_index=True, return_inverse=True, return_counts=True)
    order = np.argsort(first)
    points = drawn[first[order]]
    of_row = np.empty(len(X), int) if len(rows) == len(X) else nearest_of(points, X, step="Placing every row")
    of_row[rows] = np.argsort(order)[inverse]
    return Subsample(points, counts[order].astype(float), of_row, rows)


def graph_of(sample: Subsample, count: int) -> Graph:
    count = min(count, len(sample.points))
    return Graph(*sample[:2], *neighbours(build_tree(sample.points), count, step="Finding neighbours"))


def graph_of_points(points: np.ndarray, count: int) -> Graph:
    """Of points that are all distinct."""
    everyone = np.arange(len(points))
    return graph_of(Subsample(points, np.ones(len(points)), everyone, everyone), count)
