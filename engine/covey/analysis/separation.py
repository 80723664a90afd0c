"""Which clusters stand apart from all their neighbours, whatever their shape and whichever method drew them."""

import numpy as np

from covey.data.matrix import canonical_rows
from covey.methods.auto.views import views_of
from covey.methods.graph import graph_of, sample_of
from covey.methods.hills import dimension_of
from covey.methods.valleys import valleys_between

_ROWS = 3000
_SAMPLE_CELLS = 2_000_000
_NEIGHBOURS = 10
_A_FEW_LINKS = 10  # a cut across even a thin line of rows breaks more
_THIN_BORDER = 0.3  # links per neighbour and root of a row; a cut through an even cloud has about 1
_DEEP = 0.5  # the density in a valley, over that in the thinner cluster
_BEYOND_CHANCE = 2.0  # standard deviations of a count


def stand_apart(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """By cluster. Rounding is undone first, so the gap between two ratings, or of a lone flag, is none."""
    is_apart = np.ones(labels.max() + 1, bool)
    rows = canonical_rows(X, max(300, min(_ROWS, _SAMPLE_CELLS // X.shape[1])))
    rows = rows[labels[rows] >= 0]
    present, own = np.unique(labels[rows], return_inverse=True)
    if len(present) < 2:
        return is_apart  # any others are so small and rare that only a far group would have been kept
    points = views_of(X[rows]).blurred
    is_joined = _are_joined(points, own)
    pairs, floors, _, _, peaks = valleys_between(points, own)
    is_valley = (floors < _DEEP) & (peaks * (1 - floors) > _BEYOND_CHANCE * np.sqrt(peaks * (1 + floors)))
    touching = pairs[is_joined[pairs[:, 0], pairs[:, 1]] & ~is_valley]
    is_apart[present[touching.ravel()]] = False
    return is_apart


def _are_joined(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """By pair of clusters: whether the neighbour graph runs from one into the other with no thin, sparse border."""
    sample = sample_of(points, np.arange(len(points)))
    sizes, k = np.bincount(labels), labels.max() + 1
    graph, own = graph_of(sample, _NEIGHBOURS + 1), np.empty(len(sample.points), int)
    own[sample.of_row] = labels
    density = -dimension_of(graph) * np.log(graph.distances.mean(axis=1).clip(1e-12))
    # A cluster with fewer rows than that must reach outside itself, however far away the others are.
    is_link = np.arange(graph.near.shape[1]) < sizes[own][:, None]
    starts, ends = np.nonzero(is_link)[0], graph.near[is_link]
    borders = np.minimum(own[starts], own[ends]) * k + np.maximum(own[starts], own[ends])
    links = np.bincount(borders, minlength=k * k).reshape(k, k)
    heights = np.bincount(borders, np.minimum(density[starts], density[ends]), k * k).reshape(k, k) / links.clip(1)
    means, smaller = (
        np.bincount(own, density, k) / np.bincount(own, minlength=k).clip(1),
        np.minimum.outer(sizes, sizes),
    )
    is_sparse = heights < np.minimum.outer(means, means) + np.log(_DEEP)
    is_thin = links < _THIN_BORDER * _NEIGHBOURS * np.sqrt(smaller)
    return (links >= np.minimum(_A_FEW_LINKS, smaller / 2)) & ~(is_thin & is_sparse)
