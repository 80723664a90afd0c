"""Shells: the components of a gamma mixture over the distances from an observation point."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from covey.kernels.gamma import fit_gamma_mixture

_BINS = 256
_WINDOW = 5  # components tried on each side of the count of density peaks


class Shells(NamedTuple):
    of_row: np.ndarray
    mixture: np.ndarray  # each component's weight, shape and scale


def shells(distances: np.ndarray) -> Shells:
    """The mixture with the least AICc."""
    n, low, high = len(distances), distances.min(), distances.max()
    if high - low <= 1e-6 * high or n < 6:
        return Shells(np.zeros(n, dtype=int), np.empty((0, 3)))
    width = (high - low) / _BINS
    bins = np.minimum(((distances - low) / width).astype(int), _BINS - 1)
    counts = np.bincount(bins, minlength=_BINS).astype(float)
    x = (low + (np.arange(_BINS) + 0.5) * width) / high
    peaks = _count_peaks(counts, _silverman(distances) / width)
    fits = [(np.inf, np.zeros(_BINS, dtype=np.int64), np.empty((0, 3)))]
    for size in range(max(1, peaks - _WINDOW), peaks + _WINDOW + 1):
        q = 3 * size
        if q < n - 1:
            owners, mixture = np.zeros(_BINS, dtype=np.int64), np.empty((size, 3))
            likelihood = fit_gamma_mixture(x, counts, mixture, owners)
            fits.append((-2 * likelihood + 2 * q * n / (n - q - 1), owners, mixture))
    _, owners, mixture = min(fits, key=lambda fit: fit[0])
    return Shells(owners[bins], mixture * [1, 1, high])


def _silverman(values: np.ndarray) -> float:
    lower, upper = np.quantile(values, [0.25, 0.75])
    return float(0.9 * min(values.std(), (upper - lower) / 1.34 or np.inf) * len(values) ** -0.2)


def _count_peaks(counts: np.ndarray, bandwidth: float) -> int:
    density = np.pad(gaussian_filter1d(counts, max(bandwidth, 1.0), mode="constant"), 1)
    return int(((density[1:-1] > density[:-2]) & (density[1:-1] >= density[2:])).sum())
