"""One set of links, followed from one start. It translates between the table's rows and the pool's points."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from covey.constraints.links import Links
from covey.data.matrix import sample_rows
from covey.methods.auto.steering.affinity import Affinity
from covey.methods.auto.steering.classifier import column_weights, thinned
from covey.methods.auto.steering.doubts import second_looks, votes_on
from covey.methods.auto.steering.editor import Editor
from covey.methods.auto.steering.questions import Questioner, Seeds
from covey.methods.base import Prototypes
from covey.methods.neighbours.graph import Subsample
from covey.methods.neighbours.search import nearest_of
from covey.metrics.labelling import by_size

_MOST_SEEDS = 400


class Labelling(NamedTuple):
    of_rows: np.ndarray
    of_sample: np.ndarray
    prototypes: Prototypes


@dataclass(frozen=True, eq=False)
class Unsteered:
    labelling: Labelling
    sample: Subsample
    owners: np.ndarray  # by point of the pool: its point of the sample
    places: np.ndarray  # and the other way round
    affinity: Affinity

    @cached_property
    def of_points(self) -> np.ndarray:
        return self.labelling.of_sample[self.owners]

    @cached_property
    def point_of_row(self) -> np.ndarray:
        return self.places[self.sample.of_row]

    @cached_property
    def row_of_point(self) -> np.ndarray:
        rows = np.empty(len(self.sample.points), int)
        rows[self.sample.of_row[self.sample.rows]] = self.sample.rows
        return rows[self.owners]


class Course:
    def __init__(self, unsteered: Unsteered, links: Links) -> None:
        self._unsteered, self._links, self._affinity = unsteered, links, unsteered.affinity
        self.start, points = unsteered.of_points, unsteered.point_of_row
        self._votes = votes_on(links, points[links.rows], self._origins(links.rows), self._affinity)
        self.doubted = np.vstack([links.must, links.cannot])[self._votes.is_doubted]
        trusted = links
        if len(self.doubted):
            is_must, is_cannot = np.split(~self._votes.is_doubted, [len(links.must)])
            trusted = Links(len(points), links.must[is_must], links.cannot[is_cannot], links.named)
        self._trusted, k = trusted, unsteered.labelling.prototypes.labels.max() + 1
        self._editor = Editor(self._affinity, trusted, self.start, points[trusted.rows], self._origins(trusted.rows), k)
        self._editor.follow()

    def _origins(self, rows: np.ndarray) -> np.ndarray:
        """The clusters that they start in. A linked row is never noise."""
        origins, X = self._unsteered.labelling.of_rows[rows], self._affinity.pool.X
        clustered, strays = np.flatnonzero(self.start >= 0), self._unsteered.point_of_row[rows[origins < 0]]
        if len(strays):
            origins[origins < 0] = self.start[clustered[nearest_of(X[clustered], X[strays])]] if len(clustered) else 0
        return origins

    def labelling(self) -> Labelling:
        """Clusters are numbered largest first. A link that was doubted may still be broken."""
        unsteered, editor = self._unsteered, self._editor
        before, sample = unsteered.labelling, unsteered.sample
        wholes = np.append(editor.of_start, -1)
        wholes[self.start] = editor.of_points  # right for every cluster that is not split
        split = np.unique(self.start[editor.of_points != wholes[self.start]])
        of_rows = wholes[before.of_rows]
        for cluster in split.tolist():
            rows = np.flatnonzero(before.of_rows == cluster)
            of_rows[rows] = editor.of_points[self._nearest_inside(cluster)[unsteered.point_of_row[rows]]]
        of_rows[self._trusted.rows] = editor.of_linked
        of_sample = editor.of_points[unsteered.places]
        of_sample[sample.of_row[sample.rows]] = of_rows[sample.rows]
        prototypes = before.prototypes._replace(labels=wholes[before.prototypes.labels])
        if len(split):  # centres cannot draw the new borders, but the points of far groups must stay
            is_far = before.prototypes.labels > before.of_sample.max()
            points = np.vstack([sample.points, prototypes.points[is_far]])
            prototypes = prototypes._replace(points=points, labels=np.append(of_sample, prototypes.labels[is_far]))
        numbered = by_size(of_rows)
        numbers = np.full(max(wholes.max(), of_rows.max()) + 2, -1, np.int32)
        numbers[of_rows] = numbered
        return Labelling(numbered, numbers[of_sample], prototypes._replace(labels=numbers[prototypes.labels]))

    def _nearest_inside(self, cluster: int) -> np.ndarray:
        """By point. A row outside the sample may be nearest to a point across the border of its cluster."""
        near = self._affinity.pool.graph.near
        is_inside = self.start[near] == cluster
        found = np.where(
            is_inside.any(axis=1),
            near[np.arange(len(near)), is_inside.argmax(axis=1)],
            np.argmax(self.start == cluster),
        )
        return np.where(self.start == cluster, np.arange(len(near)), found)

    def linked_points(self) -> tuple[np.ndarray, np.ndarray]:
        """The must-links and the cannot-links."""
        return self._unsteered.point_of_row[self._links.must], self._unsteered.point_of_row[self._links.cannot]

    def column_weights(self) -> np.ndarray:
        seeds, _ = self._known
        return column_weights(self._affinity.pool.views.columns, *thinned(seeds.points, seeds.targets))

    def pairs_to_ask(self) -> Iterator[tuple[int, int]]:
        links, asked = self._links, set(map(tuple, self._links.apart.tolist()))
        groups = dict(zip(links.rows.tolist(), links.groups.tolist(), strict=True))
        # In many columns classes overlap, so surprises are usual and not worth a question each.
        checks = second_looks(self._votes, self._affinity) if self._affinity.pool.is_flat else []
        rows, used = self._rows_of_points(), set[int]()
        for pair in chain(checks, self._questioner().pairs()):
            first, second = sorted(rows[list(pair)].tolist())
            low, high = sorted((groups.get(first, -1 - first), groups.get(second, -1 - second)))
            if low != high and (low, high) not in asked:
                asked.add((low, high))
                first, second = sorted(int(rows[self._fresh(point, used)]) for point in pair)
                yield first, second

    def _fresh(self, point: int, used: set[int]) -> int:
        """A row that the user is not sure of should not come back in the next question, so a neighbour stands in."""
        labels, near = self._known[1], self._affinity.pool.graph.near[point].tolist()
        fresh = next((each for each in near if each not in used and labels[each] == labels[point]), point)
        used.add(fresh)
        return fresh

    def rows_to_ask(self) -> Iterator[int]:
        asked, rows = set(self._links.named), self._rows_of_points()
        for point in self._questioner().points(self._unsteered.point_of_row[list(asked)]):
            if rows[point] not in asked:
                asked.add(int(rows[point]))
                yield int(rows[point])

    def _rows_of_points(self) -> np.ndarray:
        """A linked row stands for its point, so that answers add to what is known of it."""
        rows = self._unsteered.row_of_point.copy()
        rows[self._unsteered.point_of_row[self._trusted.rows]] = self._trusted.rows
        return rows

    def _questioner(self) -> Questioner:
        return Questioner(self._affinity, *self._known)

    @cached_property
    def _known(self) -> tuple[Seeds, np.ndarray]:
        """The seeds, and the labels of all points as the seeds number them."""
        links, editor = self._trusted, self._editor
        points, labels = self._unsteered.point_of_row[links.rows], editor.of_points.copy()
        labels[points] = editor.of_linked
        order = np.argsort(self._affinity.typicality(labels), kind="stable")[::-1]
        clusters, firsts = np.unique(labels[order], return_index=True)
        typical = order[firsts[clusters >= 0]]
        _, leaders = np.unique(links.groups, return_index=True)
        kept = np.union1d(leaders, sample_rows(len(points), _MOST_SEEDS))
        present, targets = np.unique(np.append(editor.of_linked[kept], labels[typical]), return_inverse=True)
        groups = np.append(links.groups[kept], links.n_groups + np.arange(len(typical)))
        seeds = Seeds(np.append(points[kept], typical), targets, groups, np.searchsorted(kept, leaders[links.apart]))
        return seeds, np.where(labels < 0, -1, np.searchsorted(present, labels))
