"""What sets each cluster apart, in the table's own units."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from covey.analysis.cache import cache
from covey.analysis.run import Prepared, Result
from covey.data.aspects import Aspect, Trait, Traits
from covey.data.kinds.base import Kind
from covey.data.matrix import sample_rows
from covey.data.roles import AREA
from covey.data.titles import Titles
from covey.metrics.centres import cluster_means
from covey.progress import report

_ROWS = 20_000
_NOTABLE = 0.2
_MOST_DESCRIBED = 500  # features, and as many other columns


class Profiles(NamedTuple):
    labels: np.ndarray  # of the described rows
    features: list[Aspect]
    others: list[Aspect]
    traits: Traits
    feature_titles: set[str]  # those of the traits that come from features, or from the areas of a place

    @property
    def aspects(self) -> dict[str, Aspect]:
        return {each.name: each for each in self.features + self.others}

    def highlights(self, cluster: int) -> list[Trait]:
        """The strongest few among all described columns, and the next over-represented categories."""
        traits = self.notable(cluster, features_only=False)
        return traits[:4] + [each for each in traits[4:] if each.is_level][:2]

    def notable(self, cluster: int, features_only: bool = True) -> list[Trait]:
        found = [
            each[cluster]
            for title, each in self.traits.items()
            if cluster in each and (title in self.feature_titles or not features_only)
        ]
        return sorted((each for each in found if abs(each.lead) >= _NOTABLE), key=lambda each: -abs(each.lead))


def profile_rows(labels: np.ndarray) -> np.ndarray:
    """A sample that misses no cluster. It is random within each."""
    rows = sample_rows(len(labels), _ROWS)
    is_thin = np.bincount(labels[rows] + 1, minlength=labels.max() + 2) < 5
    return np.union1d(rows, np.flatnonzero(is_thin[labels + 1])[:2000]) if len(rows) < len(labels) else rows


def profiles_of(result: Result) -> Profiles:
    return cache.get(("profiles", result.key), lambda: find_profiles(result.prepared, result.labels))


def find_profiles(prepared: Prepared, labels: np.ndarray) -> Profiles:
    rows, preparation = profile_rows(labels), prepared.preparation
    features = _most_telling(prepared, rows, labels[rows])
    others = [
        preparation.kinds_[name]
        for role in ("label", "describe")
        for name, each in preparation.roles_.items()
        if each.role == role
    ][:_MOST_DESCRIBED]
    frame = prepared.table.frame[list({name: None for kind in features + others for name in kind.columns})].iloc[rows]
    titles = Titles(preparation.roles_)
    feature_aspects, feature_traits = _described(prepared, features, frame, labels[rows], titles)
    other_aspects, other_traits = _described(prepared, list(dict.fromkeys(others)), frame, labels[rows], titles)
    areas = {titles.of(name) for name, each in preparation.roles_.items() if each == AREA} & other_traits.keys()
    traits = feature_traits | other_traits
    return Profiles(labels[rows], feature_aspects, other_aspects, traits, feature_traits.keys() | areas)


def _described(
    prepared: Prepared, kinds: list[Kind], frame: pd.DataFrame, labels: np.ndarray, titles: Titles
) -> tuple[list[Aspect], Traits]:
    aspects, traits = [], Traits()
    for place, kind in enumerate(kinds):
        report("Describing the clusters", place / len(kinds))
        for named in prepared.preparation.aspects(kind, frame):
            aspect = replace(named, name=titles.of(named.name, kind.columns))
            aspects.append(aspect)
            traits |= aspect.traits(labels)
    return aspects, traits


def _most_telling(prepared: Prepared, rows: np.ndarray, labels: np.ndarray) -> list[Kind]:
    """Of thousands of features, those whose means differ most between the clusters."""
    encoder = prepared.preparation.encoder_
    if len(encoder.kinds) <= _MOST_DESCRIBED:
        return list(encoder.kinds)
    X, sizes = prepared.X[rows], np.bincount(labels + 1)
    means = cluster_means(X, labels + 1, sizes.clip(1))
    explained = sizes @ (means - X.mean(axis=0)) ** 2 / X.var(axis=0).clip(1e-300)
    by_feature = np.maximum.reduceat(explained, [block.start for block in encoder.blocks])
    return [encoder.kinds[place] for place in np.sort(np.argsort(-by_feature)[:_MOST_DESCRIBED])]


def suggested_names(profiles: Profiles, k: int) -> list[str]:
    """Each cluster's two strongest traits, or more where that would name two alike."""
    phrases = [[each.brief or each.phrase for each in profiles.notable(cluster)] for cluster in range(k)]
    names = []
    for own in phrases:
        count = next(
            (count for count in (2, 3) if sum(set(each[:count]) == set(own[:count]) for each in phrases) == 1), 3
        )
        name = ", ".join(own[:count]) or "near the average"
        names.append(name[0].upper() + name[1:])
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]
