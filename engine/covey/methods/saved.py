"""The labels of a saved project, standing in for the method that made them."""

import numpy as np

from covey.methods.base import ExemplarClusterer


class SavedModel(ExemplarClusterer):
    title = "Saved labels"

    def __init__(
        self, points: np.ndarray, numbers: np.ndarray, reach: float, weights: np.ndarray, labels: np.ndarray
    ) -> None:
        used = np.unique(labels[labels >= 0])
        self.exemplars_, self.reach_, self.column_weights_ = points / weights, reach, weights
        self.exemplar_labels_, self.labels_ = (
            np.where(np.isin(each, used), np.searchsorted(used, each), -1).astype(np.int32)
            for each in (numbers, labels)
        )
        self.n_clusters_, self.notes_ = len(used), []

    def _survey(self, X: np.ndarray) -> None:
        raise TypeError("Saved labels cannot be fitted")

    _conclude = _survey
