"""Make links hold one at a time, each by the least change to the clusters of its own rows."""

import numpy as np

from covey.constraints.links import CAUGHT_BY_ACCIDENT, Links
from covey.methods.auto.pool import MOST_K
from covey.methods.auto.steering.affinity import Affinity
from covey.methods.auto.steering.classifier import class_scores
from covey.progress import checkpoint

_MOST_CHANGES = 200  # further links still hold, but move only their own rows
_JUDGES = 80  # the points that speak for a cluster
_STAY = 0.35  # the lead that a point needs to leave the main part of its cluster
_BORDERLINE = 0.2  # how much more a row must lean to another cluster than its own cluster does, to move without it
_NEIGHBOURS_SAY = 1.5  # beside that of the candidates, which may all draw one border


class Editor:
    """It holds the cluster of each point, of each linked row, and of each cluster of the start as a whole."""

    def __init__(
        self, affinity: Affinity, links: Links, labels: np.ndarray, points: np.ndarray, origins: np.ndarray, k: int
    ) -> None:
        """`labels` are by point. `points` and `origins`, the clusters that they start in, are by linked row."""
        self._affinity, self._links, self._points = affinity, links, points
        self.of_points, self.of_linked, self.of_start = labels.copy(), origins.copy(), np.arange(k)
        self._next = k
        self._is_telling = self._without_accidents()

    def follow(self) -> None:
        """Names first, and joins last. So a new must-link changes only what it touches, and no join is undone."""
        links = self._links
        self._follow_names()
        for pairs, together in ((links.cannot_places, False), (links.must_places, True)):
            pairs = pairs[
                self._is_telling[pairs].all(axis=1) & (together | (np.diff(self._points[pairs]).ravel() != 0))
            ]
            for _ in range(_MOST_CHANGES):
                checkpoint()
                broken = np.flatnonzero((self.of_linked[pairs[:, 0]] == self.of_linked[pairs[:, 1]]) != together)
                if not len(broken) or (not together and len(np.unique(self.of_points)) > MOST_K):
                    break
                (self._bring_together if together else self._part)(*pairs[broken[0]].tolist())
                pairs = pairs[broken[0] + 1 :]

    def _without_accidents(self) -> np.ndarray:
        """By linked row. The few rows of another cluster that a lasso caught do not speak for that cluster."""
        links, origins = self._links, self.of_linked
        hubs, rows = links.must_places[~np.isin(links.must, list(links.named)).all(axis=1)].T
        lasso_sizes = np.bincount(hubs, minlength=len(origins))[hubs]
        _, cells, counts = np.unique(hubs * self._next + origins[rows], return_inverse=True, return_counts=True)
        cluster_sizes = np.bincount(self.of_points + 1, minlength=self._next + 1)[origins[rows] + 1]
        is_few = counts[cells] < CAUGHT_BY_ACCIDENT * np.minimum(lasso_sizes, cluster_sizes)
        mentions = np.bincount(np.append(links.must_places, links.cannot_places), minlength=len(origins))
        return ~np.isin(np.arange(len(origins)), rows[is_few & (mentions[rows] == 1)])

    def _follow_names(self) -> None:
        """A cluster's points choose among the names of its own named rows. One with none stays as it is."""
        named = np.flatnonzero(np.isin(self._links.rows, list(self._links.named)) & self._is_telling)
        if not len(named):
            return
        _, names = np.unique(self._links.groups[named], return_inverse=True)
        # A name in two clusters is learned as two classes, so that joining groups moves no other border.
        pairs, classes, counts = np.unique(
            np.column_stack([self.of_linked[named], names]), axis=0, return_inverse=True, return_counts=True
        )
        origins, targets = pairs[:, 0], self._next + pairs[:, 1]
        points = np.flatnonzero(np.isin(self.of_points, origins))
        scores = np.zeros((len(points), len(pairs)))
        if len(pairs) > len(np.unique(origins)) and len(points):
            scores = class_scores(self._affinity, self._points[named], classes, points)
        is_open = self.of_points[points, None] == origins
        self.of_points[points] = targets[np.where(is_open, scores, -np.inf).argmax(axis=1)]
        commonest_last = np.argsort(counts, kind="stable")
        self.of_start[origins[commonest_last]] = targets[commonest_last]
        is_followed = np.isin(self.of_linked, origins) & np.isin(self._points, points)
        self.of_linked = np.where(is_followed, self.of_points[self._points], self.of_start[self.of_linked])
        self.of_linked[named] = self._next + names
        self._next += int(names.max()) + 1

    def _part(self, first: int, second: int) -> None:
        """Split their cluster in two. The less typical row leaves, with the points that are more like it."""
        cluster, groups = self.of_linked[first], self._links.groups
        members = self._members(cluster)
        leaving, staying = sorted((first, second), key=lambda row: self._closeness(row, members))
        is_inside = self.of_linked == cluster
        lead = 0 if self._affinity.pool.is_flat else _STAY  # in a picture, the user sees the middle and expects it
        piece = self._piece(cluster, groups == groups[leaving], self._points[groups == groups[staying]], lead)
        # Other linked rows go with their points, and a group of them as most of it does.
        votes = np.bincount(groups, np.where(np.isin(self._points, piece), 1, -1) * is_inside)
        votes[groups[[leaving, staying]]] = 1, -1
        rows = np.flatnonzero(is_inside & (votes[groups] > 0))
        self._move(piece, rows, None)

    def _bring_together(self, first: int, second: int) -> None:
        """Join their clusters or, if one row is borderline or another link forbids that, move a piece."""
        ends, groups = [first, second], self._links.groups
        clusters = self.of_linked[ends].tolist()
        leanings = [self._leaning(ends[side], clusters[side], clusters[1 - side]) for side in (0, 1)]
        # Two rows that face each other across a border say that the border is wrong.
        is_whole = max(leanings) < _BORDERLINE or min(leanings) >= _BORDERLINE
        if is_whole and self._may_join(np.flatnonzero(self.of_linked == clusters[0]), clusters[1]):
            for labels in (self.of_points, self.of_linked, self.of_start):
                labels[labels == clusters[0]] = clusters[1]
            return
        is_linked = groups == groups[first]
        rows = [np.flatnonzero(is_linked & (self.of_linked == cluster)) for cluster in clusters]
        for side in np.argsort(leanings)[::-1].tolist():
            if self._may_join(rows[side], clusters[1 - side]):
                self._move(self._piece_around(is_linked, clusters[side]), rows[side], clusters[1 - side])
                return
        pieces = [self._piece_around(is_linked, cluster) for cluster in clusters]
        self._move(np.concatenate(pieces), np.concatenate(rows), None)

    def _piece_around(self, is_leaving: np.ndarray, cluster: int) -> np.ndarray:
        """The cluster's most central point stays, and so do its other linked rows."""
        judges = self._members(cluster)[:_JUDGES]
        if not len(judges):
            return judges
        centre = judges[self._affinity.between(judges, judges).sum(axis=1).argmax()]
        others = self._points[(self.of_linked == cluster) & ~is_leaving]
        return self._piece(cluster, is_leaving, np.append(others, centre), _STAY)

    def _piece(self, cluster: int, is_leaving: np.ndarray, staying: np.ndarray, lead: float) -> np.ndarray:
        """The cluster's points that go with some linked rows, and not with the `staying` points."""
        members, leaving = self._members(cluster), self._points[is_leaving]
        sides = np.repeat([0, 1], [len(staying), len(leaving)])
        scores = class_scores(self._affinity, np.append(staying, leaving), sides, members)
        return members[scores[:, 1] > scores[:, 0] + lead]

    def _move(self, points: np.ndarray, rows: np.ndarray, cluster: int | None) -> None:
        """To a new cluster, if none is given."""
        if cluster is None:
            cluster, self._next = self._next, self._next + 1
        self.of_points[points] = self.of_linked[rows] = cluster

    def _may_join(self, rows: np.ndarray, cluster: int) -> bool:
        """Whether no cannot-link parts these linked rows from any that are in the cluster."""
        groups, apart = self._links.groups, self._links.apart
        is_own, is_there = np.isin(apart, groups[rows]), np.isin(apart, groups[self.of_linked == cluster])
        return not (is_own & is_there[:, ::-1]).any()

    def _leaning(self, row: int, own: int, other: int) -> float:
        """How much more the linked row leans to the other cluster than the rest of its own does."""
        members, others = self._members(own)[:_JUDGES], self._members(other)[:_JUDGES]
        if not len(members) or not len(others):
            return 0.0
        points = np.append(self._points[row], members)
        affinities = self._affinity.between(points, np.append(members, others))
        inside, outside = affinities[:, : len(members)].mean(axis=1), affinities[:, len(members) :].mean(axis=1)
        across = (self.of_points[self._affinity.pool.graph.near[points, : len(members) // 2 + 2]] == other).mean(axis=1)
        leanings = outside / (inside + outside) + _NEIGHBOURS_SAY * across
        return float(leanings[0] - leanings[1:].mean())

    def _closeness(self, row: int, points: np.ndarray) -> float:
        return float(self._affinity.between(self._points[[row]], points[:_JUDGES]).sum())

    def _members(self, cluster: int) -> np.ndarray:
        """The pool's order is random, so the first of them are a fair sample."""
        return np.flatnonzero(self.of_points == cluster)
