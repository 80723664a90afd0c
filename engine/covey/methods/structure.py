"""Is there anything to find? k-means on the table, against k-means on clouds that look like it but have no groups."""

from typing import NamedTuple

import numpy as np
from scipy.stats import norm, rankdata

from covey.data.matrix import rounding_steps, sample_rows
from covey.methods.graph import distinct_sample, graph_of
from covey.methods.hills import dimension_of, hills_of
from covey.methods.lloyd import lloyd, plus_plus
from covey.threads import parallel_map

_ROWS = 2000
_COLUMNS = 100
_LARGEST_K = 8
_DRAWS = 4  # of each kind of cloud
_STARTS = 3
_DEVIATIONS = 4.0
_DEEP_VALLEY = 3.5
_LEAST_GAP = 0.02
_SMALLEST_SHARE = 0.02


class Structure(NamedTuple):
    exists: bool  # some split is tighter than chance allows, or a deep valley parts the rows
    best_k: int  # the most defensible split, whether or not it is


def find_structure(X: np.ndarray, seed: int = 0) -> Structure:
    random = np.random.default_rng(seed)
    sample = X[sample_rows(len(X), _ROWS, random)]
    ks = range(2, min(_LARGEST_K, len(sample) // 3, len(np.unique(sample, axis=0))) + 1)
    if not ks:
        return Structure(False, 2)
    sample = sample - sample.mean(axis=0)
    has_valley = _has_valley(sample, random)
    if sample.shape[1] > _COLUMNS:
        sample = sample @ random.standard_normal((sample.shape[1], _COLUMNS))
    tables = [sample, *(cloud(sample, random) for cloud in (_gaussian_like, _copula_like) for _ in range(_DRAWS))]
    tasks = list(zip(tables, random.spawn(len(tables)), strict=True))
    curves = np.array(parallel_map(lambda task: _tightness(task[0], ks, task[1]), tasks, "Testing for structure"))
    own, smallest, clouds = curves[0, :, 0], curves[0, :, 1], curves[1:, :, 0].reshape(2, _DRAWS, -1)
    gaps = (clouds.mean(axis=1) - own).min(axis=0)
    chance = np.sqrt(clouds.var(axis=1, ddof=1).mean())
    gaps = np.where((smallest >= _SMALLEST_SHARE) | (smallest == smallest.max()), gaps, -np.inf)
    exists = has_valley or bool(gaps.max() > max(_LEAST_GAP, _DEVIATIONS * chance))
    return Structure(exists, ks[int(np.argmax(gaps >= gaps.max() - max(chance, 0.1 * abs(gaps.max()))))])


def _has_valley(X: np.ndarray, random: np.random.Generator) -> bool:
    """Rings and bands escape k-means, and the clouds keep any gap that shows in a single column."""
    graph = graph_of(distinct_sample(X, _ROWS, random), 20)
    if len(graph.points) < 20 or rounding_steps(X).max() > np.median(graph.distances[:, 8]):
        return False  # the gaps between ratings are no valleys
    return bool(hills_of(graph, 20, 12, dimension_of(graph)).connected(graph).depths.max(initial=0) > _DEEP_VALLEY)


def _tightness(X: np.ndarray, ks: range, random: np.random.Generator) -> list[tuple[float, float]]:
    """For each k: the log of the share of the spread that is left within clusters, and the smallest one's share."""
    total = X.var(axis=0).sum() * len(X) or 1.0
    fits = [
        min((lloyd(X, plus_plus(X, k, random), 30, 1e-3) for _ in range(_STARTS)), key=lambda fit: fit.inertia)
        for k in ks
    ]
    return [(np.log(fit.inertia / total + 1e-9), np.bincount(fit.labels).min() / len(X)) for fit in fits]


def _gaussian_like(X: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A Gaussian cloud with X's covariance, as exactly as its rows allow."""
    _, spreads, axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    noise = random.standard_normal((len(X), len(spreads)))
    return np.linalg.qr(noise - noise.mean(axis=0))[0] * spreads @ axes


def _copula_like(X: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each column keeps its values, and each pair its rank correlation. Any other pattern is gone."""
    scores = norm.ppf(rankdata(X, axis=0) / (len(X) + 1))
    ranks = _gaussian_like(scores, random).argsort(axis=0).argsort(axis=0)
    return np.take_along_axis(np.sort(X, axis=0), ranks, axis=0)
