"""The metric table of a result."""

from collections.abc import Callable
from functools import cache as once
from typing import NamedTuple

from covey import metrics
from covey.analysis.cache import cache
from covey.analysis.pipeline.run import Result
from covey.errors import CoveyError
from covey.metrics.pairs import pair_scores
from covey.progress import report

PAIR_ROWS = 10_000

READINGS = {
    "Silhouette": "From -1 to 1. Above 0.5 the clusters stand well apart; below 0.3 they run into each other.",
    "Davies-Bouldin": "Lower is better. Below 1, clusters are narrower than the gaps between them.",
    "Calinski-Harabasz": "Higher is better. Compare it between runs on the same table.",
    "Dunn": "Higher is better: the smallest gap over the widest cluster. One stray row can lower it.",
    "Inertia": "Lower is tighter. It falls whenever k grows, so compare it at the same k.",
    "ARI": "Agreement with the reference on pairs of rows. 1 is perfect, and 0 is chance.",
    "AMI": "Information shared with the reference, beyond chance. 1 is perfect, and 0 is chance.",
    "NMI": "Information shared with the reference, from 0 to 1. Many small clusters flatter it.",
    "Homogeneity": "1 when no cluster mixes reference groups.",
    "Completeness": "1 when no reference group is split between clusters.",
    "V-measure": "The balance of homogeneity and completeness, from 0 to 1.",
    "Matched accuracy": "The share of rows that are right once each cluster is paired with one reference group.",
}
LOWER_IS_BETTER = ("Davies-Bouldin", "Inertia")


class Score(NamedTuple):
    value: float | None
    remark: str = ""  # why there is no value, or that it comes from a sample


def scores_of(result: Result) -> dict[str, Score]:
    return cache.get(("scores", result.key), lambda: _score(result))


def _score(result: Result) -> dict[str, Score]:
    X, labels, reference = result.prepared.X, result.labels, result.prepared.reference
    pairs = once(lambda: pair_scores(X, labels, PAIR_ROWS))
    sampled = f"On a sample of {PAIR_ROWS:,} rows." if (labels >= 0).sum() > PAIR_ROWS else ""

    def attempt(score: Callable[[], float], remark: str = "") -> Score:
        report("Scoring the clusters")
        try:
            return Score(score(), remark)
        except CoveyError as error:
            return Score(None, str(error))

    scores = {
        "Silhouette": attempt(lambda: pairs().silhouette(), sampled),
        "Davies-Bouldin": attempt(lambda: metrics.davies_bouldin(X, labels)),
        "Calinski-Harabasz": attempt(lambda: metrics.calinski_harabasz(X, labels)),
        "Dunn": attempt(lambda: pairs().dunn(), sampled),
        "Inertia": attempt(lambda: metrics.inertia(X, labels)),
    }
    if reference is not None:
        scores |= {name: Score(value) for name, value in metrics.agreement(reference, labels).items()}
    return scores
