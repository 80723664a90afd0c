"""Lay a graph out on a plane, by stochastic gradient descent with negative sampling."""

import numpy as np

from covey.kernels.jit import kernel

_NEGATIVES = 5
_TIGHTNESS = 1.5  # two points at a distance d are alike by 1 / (1 + this * d * d)
_LONGEST_STEP = 4.0


@kernel
def run_epochs(places: np.ndarray, edges: np.ndarray, weights: np.ndarray, first: int, last: int, epochs: int) -> None:
    """An edge pulls in a share of the epochs that is its weight. Each pull is followed by pushes from random points."""
    state, count = np.uint64(first + 1), np.uint64(len(places))
    for epoch in range(first, last):
        rate = 1 - epoch / epochs
        for edge in range(len(edges)):
            if int((epoch + 1) * weights[edge]) == int(epoch * weights[edge]):
                continue
            point, other = edges[edge, 0], edges[edge, 1]
            x, y = places[point, 0], places[point, 1]
            across, up = x - places[other, 0], y - places[other, 1]
            pull = rate * 2 * _TIGHTNESS / (1 + _TIGHTNESS * (across * across + up * up))
            places[other, 0] += pull * across
            places[other, 1] += pull * up
            x, y = x - pull * across, y - pull * up
            push_x, push_y = 0.0, 0.0
            for _ in range(_NEGATIVES):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                stranger = ((state >> np.uint64(32)) * count) >> np.uint64(32)
                if stranger != point:
                    across, up = x - places[stranger, 0], y - places[stranger, 1]
                    squared = across * across + up * up
                    push = 2 / ((0.001 + squared) * (1 + _TIGHTNESS * squared))
                    push_x += min(max(push * across, -_LONGEST_STEP), _LONGEST_STEP)
                    push_y += min(max(push * up, -_LONGEST_STEP), _LONGEST_STEP)
            places[point, 0], places[point, 1] = x + rate * push_x, y + rate * push_y
