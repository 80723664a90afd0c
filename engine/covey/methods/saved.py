"""The labels of a saved project, standing in for the method that made them."""

from typing import Self

import numpy as np

from covey.data.matrix import sample_rows
from covey.methods.base import Clusterer, Prototypes

_RULE_ROWS = 5000


class SavedModel(Clusterer):
    title = "Saved labels"
    is_saved = True

    def __init__(self, prototypes: Prototypes, labels: np.ndarray) -> None:
        used = np.unique(labels[labels >= 0])
        own, self.labels_ = (
            np.where(np.isin(each, used), np.searchsorted(used, each), -1).astype(np.int32)
            for each in (prototypes.labels, labels)
        )
        self._prototypes, self.n_clusters_, self.notes_ = prototypes._replace(labels=own), len(used), []

    @classmethod
    def of_rows(cls, X: np.ndarray, labels: np.ndarray) -> Self:
        rows = sample_rows(len(X), _RULE_ROWS)
        return cls(Prototypes(X[rows], labels[rows], np.ones(X.shape[1])), labels)

    def prototypes(self) -> Prototypes:
        return self._prototypes

    def _survey(self, X: np.ndarray) -> None:
        raise TypeError("Saved labels cannot be fitted")

    _conclude = _survey
