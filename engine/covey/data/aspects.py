"""What can be said about a cluster. A column's kind chooses its aspects; cards, rules and charts only ask them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from covey.data.notation import Notation
from covey.wording import cited, is_sentence, quoted, spoken

_CUTS = 24
_MOST_CONDITIONS = 30
_SHOWN_LEVELS = 12
_TAGS_PER_CLUSTER = 4


class Trait(NamedTuple):
    column: str
    lead: float  # 0 if the cluster is like the other rows; 1 or -1 if this alone tells them apart
    phrase: str  # "high income"
    inside: str  # the cluster's typical value, or its share
    overall: str
    levels: tuple[tuple[str, float, float], ...] = ()  # of a category: each level, with its share and its lead
    brief: str = ""  # for the cluster's name, if not the phrase
    cell: str = ""  # for the heatmap, if `inside` means nothing without the phrase

    @property
    def is_level(self) -> bool:
        return bool(self.levels)


Traits = dict[str, dict[int, Trait]]  # by title and cluster


class Condition(NamedTuple):
    text: str
    is_level: bool  # it names a single level, or the blank
    rows: np.ndarray  # which meet it


class Boxes(NamedTuple):
    quantiles: np.ndarray  # clusters by 5%, 25%, 50%, 75% and 95%; NaN for a cluster of blanks
    notation: Notation


class Shares(NamedTuple):
    titles: list[str]
    shares: np.ndarray  # clusters by titles


class Lines(NamedTuple):
    titles: list[str]
    means: np.ndarray  # clusters by titles


@dataclass(frozen=True, eq=False)
class Aspect(ABC):
    """Of some rows. Their labels count from 0, with -1 for noise."""

    name: str

    @abstractmethod
    def traits(self, labels: np.ndarray) -> Traits: ...

    @abstractmethod
    def conditions(self) -> Iterator[Condition]:
        """Those that a rule may use."""

    @abstractmethod
    def distribution(self, labels: np.ndarray, clusters: list[int]) -> Boxes | Shares | Lines: ...


@dataclass(frozen=True, eq=False)
class Amounts(Aspect):
    numbers: np.ndarray  # NaN is blank
    notation: Notation

    def traits(self, labels: np.ndarray) -> Traits:
        is_known = ~np.isnan(self.numbers)
        numbers, labels = self.numbers[is_known], labels[is_known]
        if not len(numbers):
            return {}
        sizes = np.bincount(labels + 1)
        groups = np.split(numbers[np.argsort(labels, kind="stable")], sizes.cumsum()[:-1])
        leads, overall = rank_leads(numbers, labels), self.typical(numbers, numbers)
        traits = {
            cluster: self.trait(float(leads[cluster]), group, numbers)._replace(overall=overall.removeprefix("mean "))
            for cluster, group in enumerate(groups[1:])
            if len(group)
        }
        return {self.name: traits}

    def trait(self, lead: float, group: np.ndarray, numbers: np.ndarray) -> Trait:
        subject = f"on {quoted(self.name)}" if is_sentence(self.name) else spoken(self.name)
        phrase = f"{self.notation.adjectives[lead > 0]} {subject}"
        return Trait(self.name, lead, phrase, self.typical(group, numbers), "")

    def typical(self, group: np.ndarray, numbers: np.ndarray) -> str:
        # The median of a small count hides the difference: 0 children against 0.
        head = numbers[:500]
        if (head % 1 == 0).all() and np.ptp(numbers) <= 10:
            return f"mean {self.notation.show(group.mean())}"
        return self.notation.show(float(np.median(group)))

    def conditions(self) -> Iterator[Condition]:
        is_blank = np.isnan(self.numbers)
        if is_blank.any():
            yield Condition(f"{cited(self.name)} is blank", True, is_blank)
        if is_blank.all():
            return
        cuts = np.quantile(self.numbers[~is_blank], np.linspace(0.01, 0.99, _CUTS), method="lower")
        below, above = self.notation.comparisons
        for cut in sorted(set(map(self.notation.rounded, cuts))):
            text = self.notation.show(cut)
            yield Condition(f"{cited(self.name)} {above} {text}", False, self.numbers >= cut)
            yield Condition(f"{cited(self.name)} {below} {text}", False, self.numbers < cut)

    def distribution(self, labels: np.ndarray, clusters: list[int]) -> Boxes | Shares | Lines:
        quantiles = np.full((len(clusters), 5), np.nan)
        for place, cluster in enumerate(clusters):
            own = self.numbers[(labels == cluster) & ~np.isnan(self.numbers)]
            if len(own):
                quantiles[place] = np.quantile(own, [0.05, 0.25, 0.5, 0.75, 0.95])
        return Boxes(quantiles, self.notation)


@dataclass(frozen=True, eq=False)
class Levels(Aspect):
    """Each row has one."""

    codes: np.ndarray
    levels: list[str]  # "" is the blank

    def traits(self, labels: np.ndarray) -> Traits:
        """Each cluster's most over-represented level."""
        counts, titles = self._counts(labels), self._titles()
        shares, leads, overall = shares_and_leads(counts, counts.sum(axis=1))
        traits = {}
        for cluster in np.flatnonzero(counts[1:].sum(axis=1)).tolist():
            top = int(leads[cluster].argmax())
            levels = tuple(zip(titles, shares[cluster], leads[cluster], strict=True))
            inside, lead = f"{shares[cluster, top]:.0%}", float(leads[cluster, top])
            brief = f"{self.name}: {titles[top]}" if is_sentence(self.name) else ""
            traits[cluster] = Trait(self.name, lead, self._phrase(top), inside, f"{overall[top]:.0%}", levels, brief)
        return {self.name: traits}

    def conditions(self) -> Iterator[Condition]:
        titles = self._titles()
        for place in np.argsort(-np.bincount(self.codes))[:_MOST_CONDITIONS].tolist():
            yield Condition(f"{cited(self.name)} is {titles[place]}", True, self.codes == place)
            if len(self.levels) > 2:
                yield Condition(f"{cited(self.name)} is not {titles[place]}", False, self.codes != place)

    def distribution(self, labels: np.ndarray, clusters: list[int]) -> Shares:
        counts, titles = self._counts(labels)[np.add(clusters, 1)], self._titles()
        common = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:_SHOWN_LEVELS])
        return Shares([titles[each] for each in common], counts[:, common] / counts.sum(axis=1, keepdims=True))

    def _counts(self, labels: np.ndarray) -> np.ndarray:
        """Noise and then each cluster, by level."""
        width = len(self.levels)
        cells = (labels.astype(np.int64) + 1) * width + self.codes
        return np.bincount(cells, minlength=(int(labels.max()) + 2) * width).reshape(-1, width)

    def _is_flag(self) -> bool:
        return set(self.levels) - {""} in ({"True", "False"}, {"0", "1"})

    def _titles(self) -> list[str]:
        return [{"": "blank", "True": "yes", "False": "no"}.get(level, level) for level in self.levels]

    def _phrase(self, place: int) -> str:
        name, level = spoken(self.name), self.levels[place]
        if is_sentence(name):
            return f"{self._titles()[place]} for {quoted(name)}"
        if self._is_flag() and level:
            return name if level in ("True", "1") else f"no {name}"
        return f"{name} {level or 'blank'}"


@dataclass(frozen=True, eq=False)
class Tags(Aspect):
    """Each row has any number of them: ticked options, or words."""

    has: np.ndarray  # rows by tags
    tags: list[str]
    verb: str  # "picks" or "mentions"
    denial: str  # "does not pick"

    def traits(self, labels: np.ndarray) -> Traits:
        """Only a tag's presence describes a cluster."""
        shares, leads, overall = self._shares(labels)
        traits = {}
        for place in self._telling(leads):
            tag, title = self.tags[place], f"{self.name}: {self.tags[place]}"
            phrase, usual = f"{self.verb} “{tag}”", f"{overall[place]:.0%}"
            traits[title] = {
                cluster: Trait(self.name, max(0.0, lead), phrase, f"{share:.0%}", usual, brief=tag)
                for cluster, (share, lead) in enumerate(zip(shares[:, place], leads[:, place], strict=True))
            }
        return traits

    def conditions(self) -> Iterator[Condition]:
        for tag, rows in zip(self.tags, self.has.T, strict=True):
            yield Condition(f"{cited(self.name)} {self.verb} “{tag}”", False, rows)
            yield Condition(f"{cited(self.name)} {self.denial} “{tag}”", False, ~rows)

    def distribution(self, labels: np.ndarray, clusters: list[int]) -> Shares:
        shares, leads, _ = self._shares(labels)
        shown = self._telling(leads[clusters], _SHOWN_LEVELS + 4)
        return Shares([self.tags[place] for place in shown], shares[np.ix_(clusters, shown)])

    def _shares(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        sizes = np.bincount(labels + 1)
        counts = np.array([self.has[labels == cluster].sum(axis=0) for cluster in range(-1, len(sizes) - 1)])
        return shares_and_leads(counts, sizes)

    def _telling(self, leads: np.ndarray, most: int | None = None) -> list[int]:
        """Each cluster's first tag is chosen before any one's second, and they are listed cluster by cluster."""
        best = np.argsort(-leads, axis=1, kind="stable")[:, :_TAGS_PER_CLUSTER]
        chosen = list(dict.fromkeys(best.T.ravel().tolist()))[:most]
        return sorted(chosen, key=lambda place: (leads[:, place].argmax(), -leads[:, place].max()))


def rank_leads(numbers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """By cluster: how much more often one of its rows is above one of the others than below."""
    ranks, sizes = rankdata(numbers), np.bincount(labels + 1)
    mean_ranks = np.bincount(labels + 1, ranks) / sizes.clip(1)
    return (2 * (mean_ranks - (len(ranks) + 1) / 2) / (len(ranks) - sizes).clip(1))[1:]


def shares_and_leads(counts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From counts and sizes with noise first: each cluster's shares, their lead over the rest, and those of all."""
    totals, sizes = counts.sum(axis=0), sizes[:, None]
    shares = counts / sizes.clip(1)
    others = sizes.sum() - sizes
    leads = np.where(others > 0, shares - (totals - counts) / others.clip(1), 0)
    return shares[1:], leads[1:], totals / sizes.sum()
