"""One set of links, followed from one start. It translates between the table's rows and the pool's points."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from covey.constraints.links import Links
from covey.methods.auto.steering.affinity import Affinity
from covey.methods.auto.steering.classifier import column_weights
from covey.methods.auto.steering.doubts import second_looks, votes_on
from covey.methods.auto.steering.edit import edit_for
from covey.methods.auto.steering.questions import Questioner
from covey.methods.auto.steering.seeds import Start, seeds_of, start_from
from covey.methods.base import Rule
from covey.methods.graph import Sample
from covey.metrics.labelling import by_size


class Labelling(NamedTuple):
    of_rows: np.ndarray
    of_sample: np.ndarray
    rule: Rule


@dataclass(frozen=True, eq=False)
class Unsteered:
    labelling: Labelling
    sample: Sample
    owners: np.ndarray  # by point of the pool: its point of the sample
    places: np.ndarray  # and the other way round
    affinity: Affinity

    @cached_property
    def start(self) -> Start:
        sizes = np.bincount(self.labelling.of_rows + 1, minlength=self.labelling.rule.labels.max() + 2)[1:]
        return start_from(self.labelling.of_sample[self.owners], sizes, self.affinity)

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
        self.start = unsteered.start
        points, origins = unsteered.point_of_row, unsteered.labelling.of_rows
        self._votes = votes_on(links, points[links.rows], origins[links.rows], self._affinity)
        self.doubted = np.vstack([links.must, links.cannot])[self._votes.is_doubted]
        trusted = links
        if len(self.doubted):
            is_must, is_cannot = np.split(~self._votes.is_doubted, [len(links.must)])
            trusted = Links(len(points), links.must[is_must], links.cannot[is_cannot], links.named)
        self._seeds = seeds_of(self.start, trusted, points[trusted.rows], origins[trusted.rows], self._affinity)
        self._seed_rows = trusted.rows[self._seeds.linked]
        self._edit = edit_for(self.start, self._seeds, self._affinity)

    def labelling(self) -> Labelling:
        """Clusters are numbered largest first. A link whose rows are no seeds may still be broken."""
        unsteered, edit = self._unsteered, self._edit
        before, sample = unsteered.labelling, unsteered.sample
        of_rows = edit.apply(before.of_rows, unsteered.point_of_row)
        of_rows[self._seed_rows] = self._seeds.targets[: len(self._seed_rows)]
        of_sample = edit.apply(before.of_sample, unsteered.places)
        of_sample[sample.of_row[sample.rows]] = of_rows[sample.rows]
        rule = before.rule._replace(labels=np.append(edit.targets, -1)[before.rule.labels])
        if edit.splits:  # centres cannot draw the new borders, but the points of far groups must stay
            is_far = before.rule.labels > before.of_sample.max()
            points = np.vstack([sample.points, rule.points[is_far]])
            rule = rule._replace(points=points, labels=np.append(of_sample, rule.labels[is_far]))
        numbered = by_size(of_rows)
        numbers = np.full(max(edit.targets.max(), of_rows.max()) + 2, -1, np.int32)
        numbers[of_rows] = numbered
        return Labelling(numbered, numbers[of_sample], rule._replace(labels=numbers[rule.labels]))

    def linked_points(self) -> tuple[np.ndarray, np.ndarray]:
        """The must-links and the cannot-links."""
        return self._unsteered.point_of_row[self._links.must], self._unsteered.point_of_row[self._links.cannot]

    def column_weights(self) -> np.ndarray:
        seeds = self._seeds
        known = np.eye(seeds.targets.max() + 1)[seeds.targets]
        return column_weights(self._affinity.pool.views.columns, seeds.points, known)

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
        labels, near = self._point_labels, self._affinity.pool.graph.near[point].tolist()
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
        rows[self._seeds.points[: len(self._seed_rows)]] = self._seed_rows
        return rows

    def _questioner(self) -> Questioner:
        return Questioner(self._affinity, self._seeds, self._point_labels)

    @cached_property
    def _point_labels(self) -> np.ndarray:
        labels = self._edit.apply(self.start.labels, np.arange(len(self.start.labels)))
        labels[self._seeds.points] = self._seeds.targets
        return labels
