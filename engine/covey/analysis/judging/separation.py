"""Which clusters stand apart from all their neighbours, whatever their shape and whichever method drew them."""

from typing import NamedTuple

import numpy as np

from covey.data.matrix import canonical_rows
from covey.data.preparing.copies import without_copies
from covey.kernels.disjoint_set import components
from covey.methods.auto.views import views_of
from covey.methods.density.modes import dimension_of
from covey.methods.density.valleys import valleys_between
from covey.methods.neighbours.graph import Graph, graph_of_points

_ROWS = 3000
_FEWEST_ROWS = 300
_SAMPLE_CELLS = 2_000_000
_NEIGHBOURS = 10
_A_FEW_LINKS = 10  # a cut across even a thin line of rows breaks more
_THIN_BORDER = 0.3  # links per neighbour and root of a row; a cut through an even cloud has about 1
_DEEP = 0.5  # the density in a valley, over that in the thinner cluster
_BEYOND_CHANCE = 2.0  # standard deviations of a count


class Terrain(NamedTuple):
    """A sample with its rounding undone, so the gap between two ratings, or of a lone flag, is none."""

    rows: np.ndarray
    graph: Graph
    density: np.ndarray  # its logarithm


def terrain_of(X: np.ndarray) -> Terrain:
    rows = without_copies(X, canonical_rows(X, int(np.clip(_SAMPLE_CELLS // X.shape[1], _FEWEST_ROWS, _ROWS))))
    graph = graph_of_points(views_of(X[rows]).blurred, _NEIGHBOURS + 1)
    return Terrain(rows, graph, -dimension_of(graph) * np.log(graph.distances.mean(axis=1).clip(1e-12)))


def islands_of(terrain: Terrain, labels: np.ndarray) -> np.ndarray:
    """By cluster: a number that it shares with those it blends into. One too rare for the sample touches nothing."""
    k, sampled = labels.max() + 1, labels[terrain.rows]
    present, own = np.unique(sampled[sampled >= 0], return_inverse=True)
    if len(present) < 2:
        return np.arange(k)
    pairs, floors, _, _, peaks = valleys_between(terrain.graph.points[sampled >= 0], own)
    is_valley = (floors < _DEEP) & (peaks * (1 - floors) > _BEYOND_CHANCE * np.sqrt(peaks * (1 + floors)))
    first, second = present[pairs[~is_valley]].T
    is_joined = _are_joined(terrain, sampled + 1)[first + 1, second + 1]
    return components(k, np.column_stack([first, second])[is_joined])


def _are_joined(terrain: Terrain, labels: np.ndarray) -> np.ndarray:
    """By pair of clusters: whether the neighbour graph runs from one into the other with no thin, sparse border."""
    near, density, sizes = terrain.graph.near, terrain.density, np.bincount(labels)
    # A row of a tiny cluster runs out of neighbours in it, however far away the others are.
    is_link = np.arange(near.shape[1]) < sizes[labels][:, None]
    starts, ends, k = np.nonzero(is_link)[0], near[is_link], len(sizes)
    borders = np.minimum(labels[starts], labels[ends]) * k + np.maximum(labels[starts], labels[ends])
    links = np.bincount(borders, minlength=k * k).reshape(k, k)
    heights = np.bincount(borders, np.minimum(density[starts], density[ends]), k * k).reshape(k, k) / links.clip(1)
    means, smaller = np.bincount(labels, density) / sizes.clip(1), np.minimum.outer(sizes, sizes)
    is_sparse = heights < np.minimum.outer(means, means) + np.log(_DEEP)
    is_thin = links < _THIN_BORDER * _NEIGHBOURS * np.sqrt(smaller)
    return (links >= np.minimum(_A_FEW_LINKS, smaller / 2)) & ~(is_thin & is_sparse)
