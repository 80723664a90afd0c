"""Rows away from the clusters: slivers, noise, and groups too small for the sample to show."""

from typing import NamedTuple

import numpy as np

from covey.data.matrix import canonical_rows
from covey.kernels.disjoint_set import components
from covey.kernels.tree import build_tree
from covey.methods.base import Prototypes
from covey.methods.neighbours.graph import Graph, Subsample
from covey.methods.neighbours.search import nearest_of, neighbours
from covey.methods.ssmd.levels import without_small
from covey.methods.ssmd.rims import without_outliers
from covey.metrics.centres import cluster_means, residuals

_APART = 1.5  # times the radius of the nearest cluster, for a group
_NOISE = 4.0  # and for a lone row, which could be the end of a tail
_FEWEST_IN_A_CLUSTER = 3
_SLIVER = 10  # sampled rows
_SLIVER_SHARE = 0.025  # in a small table, ten rows are a cluster
_CLEAR_GAP = 3  # times the neighbouring cluster's usual k-distance
_OUTLYING = 0.015  # the share of the sample that may itself belong to small far groups
_SUSPECT_SHARES = (0.02, 0.004, 0.0008, 0.0001)  # of the rows; a tail may hide a group at one depth, but not at all
_FEWEST_SUSPECTS = 60
_MOST_SUSPECTS = 1500
_FEWEST_IN_A_GROUP = 10
_FAR_EXEMPLARS = 50
_BEYOND_THE_TAIL = 1.4  # times as far from the sample as the nearest suspect


class FarGroup(NamedTuple):
    rows: np.ndarray
    host: int  # the nearest point of the sample
    gap: float  # to it, in the columns that are no flags or counts


class FarRows(NamedTuple):
    groups: list[FarGroup]
    suspects: np.ndarray  # the rows that could be nearer to one of those than to the sample


def with_noise(labels: np.ndarray, graph: Graph) -> np.ndarray:
    """Labels of the graph's points. The end of a tail stays in its cluster, and noise is apart from everything."""
    if not labels.any():
        return labels
    kept = without_small(without_outliers(labels, graph.k_distances(6)), graph.weights, _FEWEST_IN_A_CLUSTER)
    loose, held = np.flatnonzero(kept < 0), np.flatnonzero(kept >= 0)
    if not len(loose) or not len(held):
        return kept
    hosts = held[nearest_of(graph.points[held], graph.points[loose])]
    gaps = np.linalg.norm(graph.points[loose] - graph.points[hosts], axis=1)
    is_near = gaps <= _NOISE * _radii_of(graph.points[held], kept[held])[kept[hosts]]
    kept[loose[is_near]] = kept[hosts[is_near]]
    return kept


def without_slivers(labels: np.ndarray, graph: Graph) -> np.ndarray:
    """A handful of sampled rows at the edge of a cluster is the luck of the draw. A handful far from all stays."""
    is_tiny = np.bincount(labels)[labels] < min(_SLIVER, _SLIVER_SHARE * len(labels))
    hosts, labels = np.flatnonzero(~is_tiny), labels.copy()
    for cluster in np.unique(labels[is_tiny]) if len(hosts) else ():
        own = graph.points[labels == cluster]
        near = hosts[nearest_of(graph.points[hosts], own)]
        gaps = np.linalg.norm(own - graph.points[near], axis=1)
        host = labels[near[gaps.argmin()]]
        if gaps.min() < _CLEAR_GAP * np.median(graph.k_distances(_SLIVER)[labels == host]):
            labels[labels == cluster] = host
    return labels


def _radii_of(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """By cluster: the root mean square distance to its centre."""
    sizes = np.bincount(labels).clip(1)
    return np.sqrt(np.bincount(labels, residuals(X, cluster_means(X, labels, sizes), labels)) / sizes)


def far_rows(X: np.ndarray, sample: Subsample, loneliness: np.ndarray, is_coarse: np.ndarray) -> FarRows:
    """Among the rows furthest from the sample, those that lie together. `loneliness` is by point of the sample."""
    is_outlying = loneliness > np.quantile(loneliness, 1 - _OUTLYING)
    inner, hosts = np.flatnonzero(~is_outlying), sample.of_row.astype(np.int32)
    moved = np.flatnonzero(is_outlying[hosts])
    if len(X) < _FEWEST_SUSPECTS * 2 or not len(moved):
        return FarRows([], moved)
    hosts[moved] = inner[nearest_of(sample.points[inner], X[moved])]
    gaps = np.sqrt(residuals(X, sample.points, hosts))
    counts = sorted({max(_FEWEST_SUSPECTS, int(share * len(X))) for share in _SUSPECT_SHARES}, reverse=True)
    furthest = np.argpartition(-gaps, counts[0])[: counts[0]]
    furthest = furthest[np.argsort(-gaps[furthest], kind="stable")]
    groups, is_taken = [], np.zeros(len(X), bool)
    for count in counts:
        least_gap = _BEYOND_THE_TAIL * gaps[furthest[count - 1]]
        suspects = furthest[:count][gaps[furthest[:count]] > 0]
        for rows in _gatherings(X, suspects[canonical_rows(X[suspects], _MOST_SUSPECTS)], gaps):
            if np.quantile(gaps[rows], 0.1) > least_gap and not is_taken[rows].any():
                offsets = (X[rows] - sample.points[hosts[rows]])[:, ~is_coarse]
                gap = float(np.quantile(np.linalg.norm(offsets, axis=1), 0.1))
                groups.append(FarGroup(rows, int(hosts[rows[gaps[rows].argmin()]]), gap))
                is_taken[rows] = True
    return FarRows(groups, np.union1d(furthest, moved))


def with_far_groups(prototypes: Prototypes, exemplars: Prototypes, X: np.ndarray, groups: list[FarGroup]) -> Prototypes:
    """Each becomes a cluster, unless it is one already, or lies within reach of its nearest."""
    is_held = exemplars.labels >= 0
    if not groups or not is_held.any():
        return prototypes
    radii = _radii_of(exemplars.points[is_held], exemplars.labels[is_held])
    for rows, host, gap in groups:
        points, host_label = X[rows[:_FAR_EXEMPLARS]], exemplars.labels[host]
        own_label = np.bincount(prototypes.label(points) + 1).argmax() - 1
        if own_label not in (-1, host_label) or gap <= _APART * radii[max(0, host_label)]:
            continue
        # The host marks the edge of its cluster, which centres alone would put halfway to the group.
        new = prototypes.labels.max() + 1
        is_inside = np.linalg.norm(prototypes.points - points.mean(axis=0), axis=1) < gap / 2
        labels = np.r_[np.where(is_inside, new, prototypes.labels), host_label, np.full(len(points), new)]
        prototypes = prototypes._replace(
            points=np.vstack([prototypes.points, exemplars.points[host], points]), labels=labels
        )
    return prototypes


def _gatherings(X: np.ndarray, suspects: np.ndarray, gaps: np.ndarray) -> list[np.ndarray]:
    """Sets of rows that are each other's neighbours, and nearer to each other than to the sample."""
    if len(suspects) < _FEWEST_IN_A_GROUP:
        return []
    near, distances = neighbours(build_tree(X[suspects]), _FEWEST_IN_A_GROUP)
    reaches = np.minimum(gaps[suspects], 2 * distances[:, -1])
    is_close = distances <= np.minimum(reaches[:, None], reaches[near])
    parts = components(len(suspects), np.column_stack([np.nonzero(is_close)[0], near[is_close]]))
    return [suspects[parts == part] for part in np.flatnonzero(np.bincount(parts) >= _FEWEST_IN_A_GROUP)]
