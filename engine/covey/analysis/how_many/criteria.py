"""The criteria for k. Each reads a sweep, and gives a curve and a choice."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from covey.analysis.how_many.sweep import Sweep
from covey.data.matrix import sample_rows
from covey.errors import CoveyError
from covey.methods.centres import indices
from covey.methods.centres.lloyd import lloyd, nearest, plus_plus
from covey.methods.centres.starts import kmeans_path
from covey.methods.centres.xmeans import xmeans_path
from covey.methods.covering.steps import column_spreads
from covey.methods.mixtures.quick import Mixtures
from covey.metrics import inertia
from covey.metrics.many import agreement_matrix
from covey.threads import parallel_map

_SLOW_ROWS = 2000
_DRAWS = 10


class ScoreCurve(NamedTuple):
    ks: np.ndarray
    values: np.ndarray
    merits: np.ndarray  # higher is better
    choice: int


class Criterion(NamedTuple):
    compute: Callable[[Sweep], ScoreCurve]
    reading: str
    weight: float  # in the verdict. Those that say 2 or 3 on any data get none
    is_slow: bool = False


def _curve(ks: np.ndarray, values: np.ndarray, merits: np.ndarray | None = None) -> ScoreCurve:
    merits = values if merits is None else merits
    if not np.isfinite(merits).any():
        raise CoveyError("Undefined at every k, since too few rows differ.")
    merits = np.where(np.isfinite(merits), merits, np.nan)
    return ScoreCurve(ks, np.where(np.isfinite(values), values, np.nan), merits, int(ks[np.nanargmax(merits)]))


def _least(ks: np.ndarray, values: np.ndarray) -> ScoreCurve:
    return _curve(ks, values, -values)


def _elbow(sweep: Sweep) -> ScoreCurve:
    ks = np.arange(1, len(sweep.path) + 1)
    within = sweep.within[ks]
    drops = -np.diff(np.log(within + 1e-12 * within[0]))
    return _curve(ks[:-1], within[:-1], np.append(np.nan, -np.diff(drops)))


def _calinski_harabasz(sweep: Sweep) -> ScoreCurve:
    ks, within = sweep.ks, sweep.within
    return _curve(ks, (within[1] - within[ks]) / (ks - 1) / (within[ks] / (len(sweep.X) - ks)))


def _krzanowski_lai(sweep: Sweep) -> ScoreCurve:
    scaled = np.arange(len(sweep.within)) ** (2 / sweep.X.shape[1]) * sweep.within
    return _curve(
        sweep.ks, np.abs((scaled[sweep.ks - 1] - scaled[sweep.ks]) / (scaled[sweep.ks] - scaled[sweep.ks + 1]))
    )


def _ball_hall(sweep: Sweep) -> ScoreCurve:
    values = sweep.within[sweep.ks] / sweep.ks
    return _curve(sweep.ks, values, np.append(np.nan, -np.diff(values)))


def _ratkowsky(sweep: Sweep) -> ScoreCurve:
    total = sweep.X.var(axis=0) * len(sweep.X)
    within = np.array([np.bincount(fit.labels) @ column_spreads(sweep.X, fit) ** 2 for fit in sweep.fits])
    shares = (1 - within[:, total > 0] / total[total > 0]).clip(0)
    return _curve(sweep.ks, np.sqrt(shares).mean(axis=1) / np.sqrt(sweep.ks))


def _sample(sweep: Sweep) -> tuple[np.ndarray, np.ndarray, list[np.random.Generator]]:
    rows = sample_rows(len(sweep.X), _SLOW_ROWS)
    return sweep.leading[rows], rows, np.random.default_rng(sweep.seed).spawn(_DRAWS)


def _gap(sweep: Sweep) -> ScoreCurve:
    X, _, randoms = _sample(sweep)
    count, centred = len(sweep.path), X - X.mean(axis=0)
    sides = np.ptp(centred @ np.linalg.svd(centred, full_matrices=False)[2].T, axis=0)

    def reference(random: np.random.Generator) -> np.ndarray:
        path = islice(kmeans_path(random.random((len(X), len(sides))) * sides, random), count)
        return np.log(np.resize([fit.inertia / len(X) for fit in path], count))

    draws, ks = np.array(parallel_map(reference, randoms)), np.arange(1, count + 1)
    within = np.array([inertia(sweep.leading, fit.labels) for fit in sweep.path])
    gaps = draws.mean(axis=0) - np.log(within / len(sweep.X))
    is_enough = gaps[:-1] >= gaps[1:] - draws.std(axis=0)[1:] * np.sqrt(1 + 1 / _DRAWS)
    curve = _curve(ks[:-1], gaps[:-1])
    return curve._replace(choice=int(is_enough.argmax()) + 1) if is_enough.any() else curve


def _instability(sweep: Sweep) -> ScoreCurve:
    X, _, randoms = _sample(sweep)

    def disagreement(random: np.random.Generator) -> list[float]:
        paths = [
            islice(kmeans_path(X[random.integers(len(X), size=len(X))], random), 1, sweep.ks[-1]) for _ in range(2)
        ]
        found = [
            1 - agreement_matrix([nearest(X, fit.centres) for fit in fits])[0, 1] for fits in zip(*paths, strict=False)
        ]
        return found + [np.nan] * (len(sweep.ks) - len(found))

    values = np.mean(parallel_map(disagreement, randoms[: _DRAWS // 2]), axis=0)
    return _curve(sweep.ks, values, 1e-3 * sweep.ks - values)  # of two stable splits, the finer


def _mixtures(X: np.ndarray) -> Mixtures:
    if X.shape[1] > len(X) / 4:
        raise CoveyError("A mixture needs four rows per column.")
    return Mixtures(X)


def _mixture_bic(sweep: Sweep) -> ScoreCurve:
    X, rows, _ = _sample(sweep)
    mixtures, fits = _mixtures(X), sweep.path[: len(sweep.ks) + 1]
    values = parallel_map(lambda fit: min(mixtures.fit(fit.labels[rows], pooling).bic for pooling in (1, 1e9)), fits)
    return _least(np.arange(1, len(fits) + 1), np.array(values))


def _kluster(sweep: Sweep) -> ScoreCurve:
    ks = np.arange(1, sweep.ks[-1] + 1)

    def choose(random: np.random.Generator) -> int:
        X = sweep.leading[sample_rows(len(sweep.X), min(500, len(sweep.X) * 4 // 5), random)]
        mixtures = _mixtures(X)
        return int(np.argmin([mixtures.fit(lloyd(X, plus_plus(X, k, random)).labels, 1e9, 5).bic for k in ks]))

    return _curve(ks, np.bincount(parallel_map(choose, _sample(sweep)[2]), minlength=len(ks)) / _DRAWS)


def _xmeans(sweep: Sweep) -> ScoreCurve:
    values = np.array([bic for _, bic in islice(xmeans_path(_sample(sweep)[0]), sweep.ks[-1])])
    return _least(np.arange(1, len(values) + 1), values)


CRITERIA = {
    "Silhouette": Criterion(lambda s: _curve(s.ks, s.distances.silhouettes.mean(axis=1)), "Highest wins", 1.5),
    "Elbow": Criterion(_elbow, "The sharpest bend wins", 1),
    "Calinski-Harabasz": Criterion(_calinski_harabasz, "Highest wins", 1),
    "Davies-Bouldin": Criterion(lambda s: _least(s.ks, indices.davies_bouldin(s.X, s.fits)), "Lowest wins", 0.7),
    "Dunn": Criterion(lambda s: _curve(s.ks, indices.dunn(s.X, s.fits)), "Highest wins", 0.3),
    "SD": Criterion(lambda s: _least(s.ks, indices.sd_index(s.X, s.fits)), "Lowest wins", 0.3),
    "Krzanowski-Lai": Criterion(_krzanowski_lai, "Highest wins", 0.5),
    "Point-biserial": Criterion(lambda s: _curve(s.ks, s.distances.point_biserial), "Highest wins", 0.3),
    "Ratkowsky": Criterion(_ratkowsky, "Highest wins", 0),
    "Ball-Hall": Criterion(_ball_hall, "The largest drop wins", 0),
    "Mixture BIC": Criterion(_mixture_bic, "Lowest wins", 1.2, True),
    "Gap": Criterion(_gap, "The first that the next does not clearly beat", 0.7, True),
    "Bootstrap instability": Criterion(_instability, "Lowest wins", 0.7, True),
    "kluster": Criterion(_kluster, "The most frequent wins", 0.7, True),
    "X-means": Criterion(_xmeans, "The lowest BIC wins", 0.5, True),
}


def curve_of(name: str, sweep: Sweep) -> ScoreCurve | str:
    """The curve, or the reason that there is none."""
    try:
        with np.errstate(divide="ignore", invalid="ignore"):
            return CRITERIA[name].compute(sweep) if len(sweep.ks) else "Needs three rows, two of them different."
    except CoveyError as error:
        return str(error)
