"""How far neighbouring clusters stand apart, along the line between their centres."""

from typing import NamedTuple

import numpy as np

from covey.metrics.centres import cluster_means

_WINDOW = 0.125  # half the width of a stretch that is counted, as a share of the distance between two centres
_NEIGHBOURLY = 0.15  # the share of a cluster's rows that must lie towards another, for the two to be neighbours


class Valleys(NamedTuple):
    pairs: np.ndarray  # of neighbouring clusters
    floors: np.ndarray  # the density halfway, over that at the thinner centre: 0 is a gap, and 1 no valley at all
    gaps: np.ndarray  # between the centres, in standard deviations along that line
    offsets: np.ndarray  # pairs by columns: from one centre to the other
    peaks: np.ndarray  # the rows that were counted at the thinner centre


def valleys_between(X: np.ndarray, labels: np.ndarray) -> Valleys:
    """`labels` count from 0 with none unused, and there are at least two."""
    sizes = np.bincount(labels)
    centres, k, rows = cluster_means(X, labels, sizes), len(sizes), np.arange(len(X))
    products, lengths = X @ centres.T, (centres**2).sum(axis=1)
    closeness = 2 * products - lengths
    closeness[rows, labels] = -np.inf
    towards = np.bincount(labels * k + closeness.argmax(axis=1), minlength=k * k).reshape(k, k)
    is_near = (towards >= _NEIGHBOURLY * sizes[:, None]) | (towards == towards.max(axis=1, keepdims=True))
    pairs = np.argwhere(np.triu(is_near | is_near.T, 1))
    # Each row's place on the line from its own centre (0) to each other centre (1).
    gram = centres @ centres.T
    squared = (lengths[:, None] + lengths - 2 * gram).clip(1e-12)
    places = (products - products[rows, labels][:, None] - (gram - lengths[:, None])[labels]) / squared[labels]
    members = (np.arange(k)[:, None] == labels).astype(float)
    at_centre, halfway, spreads = (
        members @ each for each in (np.abs(places) < _WINDOW, np.abs(places - 0.5) < _WINDOW, places**2)
    )
    a, b = pairs.T
    peaks, deviations = np.minimum(at_centre[a, b], at_centre[b, a]), np.sqrt(spreads / sizes[:, None])
    floors = (halfway[a, b] + halfway[b, a] + 0.5) / (peaks + 0.5)
    gaps = 2 / (deviations[a, b] + deviations[b, a]).clip(0.02)
    return Valleys(pairs, floors, gaps, centres[b] - centres[a], peaks)
