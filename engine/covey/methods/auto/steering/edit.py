"""The least change to a clustering that honours the seeds."""

from typing import NamedTuple

import numpy as np

from covey.kernels.disjoint_set import components
from covey.methods.auto.steering.affinity import Affinity
from covey.methods.auto.steering.classifier import class_scores
from covey.methods.auto.steering.seeds import Seeds, Start

_STAY = 0.2  # the lead that a row needs to leave the main part of its cluster


class Edit(NamedTuple):
    targets: np.ndarray  # by cluster of the start: where its rows go, unless it is split
    splits: dict[int, np.ndarray]  # by cluster that is split: where a row of it goes, by the point that stands for it

    def apply(self, labels: np.ndarray, points: np.ndarray) -> np.ndarray:
        """New labels for rows with these labels of the start, and these points. Noise stays noise."""
        edited = np.append(self.targets, -1).astype(np.int32)[labels]
        for cluster, targets in self.splits.items():
            rows = np.flatnonzero(labels == cluster)
            edited[rows] = targets[points[rows]]
        return edited


def edit_for(start: Start, seeds: Seeds, affinity: Affinity) -> Edit:
    """A cluster's rows go only where its own seeds go, so a cluster with no linked row stays as it is."""
    k, count = len(start.sizes), seeds.targets.max() + 1
    is_clustered = seeds.origins < k
    routes = np.unique(np.column_stack([seeds.origins, seeds.targets])[is_clustered], axis=0)
    targets = count + np.arange(k)
    targets[seeds.origins[is_clustered]] = seeds.targets[is_clustered]  # the last is kept, and that is the anchor
    # Clusters that trade no rows are learned apart, so that a link in one place moves no border in another.
    regions = components(k + count, routes + np.array([0, k]))
    split = np.flatnonzero(np.bincount(routes[:, 0]) > 1)
    splits = {}
    for region in np.unique(regions[split]):
        is_inside = regions[k + seeds.targets] == region
        present, classes = np.unique(seeds.targets[is_inside], return_inverse=True)
        points = _region_points(start, np.append(regions[:k] == region, False), affinity)
        scores = np.zeros((len(start.labels), len(present)))
        scores[points] = class_scores(affinity, seeds.points[is_inside], classes, points)
        for cluster in split[regions[split] == region].tolist():
            is_open = np.isin(present, routes[routes[:, 0] == cluster, 1])
            bonus = np.where(is_open, _STAY * (present == targets[cluster]), -np.inf)
            splits[cluster] = present[(scores + bonus).argmax(axis=1)]
    return Edit(targets, splits)


def _region_points(start: Start, is_inside: np.ndarray, affinity: Affinity) -> np.ndarray:
    """With their next neighbours, since a row outside the sample may be nearest to a point across the border."""
    points = np.flatnonzero(is_inside[start.labels])
    if start.sizes.sum() <= len(start.labels):
        return points
    return np.unique(affinity.pool.graph.near[points, :4])
