"""A wide table's leading principal components: noise in hundreds of columns hides who is whose neighbour."""

import numpy as np
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_svd

LEADING_COMPONENTS = 40
_MOST_FOR_A_COVARIANCE = 600  # columns; past them, a randomised search is quicker


def narrowed(X: np.ndarray, count: int = LEADING_COMPONENTS) -> np.ndarray:
    """X itself, unless it has more than `count` columns and rows."""
    if min(X.shape) <= count:
        return X
    centred, width = X - X.mean(axis=0), X.shape[1]
    if width > _MOST_FOR_A_COVARIANCE:
        return centred @ randomized_svd(centred, count, n_iter=2, random_state=0)[2].T
    return centred @ eigh(centred.T @ centred, subset_by_index=(width - count, width - 1))[1][:, ::-1]
