"""The one verdict on any result: distinct groups, segments of one population, or nothing."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from covey.analysis.cache import cache
from covey.analysis.judging.separation import islands_of, terrain_of
from covey.analysis.pipeline.run import Result, recommended_fit
from covey.wording import counted

type Finding = Literal["distinct", "segments", "nothing"]

FINDINGS = {"distinct": "distinct groups", "segments": "segments", "nothing": "no natural clusters"}
_MOSTLY = 0.6  # of the clusters, or of the rows, must stand apart
HANDY_K = 3
_ONE_POPULATION = 0.9  # of the rows lie in clusters that blend into each other
_TOO_FEW_ROWS = 30
_FEWEST_IN_A_GROUP = 10


class Verdict(NamedTuple):
    finding: Finding
    recommended_k: int  # Auto's with no settings; 1 if there are no natural clusters
    headline: str
    detail: str
    caution: str = ""  # only where the result should not be taken as it stands
    slice_k: int | None = None  # a split by k-means that is worth offering

    def in_words(self) -> str:
        return " ".join(filter(None, [self.headline, self.detail, self.caution]))


def verdict_of(result: Result, noise: int | None = None) -> Verdict:
    """`noise` is the count in the whole file, where the result is of a sample."""
    return cache.get(("verdict", result.key, noise), lambda: _judge(result, noise))


def _judge(result: Result, noise: int | None) -> Verdict:
    recommended_k = recommended_fit(result.prepared, result.recipe).n_clusters_
    # Links change what the user wants, and not what the table holds.
    has_groups = recommended_fit(result.prepared, replace(result.recipe, links=())).n_clusters_ > 1
    if result.k < 2:
        return _of_one_cluster(result, recommended_k, noise) if has_groups else _of_one_cloud(result)
    terrain = cache.get(("terrain", result.prepared.key), lambda: terrain_of(result.prepared.X))
    islands = islands_of(terrain, result.labels)
    is_apart = np.bincount(islands)[islands] == 1
    found, title = _found(result, noise), result.model.title
    if not has_groups and not (is_apart.all() and result.sizes.min() >= _FEWEST_IN_A_GROUP):
        headline = f"No natural clusters. {title} cuts the rows into {result.k} slices."
        caution = "The rows show no groups, so these borders are arbitrary. Use the slices only if they are handy."
        return Verdict("nothing", 1, headline, "", caution)
    is_sizeable = result.sizes >= _FEWEST_IN_A_GROUP
    share_apart = max(result.sizes @ is_apart / result.sizes.sum(), np.mean(is_apart & is_sizeable))
    finding: Finding = "distinct" if share_apart >= _MOSTLY else "segments"
    they_are = _they_are(finding, is_apart, np.bincount(islands, result.sizes))
    sentences = [_meaning(finding, is_apart), result.model.support_sentence()]
    if result.k != recommended_k > 1:
        sentences.append(f"Covey recommends {recommended_k}.")
    verdict = Verdict(finding, recommended_k, f"{found}. {they_are}", " ".join(filter(None, sentences)))
    if result.model.is_saved:
        caution = "This version of Covey would cluster the rows a little differently. Any change of setting does so."
        return verdict._replace(headline=f"{found}, as saved. {they_are}", caution=caution)
    if result.model is not result.fitted:
        caution = f"{result.fitted.title} finds no gap between any groups, so this is a split by k-means."
        return verdict._replace(caution=caution, slice_k=result.k)
    return verdict


def _they_are(finding: Finding, is_apart: np.ndarray, island_sizes: np.ndarray) -> str:
    """It does not count the islands, because that count depends on how finely the rows were cut."""
    if finding == "distinct":
        return "They are distinct groups." if is_apart.all() else "They are mostly distinct groups."
    if island_sizes.max() >= _ONE_POPULATION * island_sizes.sum():
        return "They are segments of one population."
    return "They are segments of larger groups."


def _among(result: Result) -> str:
    return f" among {result.prepared.table.size_in_words}" if result.prepared.units.summary else ""


def _of_one_cloud(result: Result) -> Verdict:
    reason = "The rows show no groups beyond what chance makes."
    if len(result.labels) < _TOO_FEW_ROWS:
        reason = "There are too few rows to tell groups from chance."
    detail = f"{reason} You can still slice them into handy groups."
    return Verdict("nothing", 1, f"No natural clusters{_among(result)}.", detail, slice_k=HANDY_K)


def _of_one_cluster(result: Result, recommended_k: int, noise: int | None) -> Verdict:
    if recommended_k < 2:
        return Verdict("nothing", 1, f"{_found(result, noise)}.", "", "Your links join all the groups into one.")
    caution = f"With these settings {result.fitted.title} parts no groups, though some exist."
    return Verdict("nothing", recommended_k, f"{_found(result, noise)}.", f"Covey recommends {recommended_k}.", caution)


def _meaning(finding: Finding, is_apart: np.ndarray) -> str:
    count = int(is_apart.sum())
    if count == len(is_apart):
        return "A gap or a thin place parts each from the others."
    some = f"{count} of the {len(is_apart)} {'stands' if count == 1 else 'stand'} apart"
    if finding == "distinct":
        return f"{some}, and the others touch."
    blend = f"{some}. The others blend into each other" if count else "Neighbouring ones blend into each other"
    return f"{blend}, as most real segments do, so a row near a border could go either way."


def _found(result: Result, noise: int | None) -> str:
    is_sampled = noise is None and result.prepared.table.sampled_rows is not None
    noise = len(result.labels) - int(result.sizes.sum()) if noise is None else noise
    table, found = result.prepared.table, counted(result.k, "cluster")
    if result.prepared.units.summary:
        found += f" of {table.size_in_words}"
    if not noise:
        return found
    return f"{found}, and {counted(noise, 'sampled row' if is_sampled else table.noun)} of noise"
