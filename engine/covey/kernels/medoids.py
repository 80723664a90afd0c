"""PAM's swap phase, taking each gain at once (Schubert and Rousseeuw's FasterPAM)."""

import numpy as np

from covey.kernels.jit import helper, kernel

_PASSES = 8


@helper
def _two_medoids(
    distances: np.ndarray, medoids: np.ndarray, labels: np.ndarray, gaps: np.ndarray, losses: np.ndarray
) -> None:
    gaps[:] = 1e300
    for place, medoid in enumerate(medoids):
        for row in range(len(labels)):
            distance = distances[medoid, row]
            gaps[1, row] = min(gaps[1, row], max(gaps[0, row], distance))
            if distance < gaps[0, row]:
                labels[row], gaps[0, row] = place, distance
    losses[:] = 0
    for row in range(len(labels)):
        losses[labels[row]] += gaps[1, row] - gaps[0, row]


@kernel
def swap_medoids(distances: np.ndarray, medoids: np.ndarray, labels: np.ndarray) -> None:
    """There must be at least two medoids."""
    count, unchanged = len(labels), 0
    gaps, losses, changes = np.empty((2, count)), np.empty(len(medoids)), np.empty(len(medoids))
    _two_medoids(distances, medoids, labels, gaps, losses)
    for step in range(_PASSES * count):
        candidate, gain, best = step % count, 0.0, 0
        changes[:] = 0
        for row in range(count):
            distance = distances[candidate, row]
            if distance < gaps[1, row]:
                gain += max(0.0, gaps[0, row] - distance)
                changes[labels[row]] += max(distance, gaps[0, row]) - gaps[1, row]
        for place in range(len(medoids)):
            if losses[place] + changes[place] < losses[best] + changes[best]:
                best = place
        unchanged += 1
        if losses[best] + changes[best] < gain * (1 - 1e-9):
            medoids[best], unchanged = candidate, 0
            _two_medoids(distances, medoids, labels, gaps, losses)
        if unchanged >= count:
            break
