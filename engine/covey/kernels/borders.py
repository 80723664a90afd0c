"""The borders between clusters on a neighbour graph."""

import numpy as np

from covey.kernels.jit import kernel


@kernel
def border_scores(labels: np.ndarray, near: np.ndarray, density: np.ndarray, out: np.ndarray) -> None:
    """How thin and how low a labelling's borders are. `near` leaves out each point itself.

    `out` gets: the share of the nearest two links that is cut, and of all; the widest border for its clusters' size;
    the leakiest cluster's share; the shallowest border's depth below its clusters, by its mean and by its top; the
    mean depth; and the greatest and the mean variance of the density within a cluster.
    """
    k, count = labels.max() + 1, near.shape[1]
    sizes, sums, squares, leaks = np.zeros(k), np.zeros(k), np.zeros(k), np.zeros(k)
    cuts, heights, tops = np.zeros((k, k)), np.zeros((k, k)), np.full((k, k), -np.inf)
    out[:] = 0
    for point in range(len(labels)):
        own, level = labels[point], density[point]
        sizes[own], sums[own], squares[own] = sizes[own] + 1, sums[own] + level, squares[own] + level**2
        for place in range(count):
            other = np.uint32(near[point, place])
            if labels[other] != own:
                a, b, height = min(own, labels[other]), max(own, labels[other]), min(level, density[other])
                cuts[a, b], heights[a, b], tops[a, b] = cuts[a, b] + 1, heights[a, b] + height, max(tops[a, b], height)
                leaks[own] += 1
                out[0] += (place < 2) / (2 * len(labels))
                out[1] += 1 / near.size
    out[4] = out[5] = out[6] = 3.0
    depth = 0.0
    for a in range(k):
        out[3] = max(out[3], leaks[a] / (count * sizes[a]))
        variance = squares[a] / sizes[a] - (sums[a] / sizes[a]) ** 2
        out[7], out[8] = max(out[7], variance * (sizes[a] > 30)), out[8] + variance * sizes[a] / len(labels)
        for b in range(a + 1, k):
            if cuts[a, b]:
                lower = min(sums[a] / sizes[a], sums[b] / sizes[b])
                out[2] = max(out[2], cuts[a, b] / (count * np.sqrt(min(sizes[a], sizes[b]))))
                out[4], out[5] = min(out[4], lower - heights[a, b] / cuts[a, b]), min(out[5], lower - tops[a, b])
                depth += lower * cuts[a, b] - heights[a, b]
    if out[1]:
        out[6] = depth / (out[1] * near.size)
