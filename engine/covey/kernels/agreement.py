"""The adjusted Rand index between many labellings."""

import numpy as np

from covey.kernels.jit import kernel


@kernel
def rand_indices(labels: np.ndarray, first: int, stride: int, matrix: np.ndarray) -> None:
    """Fill in every `stride`-th labelling against all earlier ones."""
    count = labels.shape[1]
    ks, pairs = np.zeros(len(labels), np.int64), np.zeros(len(labels))
    for each in range(len(labels)):
        sizes = np.zeros(count + 1, np.int32)
        for label in labels[each]:
            pairs[each] += sizes[label]
            sizes[label] += 1
            ks[each] = max(ks[each], label + 1)
    for a in range(first, len(labels), stride):
        for b in range(a):
            cells, together, width = np.zeros(ks[a] * ks[b], np.int32), 0, np.uint32(ks[b])
            for row in range(count):
                cells[np.uint32(labels[a, row]) * width + np.uint32(labels[b, row])] += 1
            for cell in cells:
                together += np.int64(cell) * (cell - 1) // 2
            chance = pairs[a] * pairs[b] / max(1, count * (count - 1) / 2)
            room = (pairs[a] + pairs[b]) / 2 - chance
            matrix[a, b] = matrix[b, a] = (together - chance) / room if room > 0 else 1.0
