"""The moving phase of the Louvain method (Blondel et al., 2008)."""

import numpy as np

from covey.kernels.jit import kernel

_MOST_SWEEPS = 20


@kernel
def move_nodes(
    starts: np.ndarray, ends: np.ndarray, weights: np.ndarray, order: np.ndarray, resolution: float, labels: np.ndarray
) -> None:
    """Move each node of a symmetric CSR graph to the neighbouring community that raises the modularity most."""
    count, total = len(labels), 0.0
    degrees, volumes, ties = np.zeros(count), np.zeros(count), np.zeros(count)
    for node in range(count):
        for edge in range(starts[node], starts[node + 1]):
            degrees[node] += weights[edge]
        volumes[labels[node]] += degrees[node]
        total += degrees[node]
    for _ in range(_MOST_SWEEPS):
        moves = 0
        for node in order:
            own, cost = labels[node], resolution * degrees[node] / total
            for edge in range(starts[node], starts[node + 1]):
                if ends[edge] != node:
                    ties[labels[ends[edge]]] += weights[edge]
            volumes[own] -= degrees[node]
            best, best_gain = own, ties[own] - cost * volumes[own] + 1e-9
            for edge in range(starts[node], starts[node + 1]):
                other = labels[ends[edge]]
                if ties[other] > 0 and ties[other] - cost * volumes[other] > best_gain:
                    best, best_gain = other, ties[other] - cost * volumes[other]
                ties[other] = 0
            volumes[best] += degrees[node]
            labels[node], moves = best, moves + (best != own)
        if moves <= count // 200:
            return
