"""One verdict on k, from the criteria and the estimators."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from covey.analysis.cache import cache
from covey.analysis.criteria import CRITERIA, Curve, curve_of
from covey.analysis.recipe import Recipe
from covey.analysis.run import Prepared, fit
from covey.analysis.sweep import Sweep, sweep
from covey.analysis.verdict import WEAK_SILHOUETTE
from covey.methods.registry import METHODS
from covey.progress import report
from covey.threads import parallel_map
from covey.wording import counted

ESTIMATORS = {"auto": 3.0, "rspce": 1.5, "kappa": 0.7, "covering": 1.0}  # with their weights in the verdict
_TIE = 0.85
_BLOCK_CRITERIA = ("Silhouette", "Elbow", "Calinski-Harabasz", "Davies-Bouldin", "Krzanowski-Lai", "X-means", "Gap")


class Evidence(NamedTuple):
    sweep: Sweep
    curves: dict[str, Curve | str]  # a text says why there is no curve
    estimates: dict[str, int]  # by method


class KVerdict(NamedTuple):
    kind: str  # "clear", "likely", "weak", "tie", "edge" or "none"
    k: int
    runner_up: int | None
    headline: str
    detail: str


def gather(prepared: Prepared, most: int, seed: int = 0, slow: bool = True) -> Evidence:
    key = prepared.key, most, seed
    swept = cache.get(("sweep", *key), lambda: sweep(prepared.X, most, seed))
    curves = {}
    for place, name in enumerate(name for name, each in CRITERIA.items() if slow or not each.is_slow):
        report(f"Computing {name}", place / len(CRITERIA))
        curves[name] = cache.get(("curve", name, *key), lambda: curve_of(name, swept))  # noqa: B023
    estimates = {method: fit(prepared, Recipe(method=method, seed=seed)).n_clusters_ for method in ESTIMATORS if slow}
    return Evidence(swept, curves, estimates)


def judge(evidence: Evidence, has_structure: bool, most: int) -> KVerdict:
    curves = {name: curve for name, curve in evidence.curves.items() if isinstance(curve, Curve)}
    choices = [(curve.choice, CRITERIA[name].weight) for name, curve in curves.items()]
    choices += [(k, ESTIMATORS[method]) for method, k in evidence.estimates.items()]
    support = Counter[int]()
    for k, weight in choices:
        # On smooth data the criteria pile up at the range's ends, so a vote there says less.
        support[k] += weight * (k > 1) * (0.7 if k == 2 else 0.3 if k == most else 1)  # type: ignore[assignment]
    ranked = [k for k, weight in support.most_common() if weight]
    if not ranked or not (has_structure or max(evidence.estimates.get(name, 1) for name in ("auto", "rspce")) > 1):
        detail = "No split is tighter than in a shapeless cloud, whatever the criteria choose. You can still slice."
        return KVerdict("none", ranked[0] if ranked else 2, None, "No natural clusters.", detail)
    silhouettes = _by_k(curves.get("Silhouette"))
    k, second = ranked[0], next((each for each in ranked[1:] if each < most), None)
    backers = f"{sum(choice == k for choice, _ in choices)} of {len(choices)} criteria and methods choose {k}."
    best = sorted(silhouettes, key=lambda each: -silhouettes[each])
    is_weak = bool(silhouettes.get(k, 1) < WEAK_SILHOUETTE)
    beyond = sum(weight for choice, weight in choices if choice >= most)
    if len(evidence.sweep.path) > most and (k >= most or (beyond >= support[k] and best[:1] == [most])):
        detail = f"The criteria are still improving at {most}, so the best k may be larger."
        return KVerdict(
            "edge", max(k, most), None, f"At least {most} clusters: the best k is at the edge of the range.", detail
        )
    if is_weak and len(best) > 1 and k in best[:2] and silhouettes[best[0]] - silhouettes[best[1]] < 0.01:
        second = sum(best[:2]) - k
    elif second is None or support[second] < _TIE * support[k]:
        is_clear = support[k] > 0.55 * support.total() and evidence.estimates.get("auto", k) == k
        kind = "weak" if is_weak else "clear" if is_clear else "likely"
        strength = {"weak": "Structure is weak.", "clear": "The evidence is strong.", "likely": "The evidence is fair."}
        detail = backers + (f" The runner-up is {second}." if second else "")
        return KVerdict(kind, k, second, f"{counted(k, 'cluster')}. {strength[kind]}", detail)
    headline = f"A tie between {min(k, second)} and {max(k, second)} clusters.{' Structure is weak.' * is_weak}"
    return KVerdict("tie", k, second, headline, f"{backers} Either can be defended, so take the more useful.")


def difference_from_auto(evidence: Evidence, verdict: KVerdict) -> str:
    own = evidence.estimates.get("auto")
    if own is None or own == (1 if verdict.kind == "none" else verdict.k):
        return ""
    if own == 1:
        return "Auto sees no natural clusters: the groups here are useful cuts, with no gaps between them."
    return f"Auto finds {own}. The criteria reward only the gaps between round clusters. Auto weighs other signs too."


def _by_k(curve: Curve | None) -> Mapping[int, float]:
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
