"""The evidence for the recommended k, and the dissent, from the criteria and the other estimators."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from covey.analysis.cache import cache
from covey.analysis.how_many.criteria import CRITERIA, ScoreCurve, curve_of
from covey.analysis.how_many.sweep import Sweep, sweep
from covey.analysis.judging.verdict import HANDY_K, verdict_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import Prepared, Result, fit
from covey.data.matrix import sample_rows
from covey.methods.centres.lloyd import Partition, nearest
from covey.methods.registry import DEFAULT_METHOD, METHODS
from covey.metrics.many import agreement_matrix
from covey.progress import report
from covey.threads import parallel_map
from covey.wording import listed

ESTIMATORS = {"rspce": 1.5, "kappa": 0.7, "covering": 1.0}  # with their weights in the dissent
_WEAK_SILHOUETTE = 0.3
_TIE = 0.01  # in silhouette
_SAME_GROUPS = 0.8  # ARI
_BLOCK_CRITERIA = ("Silhouette", "Elbow", "Calinski-Harabasz", "Davies-Bouldin", "Krzanowski-Lai", "X-means", "Gap")


class Evidence(NamedTuple):
    sweep: Sweep
    curves: dict[str, ScoreCurve | str]  # a text says why there is no curve
    estimates: dict[str, int]  # by method


class Standing(NamedTuple):
    """How the recommended k fares among the others."""

    runner_up: int | None
    is_at_the_edge: bool  # the range should be wider
    sentences: list[str]


def gather(prepared: Prepared, most: int, seed: int = 0, slow: bool = True) -> Evidence:
    key = prepared.key, most, seed
    swept = cache.get(("sweep", *key), lambda: sweep(prepared.X, most, seed))
    curves = {}
    for place, name in enumerate(name for name, each in CRITERIA.items() if slow or not each.is_slow):
        report(f"Computing {name}", place / len(CRITERIA))
        curves[name] = cache.get(("curve", name, *key), lambda: curve_of(name, swept))  # noqa: B023
    estimates = {
        method: fit(prepared, Recipe(method=method, seed=seed)).n_clusters_
        for method in (DEFAULT_METHOD, *ESTIMATORS)
        if slow
    }
    return Evidence(swept, curves, estimates)


def standing_of(result: Result, evidence: Evidence, most: int) -> Standing:
    """`result` is the recommended one."""
    k, curves = result.k, {name: curve for name, curve in evidence.curves.items() if isinstance(curve, ScoreCurve)}
    voters = [(name, curve.choice, CRITERIA[name].weight) for name, curve in curves.items()]
    voters += [
        (METHODS[method].title, own, ESTIMATORS[method])
        for method, own in evidence.estimates.items()
        if method in ESTIMATORS
    ]
    support: dict[int, float] = defaultdict(float)
    for _, choice, weight in voters:
        # On smooth data the criteria pile up at the range's ends, so a vote there says less.
        support[choice] += weight * (0.7 if choice == 2 else 0.3 if choice == most else 1)
    others = sorted(support.keys() - {k, 1}, key=lambda each: -support[each])
    if k < 2:
        return Standing(HANDY_K, False, ["Most criteria cannot answer 1, so they name a k even in noise."])
    if k >= most and len(evidence.sweep.path) > most:
        return Standing(None, True, [f"That is at or past the edge of the range: the criteria stop at {most}."])
    names: dict[int, list[str]] = defaultdict(list)
    for name, choice, _ in voters:
        names[choice].append(name)
    verb = "chooses" if len(names[k]) == 1 else "choose"
    sentences = [f"{len(names[k])} of {len(voters)} criteria and other methods {verb} {k}."]
    loudest = sorted((each for each in others if each != most), key=lambda each: -len(names[each]))[:2]
    dissent = [f"{other} is the choice of {listed(names[other], 3)}" for other in loudest]
    if dissent:
        sentences.append(f"In dissent, {'; '.join(dissent)}.")
    if most in others:
        sentences.append(f"{listed(names[most], 3)} ran to the end of the range, which says little.")
    sentences += _tie(curves.get("Silhouette"), k)
    if others and support[others[0]] > support[k]:
        sentences += _why_they_differ(result, evidence, others[0])
    seconded = [each for each in others if each in loudest and each < most and len(names[each]) > 1]
    return Standing(next(iter(seconded), None), False, sentences)


def _why_they_differ(result: Result, evidence: Evidence, favourite: int) -> list[str]:
    if not _is_like_kmeans(result, evidence.sweep.path):
        return ["The criteria score k-means, which does not draw these groups, so their votes are about another split."]
    if favourite < result.k and verdict_of(result).finding == "segments":
        return ["Where groups blend, most criteria favour a coarse cut. Take the level that you can act on."]
    return []


def _tie(curve: ScoreCurve | None, k: int) -> list[str]:
    silhouettes = _by_k(curve)
    best = sorted(silhouettes, key=lambda each: -silhouettes[each])[:2]
    if len(best) < 2 or k not in best or silhouettes[best[0]] - silhouettes[best[1]] >= _TIE:
        return []
    weak = ", with weak structure" if silhouettes[k] < _WEAK_SILHOUETTE else ""
    return [f"By silhouette it is a tie between {min(best)} and {max(best)}{weak}, so take the more useful."]


def _is_like_kmeans(result: Result, path: list[Partition]) -> bool:
    rows = sample_rows(len(result.labels), 2000)
    rounded = nearest(result.prepared.X[rows], path[min(result.k, len(path)) - 1].centres)
    return bool(agreement_matrix([result.labels[rows] + 1, rounded])[0, 1] >= _SAME_GROUPS)


def _by_k(curve: ScoreCurve | None) -> Mapping[int, float]:
    return dict(zip(curve.ks.tolist(), curve.values, strict=True)) if curve else {}


def choices_by_block(prepared: Prepared, most: int, seed: int = 0) -> dict[str, np.ndarray]:
    """What each criterion chooses in each of RSPCE's blocks (its Fig. 3)."""

    def make() -> dict[str, np.ndarray]:
        model = fit(prepared, Recipe(method="rspce", seed=seed))

        def choose(rows: np.ndarray) -> list[float]:
            swept = sweep(prepared.X[rows[:2000]], most, seed)
            return [getattr(curve_of(name, swept), "choice", np.nan) for name in _BLOCK_CRITERIA]

        found = np.array(parallel_map(choose, model.blocks_, "Scoring each block")).T
        return {METHODS["rspce"].title: model.block_k_} | dict(zip(_BLOCK_CRITERIA, found, strict=True))

    return cache.get(("blocks", prepared.key, most, seed), make)
