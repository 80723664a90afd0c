"""What to ask next: a pair of points, or the group of one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from covey.methods.auto.steering.affinity import Affinity
from covey.methods.auto.steering.classifier import class_scores
from covey.metrics.centres import cluster_means

_DOUBT_DECAY = 3.0  # per unit of the lead of a point's own cluster over the next
_MAY_JOIN = 0.08  # whatever the pool thinks, the user may see two neighbouring clusters as one
_JOINS_FIRST = 1.5  # a join is settled by one answer, and a split takes several
_LEAST_CLUSTER, _LEAST_PIECE = 0.01, 0.02  # of the points; no question is worth nothing
_KNOWN = 0.2  # the bonus of a seed that is linked already, since an answer about it says more
_ANY_DOUBT = 0.05
_ANY_CHANCE = 0.01
_NEIGHBOURS = 15


class Seeds(NamedTuple):
    """Rows whose cluster is known: the linked ones, and the most typical point of each cluster."""

    points: np.ndarray
    targets: np.ndarray  # their clusters, from 0
    groups: np.ndarray  # of the must-links; a typical point is alone in one
    apart: np.ndarray  # pairs of seeds


class Questioner:
    """It works on the affinity's panel of points. `labels` are by point, as the seeds' targets number them."""

    def __init__(self, affinity: Affinity, seeds: Seeds, labels: np.ndarray) -> None:
        self._affinity, self._seeds = affinity, seeds
        self._count = seeds.targets.max() + 1
        is_seeded = labels >= 0
        self._labels = np.where(is_seeded, labels, self._count)
        self._sizes = np.bincount(self._labels, minlength=self._count + 1)[:-1] / len(labels)
        is_asked = is_seeded[affinity.panel]
        self._panel = affinity.panel[is_asked]
        self._own = labels[self._panel]
        self._within = affinity.within_panel[np.ix_(is_asked, is_asked)]
        self._to_seeds = affinity.between(self._panel, seeds.points)
        self._is_member = self._own[:, None] == seeds.targets

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Points, by the pairs of rows that the answer is expected to put right. Some may follow from the links."""
        heads = self._heads()
        joins, join_worths = self._joins(heads)
        splits = np.column_stack([self._panel, self._seeds.points[heads[self._own]]])
        pairs, worths = np.vstack([joins, splits]), np.append(join_worths, self._split_worths())
        for place in np.argsort(-worths, kind="stable")[: np.count_nonzero(worths > 0)]:
            yield int(pairs[place, 0]), int(pairs[place, 1])

    def points(self, named: np.ndarray) -> Iterator[int]:
        """A typical point of each cluster with no `named` point, and then doubtful points that stand for many."""
        is_named = np.isin(np.arange(self._count), self._labels[named])
        cover = self._affinity.between(self._panel, named).max(axis=1, initial=0)
        doubt, is_left = self._doubt(), ~np.isin(self._panel, named)
        while is_left.any():
            gains = np.maximum(self._within - cover, 0)
            is_new = is_left & ~is_named[self._own] & (self._sizes[self._own] >= _LEAST_CLUSTER)
            if is_new.any():
                worths = np.where(is_new, gains.sum(axis=1), -1)
            else:
                worths = np.where(is_left, doubt * (gains @ (doubt + _ANY_DOUBT)), -1)
            best = int(worths.argmax())
            yield int(self._panel[best])
            cover, is_left[best], is_named[self._own[best]] = np.maximum(cover, self._within[best]), False, True

    def _doubt(self) -> np.ndarray:
        """By panel point: near 1 on a border, and near 0 deep inside its cluster."""
        if self._count < 2:
            return np.full(len(self._panel), 0.5)
        scores = class_scores(self._affinity, self._seeds.points, self._seeds.targets, self._panel)
        is_own = self._own[:, None] == np.arange(self._count)
        leads = scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)
        return np.exp(-_DOUBT_DECAY * leads.clip(0))

    def _interior(self) -> np.ndarray:
        """By panel point: the share of its neighbours that are in its cluster."""
        return (self._labels[self._affinity.pool.graph.near[self._panel, :_NEIGHBOURS]] == self._own[:, None]).mean(
            axis=1
        )

    def _heads(self) -> np.ndarray:
        """By cluster: the seed that speaks for it."""
        seeds = self._seeds
        centrality = (self._to_seeds * self._is_member).sum(axis=0) / self._is_member.sum(axis=0).clip(1)
        mentions = np.bincount(np.append(seeds.groups, seeds.groups[seeds.apart]))[seeds.groups] - 1
        heads = np.empty(self._count, int)
        order = np.argsort(centrality + _KNOWN * mentions.clip(0, 2), kind="stable")
        heads[seeds.targets[order]] = order  # the last is kept
        return heads

    def _joins(self, heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of the heads' points, with their worth."""
        seeds, members = self._seeds, np.eye(self._count, dtype=np.float32)[self._own]
        counts = members.sum(axis=0)
        together = (members.T @ self._within + self._to_seeds.T[heads]) @ members / np.outer(counts + 1, counts.clip(1))
        is_settled = np.eye(self._count, dtype=bool)
        is_settled[tuple(seeds.targets[seeds.apart].T)] = True
        is_settled |= is_settled.T
        sizes = np.bincount(self._labels, minlength=self._count + 1).clip(1)
        means = cluster_means(self._affinity.pool.X, self._labels.astype(np.int32), sizes)[:-1]
        gaps = squareform(pdist(means, "sqeuclidean")) + 1e-12
        nearest = np.where(is_settled, gaps.max(), gaps).min(axis=1)
        chances = np.maximum((together + together.T) / 2, _MAY_JOIN * np.minimum.outer(nearest, nearest) / gaps)
        worths = _JOINS_FIRST * chances * np.outer(self._sizes + _LEAST_CLUSTER, self._sizes + _LEAST_CLUSTER)
        pairs = np.argwhere(np.triu(~is_settled))
        return seeds.points[heads[pairs]], worths[tuple(pairs.T)]

    def _split_worths(self) -> np.ndarray:
        """By panel point: of asking whether it belongs with the head of its cluster."""
        cover = np.where(self._is_member, self._to_seeds, 0).max(axis=1)
        carried = (np.maximum(self._within - cover, 0) * (self._own[:, None] == self._own)).mean(axis=1)
        if self._affinity.pool.is_flat:  # there, a row on a border could be on either side, and tells nothing
            chances = (2 * (1 - cover) + _ANY_CHANCE) * self._interior() ** 4
        else:
            chances = (1 - cover + self._doubt()) / 2 + _ANY_CHANCE
        worths = chances * (carried + _LEAST_PIECE) * self._sizes[self._own]
        return np.where(np.isin(self._panel, self._seeds.points), 0, worths)
