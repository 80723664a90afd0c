"""One k-means fit per k, which every criterion scores."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from covey.data.matrix import affordable_rows
from covey.methods.centres.lloyd import Partition
from covey.methods.centres.starts import PATH_ROWS, kmeans_path
from covey.methods.neighbours.components import narrowed
from covey.metrics import inertia
from covey.metrics.many import DistanceScores, distance_scores
from covey.progress import report


@dataclass(eq=False)
class Sweep:
    X: np.ndarray  # at most 10,000 rows
    path: list[Partition]  # from k = 1 to one past the last of `ks`, where the rows allow
    ks: np.ndarray  # from 2
    seed: int

    @property
    def fits(self) -> list[Partition]:
        return self.path[1 : len(self.ks) + 1]

    @cached_property
    def within(self) -> np.ndarray:
        """Inertia, indexed by k. NaN where there is no fit."""
        return np.array([np.nan, *(inertia(self.X, fit.labels) for fit in self.path), np.nan])

    @cached_property
    def leading(self) -> np.ndarray:
        """X's leading components, for the criteria that fit again."""
        return narrowed(self.X)

    @cached_property
    def distances(self) -> DistanceScores:
        return distance_scores(self.X, [fit.labels for fit in self.fits])


def sweep(X: np.ndarray, most: int = 12, seed: int = 0) -> Sweep:
    """The fits are those of `KMeans(k, init="stepwise", random_state=seed)`."""
    random = np.random.default_rng(seed)
    path: list[Partition] = []
    sample = X[affordable_rows(X, PATH_ROWS, random)]
    for fit in islice(kmeans_path(sample, random), most + 1):
        report("Trying each number of clusters", len(path) / most)
        path.append(fit)
    return Sweep(sample, path, np.arange(2, min(most, len(path), len(sample) - 1) + 1), seed)
