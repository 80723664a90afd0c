"""What sets each cluster apart, in the table's own units."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from covey.analysis.cache import cache
from covey.analysis.pipeline.run import Prepared, Result
from covey.data.aspects import Aspect, Trait, Traits
from covey.data.kinds.base import Kind
from covey.data.matrix import sample_rows
from covey.data.preparing.roles import AREA
from covey.data.titles import Titles
from covey.metrics.centres import cluster_means
from covey.progress import report
from covey.wording import listed

_ROWS = 20_000
_NOTABLE = 0.2
_OUTLINED = 10  # features for each cluster
_MOST_COMPARED, _COMPARED_ROWS = 24, 1000
_SAME = 0.9  # a rank correlation
_MOST_DESCRIBED = 500  # features, and as many other columns


class Line(NamedTuple):
    trait: Trait
    echoes: list[Trait]  # of other columns that say the same

    def echoes_in_words(self) -> str:
        return f"With it: {listed([each.phrase for each in self.echoes], 3)}" if self.echoes else ""


class Profiles(NamedTuple):
    labels: np.ndarray  # of the described rows
    features: list[Aspect]
    others: list[Aspect]
    traits: Traits
    feature_titles: set[str]  # those of the traits that come from features, or from the areas of a place
    outcome_titles: set[str]

    @property
    def aspects(self) -> dict[str, Aspect]:
        return {each.name: each for each in self.features + self.others}

    def highlights(self, cluster: int) -> list[Line]:
        """The strongest few among all described columns, and the next over-represented categories."""
        lines = self.lines(cluster, features_only=False)
        return lines[:4] + [each for each in lines[4:] if each.trait.is_level][:2]

    def lines(self, cluster: int, features_only: bool = True) -> list[Line]:
        """The notable traits, with those that say the same in one line."""
        lines: list[Line] = []
        signals: list[np.ndarray | None] = []
        for trait in self.notable(cluster, features_only)[:_MOST_COMPARED]:
            signal = _signal(trait)
            alike = [line for line, other in zip(lines, signals, strict=True) if _say_the_same(signal, other)]
            if alike:
                alike[0].echoes.append(trait)
            else:
                lines.append(Line(trait, []))
                signals.append(signal)
        return lines

    def notable(self, cluster: int, features_only: bool = True) -> list[Trait]:
        """A cluster that has all the rows has nothing to stand out from."""
        if not np.ptp(self.labels):
            return []
        found = [
            each[cluster]
            for title, each in self.traits.items()
            if cluster in each
            and title not in self.outcome_titles
            and (title in self.feature_titles or not features_only)
        ]
        return sorted((each for each in found if each.strength >= _NOTABLE), key=lambda each: -round(each.strength, 3))


def _signal(trait: Trait) -> np.ndarray | None:
    """Centred ranks of unit length, so that a product is a rank correlation."""
    if trait.by_row is None:
        return None
    values = trait.by_row()
    ranks = rankdata(values[:: len(values) // _COMPARED_ROWS + 1], nan_policy="omit")
    ranks = np.nan_to_num(ranks - ranks[~np.isnan(ranks)].sum() / max(1, (~np.isnan(ranks)).sum()))
    return ranks / (np.linalg.norm(ranks) or 1)


def _say_the_same(first: np.ndarray | None, second: np.ndarray | None) -> bool:
    return first is not None and second is not None and abs(first @ second) >= _SAME


def profile_rows(labels: np.ndarray) -> np.ndarray:
    """A sample that misses no cluster. It is random within each."""
    rows = sample_rows(len(labels), _ROWS)
    is_thin = np.bincount(labels[rows] + 1, minlength=labels.max() + 2) < 5
    return np.union1d(rows, np.flatnonzero(is_thin[labels + 1])[:2000]) if len(rows) < len(labels) else rows


def profiles_of(result: Result) -> Profiles:
    return cache.get(("profiles", result.key), lambda: find_profiles(result.prepared, result.labels))


def outlines_of(result: Result) -> Profiles:
    """The same for a glance. In a wide table, only each cluster's few most telling features are described."""
    kinds, labels = result.prepared.preparation.encoder_.kinds, result.labels
    if len(kinds) <= _OUTLINED * result.k:
        return profiles_of(result)

    def make() -> Profiles:
        rows = profile_rows(labels)
        places = np.argsort(-_gaps(result.prepared, rows, labels[rows])[1:])[:, :_OUTLINED]
        return find_profiles(result.prepared, labels, features=[kinds[place] for place in np.unique(places)])

    return cache.get(("outlines", result.key), make)


def find_profiles(
    prepared: Prepared, labels: np.ndarray, among: np.ndarray | None = None, features: list[Kind] | None = None
) -> Profiles:
    """`among` are the rows to compare, unless all."""
    rows = profile_rows(labels) if among is None else among[profile_rows(labels[among])]
    preparation = prepared.preparation
    features = features or _most_telling(prepared, rows, labels[rows])
    others = [
        preparation.kinds_[name]
        for role in ("outcome", "label", "describe")
        for name, each in preparation.roles_.items()
        if each.role == role
    ][:_MOST_DESCRIBED]
    frame = prepared.table.frame[list({name: None for kind in features + others for name in kind.columns})].iloc[rows]
    titles = Titles(preparation.roles_)
    feature_aspects, feature_traits = _described(prepared, features, frame, labels[rows], titles)
    other_aspects, other_traits = _described(prepared, list(dict.fromkeys(others)), frame, labels[rows], titles)
    areas = {titles.of(name) for name, each in preparation.roles_.items() if each == AREA} & other_traits.keys()
    traits = feature_traits | other_traits
    outcomes = {titles.of(name) for name, each in preparation.roles_.items() if each.role == "outcome"}
    return Profiles(labels[rows], feature_aspects, other_aspects, traits, feature_traits.keys() | areas, outcomes)


def _described(
    prepared: Prepared, kinds: list[Kind], frame: pd.DataFrame, labels: np.ndarray, titles: Titles
) -> tuple[list[Aspect], Traits]:
    aspects = []
    traits: Traits = {}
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
    by_feature = _explained(prepared, rows, labels)
    return [encoder.kinds[place] for place in np.sort(np.argsort(-by_feature)[:_MOST_DESCRIBED])]


def _explained(prepared: Prepared, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """By feature: the share of its spread that lies between the clusters."""
    return np.bincount(labels + 1) @ _gaps(prepared, rows, labels) / len(rows)


def _gaps(prepared: Prepared, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """By cluster, noise first, and feature: the squared gap from the overall mean, over the variance."""
    X, sizes = prepared.X[rows], np.bincount(labels + 1)
    starts = [block.start for block in prepared.preparation.encoder_.blocks]
    X -= X.mean(axis=0)
    variances = np.add.reduceat(np.einsum("ij,ij->j", X, X), starts) / len(X)
    return np.add.reduceat(cluster_means(X, labels + 1, sizes.clip(1)) ** 2, starts, axis=1) / variances.clip(1e-300)


def explained_by(prepared: Prepared, labels: np.ndarray) -> np.ndarray:
    rows = profile_rows(labels)
    return _explained(prepared, rows, labels[rows])


def makers_of(prepared: Prepared, labels: np.ndarray) -> pd.Series:
    """The features that make the clusters, strongest first, each with the share of its spread between them."""
    titles = Titles(prepared.preparation.roles_)
    names = [titles.of(kind.name, kind.columns) for kind in prepared.preparation.encoder_.kinds]
    return pd.Series(explained_by(prepared, labels), names).sort_values(ascending=False, kind="stable")


def differences(prepared: Prepared, labels: np.ndarray, first: int, second: int) -> list[tuple[str, str, str, float]]:
    """Between two clusters, the greatest first: a column, the value in each, and how well that tells them apart."""
    sides = np.where(labels == first, 0, np.where(labels == second, 1, -1)).astype(np.int32)
    found = []
    for title, traits in find_profiles(prepared, sides, np.flatnonzero(sides >= 0)).traits.items():
        if len(traits) < 2:
            continue
        own, other = traits[0], traits[1]
        if own.is_level:
            place = max(
                range(len(own.levels)),
                key=lambda place: (round(abs(own.levels[place][2]), 9), own.levels[place][0] == "yes"),
            )
            level, own_share, lead = own.levels[place]
            found.append((f"{title}: {level}", f"{own_share:.0%}", f"{other.levels[place][1]:.0%}", abs(lead)))
        else:
            found.append(
                (title, own.cell or own.inside, other.cell or other.inside, max(abs(own.lead), abs(other.lead)))
            )
    return sorted(found, key=lambda each: -each[3])


def profile_frame(profiles: Profiles, numbers: np.ndarray) -> pd.DataFrame:
    """A row for each column or level, and a column for all rows and for each cluster: means, medians and shares."""
    rows = {}
    for aspect in profiles.features + profiles.others:
        for title, values, _, is_rate in aspect.quantities():
            groups = pd.Series(values).groupby(profiles.labels)
            for statistic in ("mean",) if is_rate else ("median", "mean"):
                by_cluster = groups.agg(statistic).reindex(range(len(numbers)))
                rows[title, "share" if is_rate else statistic] = [pd.Series(values).agg(statistic), *by_cluster]
    index = pd.MultiIndex.from_tuples(rows, names=["column", "statistic"])
    frame = pd.DataFrame(list(rows.values()), index, ["all", *numbers.tolist()])
    return frame[["all", *sorted(numbers.tolist())]]
