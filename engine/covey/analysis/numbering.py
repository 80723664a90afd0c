"""Clusters keep their number, and so their colour and name, from one run to the next."""

from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from covey.metrics.agreement import cross_table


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
