"""Disjoint sets, as an array of parents."""

import numpy as np

from covey.kernels.jit import helper, kernel


@helper
def root_of(parents: np.ndarray, item: int) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@kernel
def join_pairs(parents: np.ndarray, pairs: np.ndarray, forbidden: np.ndarray) -> None:
    """Join each pair in turn, unless that would unite a forbidden pair. Every parent is a root afterwards."""
    is_bound = np.zeros(len(parents), np.bool_)
    for ban in range(len(forbidden)):
        is_bound[root_of(parents, forbidden[ban, 0])] = is_bound[root_of(parents, forbidden[ban, 1])] = True
    for pair in range(len(pairs)):
        a, b = root_of(parents, pairs[pair, 0]), root_of(parents, pairs[pair, 1])
        a, b = min(a, b), max(a, b)
        is_free = a != b
        if is_free and is_bound[a] and is_bound[b]:
            for ban in range(len(forbidden)):
                first, second = root_of(parents, forbidden[ban, 0]), root_of(parents, forbidden[ban, 1])
                if min(first, second) == a and max(first, second) == b:
                    is_free = False
                    break
        if is_free:
            parents[b], is_bound[a] = a, is_bound[a] or is_bound[b]
    for item in range(len(parents)):
        parents[item] = root_of(parents, item)


NO_PAIRS = np.empty((0, 2), np.int64)


def components(count: int, pairs: np.ndarray, forbidden: np.ndarray = NO_PAIRS) -> np.ndarray:
    """For each of `count` items, the least item that the pairs connect it to."""
    parents = np.arange(count)
    join_pairs(parents, np.ascontiguousarray(pairs, np.int64), np.ascontiguousarray(forbidden, np.int64))
    return parents
