"""How likely two rows are to share a cluster, by the vote of the pool's candidates."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from covey.methods.auto.candidates import Candidates
from covey.methods.auto.pool import Pool

_TEMPERING = 0.3  # times the log odds: a user who steers may well want a candidate that the scorer did not
_PANEL = 600
_INTERIOR_BONUS, _DENSITY_BONUS = 0.2, 0.1  # among equally typical rows, one in the thick of its cluster wins


class Affinity:
    """The co-association matrix of the pool's rows, which are called points here. It is never held whole."""

    def __init__(self, pool: Pool, candidates: Candidates) -> None:
        self.pool, self.candidates = pool, candidates

    def between(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self._members[points] @ (self._members[others].toarray() * self._votes).T

    @cached_property
    def panel(self) -> np.ndarray:
        """The points that questions are chosen from. The pool's order is random."""
        return np.arange(min(_PANEL, len(self.pool.X)))

    @cached_property
    def within_panel(self) -> np.ndarray:
        return self.between(self.panel, self.panel)

    def typicality(self, labels: np.ndarray) -> np.ndarray:
        """By point: how well the clusters that the candidates put it in match its own, by Jaccard similarity."""
        count = len(labels)
        own = csr_array((np.ones(count, np.float32), labels + 1, np.arange(count + 1)))
        shared = (self._members.T @ own).toarray()
        similarity = shared / (shared.sum(axis=1, keepdims=True) + np.bincount(labels + 1) - shared).clip(1)
        typicality = (self._members @ (similarity * self._votes[:, None]))[np.arange(count), labels + 1]
        interior = (labels[self.pool.graph.near] == labels[:, None]).mean(axis=1)
        return typicality + _INTERIOR_BONUS * interior + _DENSITY_BONUS * np.tanh(self.pool.modes[2].density / 3)

    @cached_property
    def _members(self) -> csr_array:
        """Points by the clusters of all candidates."""
        labels, ks = self.candidates.labels, self.candidates.ks
        columns = (labels.T + (ks.cumsum() - ks)).ravel().astype(np.int32)
        starts = np.arange(0, labels.size + 1, len(labels), dtype=np.int32)
        return csr_array((np.ones(labels.size, np.float32), columns, starts), shape=(labels.shape[1], ks.sum()))

    @cached_property
    def _votes(self) -> np.ndarray:
        """By cluster of a candidate."""
        return np.repeat(softmax(_TEMPERING * self.candidates.scores), self.candidates.ks).astype(np.float32)
