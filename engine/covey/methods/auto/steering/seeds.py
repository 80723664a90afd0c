"""From links to seeds: rows whose cluster is known, from which the others' is learned."""

from typing import NamedTuple

import numpy as np

from covey.constraints.links import Links
from covey.kernels.disjoint_set import components
from covey.methods.auto.steering.affinity import Affinity

_MOST_SEEDS = 500  # further links still hold, but move only their own rows
_LASSO = 10  # rows
_CAUGHT_BY_ACCIDENT = 0.1  # of a lasso's rows, and of their own cluster
_BORDERLINE = 0.4  # the affinity with its cluster's anchor below which a row does not speak for that cluster
_ADOPTED = 0.35  # the affinity from which a piece that was parted from its cluster joins another


class Start(NamedTuple):
    """The clustering before any link."""

    labels: np.ndarray  # by point, with -1 for noise
    anchors: np.ndarray  # by cluster: its most typical point, or -1 if the sample missed the cluster
    sizes: np.ndarray  # in rows of the table


class Seeds(NamedTuple):
    """The linked rows, and then the anchor of each cluster."""

    points: np.ndarray
    origins: np.ndarray  # the cluster that each starts in; a row of noise has one to itself
    targets: np.ndarray  # the cluster that each ends in
    groups: np.ndarray  # of the must-links; each anchor is alone in one
    apart: np.ndarray  # pairs of seeds
    linked: np.ndarray  # the places of the first seeds among the links' rows


def start_from(labels: np.ndarray, sizes: np.ndarray, affinity: Affinity) -> Start:
    order = np.argsort(affinity.typicality(labels), kind="stable")
    order = order[labels[order] >= 0]
    anchors = np.full(len(sizes), -1)
    anchors[labels[order]] = order  # the last is kept
    return Start(labels, anchors, sizes)


def seeds_of(start: Start, links: Links, points: np.ndarray, origins: np.ndarray, affinity: Affinity) -> Seeds:
    """`points` and `origins` are by linked row. Seeds of one cluster stay together unless a link parts them."""
    linked = _telling_rows(links, origins, start.sizes)
    count, sampled = len(linked), np.flatnonzero(start.anchors >= 0)
    points = np.append(points[linked], start.anchors[sampled])
    origins = np.where(origins[linked] < 0, len(start.sizes) + np.arange(count), origins[linked])
    origins = np.append(origins, sampled)
    groups = np.append(links.groups[linked], links.n_groups + np.arange(len(sampled)))
    first_of_group = np.full(links.n_groups + len(sampled), -1)
    first_of_group[groups[::-1]] = np.arange(len(groups))[::-1]
    apart = first_of_group[links.apart]
    apart = apart[(apart >= 0).all(axis=1) & (points[apart[:, 0]] != points[apart[:, 1]])]
    anchor_of = np.full(len(start.sizes) + count, -1)
    anchor_of[origins] = np.where(origins < len(start.sizes), np.arange(len(origins)), -1)  # anchors come last
    targets = _joined(affinity.between(points, points), origins, anchor_of, first_of_group[groups], apart)
    return Seeds(points, origins, targets, groups, apart, linked)


def _telling_rows(links: Links, origins: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Without the few rows of another cluster that a lasso caught, and thinned evenly where there are very many."""
    _, cells, counts = np.unique(links.groups * (len(sizes) + 1) + origins + 1, return_inverse=True, return_counts=True)
    group_sizes = np.bincount(links.groups)[links.groups]
    smaller = np.minimum(group_sizes, np.append(sizes, 0)[origins])
    is_accident = (group_sizes >= _LASSO) & (counts[cells] < _CAUGHT_BY_ACCIDENT * smaller)
    is_accident &= ~np.isin(origins, origins[~is_accident])  # beside other seeds, it only helps to draw a border
    order = np.random.default_rng(0).permutation(len(cells))
    order = order[np.argsort(cells[order], kind="stable")]
    turns = np.empty(len(cells), int)
    turns[order] = np.arange(len(cells)) - (counts.cumsum() - counts)[cells[order]]
    telling = np.flatnonzero(~is_accident)
    return np.sort(telling[np.argsort(turns[telling], kind="stable")[:_MOST_SEEDS]])


def _joined(
    affinities: np.ndarray, origins: np.ndarray, anchor_of: np.ndarray, leaders: np.ndarray, apart: np.ndarray
) -> np.ndarray:
    """Each seed's final cluster. The closest seeds join first. `leaders` gives each one's must-linked seed."""
    everyone = np.arange(len(origins))
    pairs = np.column_stack(np.triu_indices(len(origins), 1))
    pairs = pairs[np.argsort(-affinities[pairs[:, 0], pairs[:, 1]], kind="stable")]
    first, second = pairs.T
    closeness, are_siblings = affinities[first, second], origins[first] == origins[second]
    is_borderline = affinities[everyone, anchor_of[origins]] < _BORDERLINE
    stay = are_siblings & ((closeness >= _BORDERLINE) | (is_borderline[first] == is_borderline[second]))
    targets = components(len(origins), np.vstack([np.column_stack([everyone, leaders]), pairs[stay]]), apart)

    # A piece with no anchor returns to its own cluster if it may, or else joins one that it is close to.
    anchored = np.unique(targets[anchor_of[anchor_of >= 0]])
    is_adrift = ~np.isin(targets, anchored)
    join = (is_adrift[first] | is_adrift[second]) & (are_siblings | (closeness > _ADOPTED))
    rivals = anchored[np.column_stack(np.triu_indices(len(anchored), 1))]
    joins = np.vstack([np.column_stack([everyone, targets]), pairs[join]])
    return np.unique(components(len(origins), joins, np.vstack([apart, rivals])), return_inverse=True)[1]
