"""A result in plain words."""

from typing import NamedTuple

from covey import metrics
from covey.analysis.cache import cache
from covey.analysis.run import Result
from covey.data.matrix import sample_rows
from covey.methods.saved import SavedModel
from covey.wording import counted

WEAK_SILHOUETTE = 0.3
_ROWS = 2000


class Verdict(NamedTuple):
    headline: str
    caution: str = ""
    slice_k: int | None = None  # a split by k-means that is worth offering


def verdict_of(result: Result, noise: int | None = None) -> Verdict:
    """`noise` is the count in the whole file, where the result is of a sample."""
    return cache.get(("verdict", result.key, noise), lambda: _judge(result, noise))


def _found(result: Result, noise: int | None) -> str:
    is_sampled = noise is None and result.prepared.table.sampled_rows is not None
    noise = len(result.labels) - int(result.sizes.sum()) if noise is None else noise
    if not noise:
        return counted(result.k, "cluster")
    return f"{counted(result.k, 'cluster')}, and {counted(noise, 'sampled row' if is_sampled else 'row')} of noise"


def _judge(result: Result, noise: int | None) -> Verdict:
    title, structure = result.fitted.title, result.structure
    if isinstance(result.model, SavedModel):
        caution = "This version of Covey would cluster the rows a little differently. Any change of setting does so."
        return Verdict(f"{counted(result.k, 'cluster')}, as saved.", caution)
    if result.model is not result.fitted:
        caution = (
            f"Structure is weak: {title} finds no gap between any groups. This split by k-means is still tighter "
            "than chance, so use the groups as segments of one population."
        )
        return Verdict(f"No clear clusters. The best split has {result.k} groups.", caution, result.k)
    if structure and not structure.exists:
        caution = "No split is tighter than in a shapeless cloud. You can still slice the rows into handy groups."
        return Verdict("No natural clusters.", caution, structure.best_k)
    headline = f"{_found(result, noise)}. {result.model.support_sentence()}".strip()
    if structure:
        return Verdict(headline, f"With these settings {title} parts no groups, though some exist.", structure.best_k)
    if (silhouette := _rough_silhouette(result)) >= WEAK_SILHOUETTE:
        return Verdict(headline)
    caution = (
        f"Structure is weak: the clusters run into each other (silhouette about {silhouette:.2f}). "
        "Use them as segments of one population, not as separate kinds."
    )
    if not result.fitted.finds_k:
        return Verdict(headline, caution)
    best_k = result.prepared.structure.best_k
    return Verdict(headline, caution, best_k if best_k != result.k else best_k + 1)


def _rough_silhouette(result: Result) -> float:
    """It says nothing about clusters that need not be round, so they pass."""
    rows = sample_rows(len(result.labels), _ROWS)
    if not result.model.is_round() or len(set(result.labels[rows]) - {-1}) < 2:
        return 1.0
    return metrics.silhouette(result.prepared.X[rows], result.labels[rows])
