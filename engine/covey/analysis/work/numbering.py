"""Clusters keep their colour from one run to the next, and are numbered from 0 in the order of their colours."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from covey.metrics.agreement import cross_table

_MOST_COLOURS = 100_000


class Numbering(NamedTuple):
    """By cluster. A colour is a place in the palette, which repeats."""

    numbers: tuple[int, ...]
    colours: tuple[int, ...]

    def check(self) -> None:
        """For one that anyone may have written."""
        for part in self:
            if len(set(part)) != len(self.colours) or len(part) != len(self.colours):
                raise ValueError
            if not all(type(each) is int and 0 <= each < _MOST_COLOURS for each in part):
                raise ValueError


def numbering_by(colours: Sequence[int] | np.ndarray) -> Numbering:
    ranks = np.argsort(np.argsort(colours))
    return Numbering(tuple(ranks.tolist()), tuple(np.asarray(colours).tolist()))


def matched_numbers(labels: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """For each cluster, the number of the earlier one that it overlaps most, or else the lowest free number."""
    overlap = cross_table(labels, earlier)
    numbers = np.full(len(overlap), -1)
    clusters, matches = linear_sum_assignment(overlap, maximize=True)
    shared = overlap[clusters, matches] > 0
    numbers[clusters[shared]] = matches[shared]
    taken = set(numbers.tolist())
    free = (number for number in count() if number not in taken)
    return np.array([number if number >= 0 else next(free) for number in numbers], dtype=np.int32)


def renumbered(labels: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    return np.append(numbers, -1).astype(np.int32)[labels]


def cluster_name(number: int) -> str:
    return "Noise" if number < 0 else f"Cluster {number}"
