"""The pool's partitions with their scores."""

from typing import NamedTuple

import numpy as np

AGREEMENT_ROWS = 1000


class Candidates(NamedTuple):
    labels: np.ndarray
    families: np.ndarray
    scores: np.ndarray  # log odds
    agreement: np.ndarray

    @property
    def ks(self) -> np.ndarray:
        return self.labels.max(axis=1) + 1

    def with_k_between(self, low: int, high: int) -> Candidates:
        return self._replace(scores=np.where((self.ks >= low) & (self.ks <= high), self.scores, -np.inf))
