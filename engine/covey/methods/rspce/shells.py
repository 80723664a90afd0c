"""Shells: the components of a gamma mixture over the distances from an observation point."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from covey.kernels.gamma import fit_gamma_mixture

_BINS = 256
_WINDOW = 5  # components tried on each side of the count of density peaks


def shells(distances: np.ndarray) -> np.ndarray:
    """Each row's component, in the mixture with the least AICc."""
    n, low, high = len(distances), distances.min(), distances.max()
    if high - low <= 1e-6 * high or n < 6:
        return np.zeros(n, dtype=int)
    width = (high - low) / _BINS
    bins = np.minimum(((distances - low) / width).astype(int), _BINS - 1)
    counts = np.bincount(bins, minlength=_BINS).astype(float)
    x = (low + (np.arange(_BINS) + 0.5) * width) / high
    peaks = _count_peaks(counts, _silverman(distances) / width)
    fits = []
    for size in range(max(1, peaks - _WINDOW), peaks + _WINDOW + 1):
        if (q := 3 * size) < n - 1:
            owners = np.zeros(_BINS, dtype=np.int64)
            likelihood = fit_gamma_mixture(x, counts, np.empty((size, 3)), owners)
            fits.append((-2 * likelihood + 2 * q * n / (n - q - 1), owners))
    return min(fits, key=lambda fit: fit[0])[1][bins] if fits else np.zeros(n, dtype=int)


def _silverman(values: np.ndarray) -> float:
    lower, upper = np.quantile(values, [0.25, 0.75])
    return float(0.9 * min(values.std(), (upper - lower) / 1.34 or np.inf) * len(values) ** -0.2)


def _count_peaks(counts: np.ndarray, bandwidth: float) -> int:
    density = np.pad(gaussian_filter1d(counts, max(bandwidth, 1.0), mode="constant"), 1)
    return int(((density[1:-1] > density[:-2]) & (density[1:-1] >= density[2:])).sum())
