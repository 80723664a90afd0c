"""A name for each cluster, from what sets it apart from the others."""

from collections import defaultdict

import numpy as np

from covey.analysis.cache import cache
from covey.analysis.describing.profiles import Profiles, profiles_of
from covey.analysis.pipeline.run import Result
from covey.data.idioms import in_words

_MOST_EXTRAS = 3


def names_of(result: Result) -> list[str]:
    return cache.get(("names", result.key), lambda: suggested_names(profiles_of(result), result.k))


def suggested_names(profiles: Profiles, k: int) -> list[str]:
    """Each cluster's two strongest traits. Twins also get the trait in which they differ most from each other."""
    if k == 1:
        return ["All rows" if not np.ptp(profiles.labels) else "The main group"]
    parts = [_strongest(profiles, cluster) for cluster in range(k)]
    for _ in range(_MOST_EXTRAS):
        for twins in _twins(parts):
            for cluster, part in _telling_apart(profiles, twins, parts[twins[0]]).items():
                parts[cluster] = [*parts[cluster], part]
    sizes = np.bincount(profiles.labels + 1, minlength=k + 1)[1:]
    for twins in _twins(parts):
        for place, cluster in enumerate(sorted(twins, key=lambda cluster: -sizes[cluster])):
            parts[cluster].append(
                "main group" if not place else "smaller group" if len(twins) == 2 else f"group {place + 1}"
            )
    names = [", ".join(own) or "in between" for own in parts]
    return [name[0].upper() + name[1:] for name in names]


def _strongest(profiles: Profiles, cluster: int) -> list[str]:
    return list(dict.fromkeys(line.trait.brief or line.trait.phrase for line in profiles.lines(cluster)))[:2]


def _twins(parts: list[list[str]]) -> list[list[int]]:
    by_name = defaultdict(list)
    for cluster, own in enumerate(parts):
        by_name[frozenset(own)].append(cluster)
    return [clusters for clusters in by_name.values() if len(clusters) > 1]


def _telling_apart(profiles: Profiles, twins: list[int], said: list[str]) -> dict[int, str]:
    """For each of them where their levels or places differ, and else for the two that are furthest apart."""
    best: tuple[float, dict[int, str]] = (0.0, {})
    for title in sorted(profiles.feature_titles):
        traits = {each: profiles.traits[title][each] for each in twins if each in profiles.traits[title]}
        if len(traits) < 2:
            continue
        low, high = (end(traits, key=lambda cluster: traits[cluster].lead) for end in (min, max))
        gap, words = (
            traits[high].lead - traits[low].lead,
            {each: own.brief or own.phrase for each, own in traits.items()},
        )
        if traits[low].bar or traits[low].cell:
            gap = max(each.strength for each in traits.values())
            words = {each: word for each, word in words.items() if traits[each].strength and word not in said}
        elif words[low] == words[high] or {*words.values()} & {*said}:
            words = {low: f"lower {in_words(title)}", high: f"higher {in_words(title)}"}
        is_telling = words and (len(set(words.values())) > 1 or len(words) < len(twins))
        if is_telling and gap > best[0] and not {*words.values()} & {*said}:
            best = gap, words
    return best[1]
