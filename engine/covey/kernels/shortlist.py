"""Exact answers from rough inner products: what is within `slack` of deciding is measured again.

`rough` holds the products, their factor in a squared distance, and the squared lengths of queries and rows.
"""

import numpy as np

from covey.kernels.jit import helper, kernel


@helper
def _exact(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for column in range(len(a)):
        total += (a[column] - b[column]) ** 2
    return total


@kernel
def best_of_shortlist(
    queries: np.ndarray, X: np.ndarray, rough: tuple, slack: np.ndarray, limit: float, found: np.ndarray
) -> None:
    products, factor, _, lengths = rough
    for query in range(len(queries)):
        least = np.inf
        for row in range(len(X)):
            least = min(least, lengths[row] + factor * products[query, row])
        best, found[query] = limit, -1
        for row in range(len(X)):
            if not lengths[row] + factor * products[query, row] > least + slack[query]:
                distance = _exact(queries[query], X[row])
                if distance < best:
                    best, found[query] = distance, row


@kernel
def mark_within(
    queries: np.ndarray, X: np.ndarray, rough: tuple, slack: np.ndarray, limit: float, found: np.ndarray
) -> None:
    products, factor, own_lengths, lengths = rough
    for query in range(len(queries)):
        for row in range(len(X)):
            beyond = own_lengths[query] + lengths[row] + factor * products[query, row] - limit
            found[query, row] = beyond < 0 if abs(beyond) > slack[query] else _exact(queries[query], X[row]) < limit
