"""EM for a mixture of gamma distributions on binned values."""

import math

import numpy as np

from covey.kernels.jit import helper, kernel

_MOST_ITERATIONS = 60
_LEAST_GAIN = 1e-4  # in log-likelihood per value
_NEGLIGIBLE = -20.0


@helper
def _shape(spread: float) -> float:
    """Solve ln a - digamma(a) = spread, by a closed-form guess and a few rescalings (the left side is near 1/2a)."""
    shape = (3 - spread + math.sqrt((spread - 3) ** 2 + 24 * spread)) / (12 * spread)
    for _ in range(4):
        x, value = shape, 0.0
        while x < 8:  # the series below needs a large argument
            value += 1 / x
            x += 1
        value += math.log(shape / x) + 1 / (2 * x) + 1 / (12 * x**2) - 1 / (120 * x**4) + 1 / (252 * x**6)
        shape *= value / spread
    return shape


@kernel
def fit_gamma_mixture(x: np.ndarray, counts: np.ndarray, mixture: np.ndarray, owners: np.ndarray) -> float:
    """Fit len(mixture) components to `counts` values at the evenly spaced `x`, and return the log-likelihood.

    Each row of `mixture` gets a weight, a shape and a scale; `owners` gets each bin's likeliest component.
    """
    size, width, total = len(mixture), x[1] - x[0], 0.0
    logs, moments, terms, odds = np.empty(len(x)), np.zeros((size, 3)), np.empty((size, 3)), np.empty(size)
    for place in range(len(x)):
        logs[place] = math.log(x[place])
        total += counts[place]
    seen = 0.0
    for place in range(len(x)):  # start from slices of equal count
        part = min(size - 1, int((seen + counts[place] / 2) * size / total))
        seen += counts[place]
        _add(moments, part, counts[place], x[place], logs[place])
    likelihood = -np.inf
    for _ in range(_MOST_ITERATIONS):
        for part in range(size):
            weight, shape, scale = moments[part, 0] / total, 1.0, 1.0
            terms[part, 0] = -np.inf
            if weight > 1e-12:
                mean, mean_log = moments[part, 1] / moments[part, 0], moments[part, 2] / moments[part, 0]
                shape = _shape(max(math.log(mean) - mean_log, (width / mean) ** 2 / 2))  # no narrower than a bin
                scale = mean / shape
                terms[part, 0] = math.log(weight) - math.lgamma(shape) - shape * math.log(scale)
            mixture[part, 0], mixture[part, 1], mixture[part, 2] = weight, shape, scale
            terms[part, 1], terms[part, 2] = shape - 1, 1 / scale
            moments[part, 0] = moments[part, 1] = moments[part, 2] = 0.0
        previous, likelihood = likelihood, 0.0
        for place in range(len(x)):
            if counts[place] == 0:
                continue
            top, all_odds = -np.inf, 0.0
            for part in range(size):
                odds[part] = terms[part, 0] + terms[part, 1] * logs[place] - terms[part, 2] * x[place]
                if odds[part] > top:
                    top, owners[place] = odds[part], part
            for part in range(size):
                odds[part] = math.exp(odds[part] - top) if odds[part] - top > _NEGLIGIBLE else 0.0
                all_odds += odds[part]
            likelihood += counts[place] * (top + math.log(all_odds))
            for part in range(size):
                _add(moments, part, counts[place] / all_odds * odds[part], x[place], logs[place])
        if likelihood - previous < _LEAST_GAIN * total:
            break
    return likelihood


@helper
def _add(moments: np.ndarray, part: int, count: float, value: float, log: float) -> None:
    moments[part, 0] += count
    moments[part, 1] += count * value
    moments[part, 2] += count * log
