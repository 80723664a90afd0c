"""What can be said about a cluster. A column's kind chooses its aspects; cards, rules and charts only ask them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from covey.data.idioms import for_a_count, for_a_level, for_an_end, in_words
from covey.data.leads import leads_by_ranks, middling_clusters, shares_and_leads
from covey.data.notation import Notation
from covey.wording import cited, is_sentence, quoted, share

_CUTS = 24
_MOST_CONDITIONS = 30
_SHOWN_LEVELS = 12
_TAGS_PER_CLUSTER = 4
_MOST_STEPS = 11  # of a scale that is drawn step by step
_MOST_RATES = 4


class Trait(NamedTuple):
    column: str
    lead: float  # 0 if the cluster is like the other rows; 1 or -1 if this alone tells them apart
    phrase: str  # "high income"
    inside: str  # the cluster's typical value, or its share
    overall: str
    levels: tuple[tuple[str, float, float], ...] = ()  # of a category: each level, with its share and its lead
    brief: str = ""  # for the cluster's name, if not the phrase
    cell: str = ""  # for the heatmap, if `inside` means nothing without the phrase
    bar: tuple[float, float] | None = None  # the cluster's share and that of all rows, if `inside` is one
    middling: float | None = None  # where the cluster lies between others: how closely its rows keep to that place
    by_row: Callable[[], np.ndarray] | None = None  # what it is about, to tell which traits say the same

    @property
    def strength(self) -> float:
        return abs(self.lead) if self.middling is None else self.middling

    @property
    def marks(self) -> tuple[float, float]:
        """From 0 to 1: the cluster's place, and that of all rows."""
        return self.bar or ((1 + self.lead) / 2, 0.5)

    @property
    def is_level(self) -> bool:
        return bool(self.levels)


type Traits = dict[str, dict[int, Trait]]  # by title and cluster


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
    is_scale: bool = False  # the titles are its steps, lowest first


class Lines(NamedTuple):
    titles: list[str]
    means: np.ndarray  # clusters by titles
    bands: np.ndarray  # the lower and the upper quartiles, each like the means


class Compared(NamedTuple):
    """Something that clusters can be compared by."""

    title: str
    numbers: np.ndarray  # NaN is blank
    notation: Notation
    is_rate: bool = False  # the numbers are 0 and 1

    def show(self, number: float) -> str:
        if np.isnan(number):
            return ""
        return share(number) if self.is_rate else self.notation.show(number)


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

    def quantities(self) -> list[Compared]:
        return []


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
        ranks = rankdata(numbers)
        leads, overall = leads_by_ranks(ranks, labels), self.typical(numbers, numbers).removeprefix("mean ")
        middling, traits = middling_clusters(ranks, labels, leads), {}
        for cluster, group in enumerate(groups[1:]):
            if len(group):
                trait = self.trait(float(leads[cluster]), group, numbers)
                if cluster in middling:
                    trait = self.in_the_middle(trait)._replace(middling=middling[cluster])
                traits[cluster] = trait._replace(overall=overall, by_row=lambda: self.numbers)
        return {self.name: traits}

    def trait(self, lead: float, group: np.ndarray, numbers: np.ndarray) -> Trait:
        phrase = for_a_count(self.name, lead > 0) or f"{self.notation.adjectives[lead > 0]} {self._subject}"
        return Trait(self.name, lead, phrase, self.typical(group, numbers), "", brief=for_an_end(self.name, lead > 0))

    def in_the_middle(self, trait: Trait) -> Trait:
        """For a cluster that has others on both sides, and so is neither high nor low."""
        return trait._replace(phrase=f"mid {self._subject}", brief="")

    def quantities(self) -> list[Compared]:
        return [Compared(self.name, self.numbers, self.notation)]

    @property
    def _subject(self) -> str:
        return f"on {quoted(self.name)}" if is_sentence(self.name) else in_words(self.name)

    def typical(self, group: np.ndarray, numbers: np.ndarray) -> str:
        if takes_a_mean(numbers):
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
        steps = np.unique(self.numbers[~np.isnan(self.numbers)])
        if len(steps) > 2 and np.ptp(steps) < _MOST_STEPS and not (steps % 1).any():
            return self._on_a_scale(
                [self.notation.show(step) for step in steps], np.searchsorted(steps, self.numbers), labels, clusters
            )
        quantiles = np.full((len(clusters), 5), np.nan)
        for place, cluster in enumerate(clusters):
            own = self.numbers[(labels == cluster) & ~np.isnan(self.numbers)]
            if len(own):
                quantiles[place] = np.quantile(own, [0.05, 0.25, 0.5, 0.75, 0.95])
        return Boxes(quantiles, self.notation)

    def _on_a_scale(self, steps: list[str], codes: np.ndarray, labels: np.ndarray, clusters: list[int]) -> Shares:
        """Among the rows that are not blank."""
        is_known = ~np.isnan(self.numbers)
        counts = np.array([np.bincount(codes[is_known & (labels == each)], minlength=len(steps)) for each in clusters])
        return Shares(steps, counts / counts.sum(axis=1, keepdims=True).clip(1), is_scale=True)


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
            brief = f"{self.name}: {titles[top]}" if is_sentence(self.name) else self._brief(top)
            traits[cluster] = Trait(
                self.name,
                lead,
                self._phrase(top),
                inside,
                f"{overall[top]:.0%}",
                levels,
                brief,
                bar=(float(shares[cluster, top]), float(overall[top])),
                by_row=partial(np.equal, self.codes, top),
            )
        return {self.name: traits}

    def quantities(self) -> list[Compared]:
        """The rate of a flag, of the rarer of two levels, or of each of a few."""
        filled = [place for place, level in enumerate(self.levels) if level]
        counts = np.bincount(self.codes, minlength=len(self.levels))
        chosen = sorted(filled, key=lambda place: -counts[place])[:_MOST_RATES]
        yes = [place for place in filled if self.levels[place].lower() in ("true", "1", "yes")]
        if len(filled) <= 2:
            chosen = yes or chosen[-1:]
        is_blank = ~np.isin(self.codes, filled) & (len(filled) > 1)  # a box that is ticked or left empty has no blanks
        return [
            Compared(
                self.name if chosen == yes else f"{self.name}: {self._titles()[place]}",
                np.where(is_blank, np.nan, self.codes == place),
                Notation("%"),
                is_rate=True,
            )
            for place in chosen
        ]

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
        name, level = in_words(self.name), self.levels[place]
        if is_sentence(name):
            return f"{self._titles()[place]} for {quoted(name)}"
        if (self._is_flag() and level) or level.lower().startswith("no ") or level.lower() in ("yes", "no"):
            return self._brief(place)
        return f"{name} {level or 'blank'}"

    def _brief(self, place: int) -> str:
        level = self.levels[place]
        if self._is_flag() and level:
            level = "yes" if level in ("True", "1") else "no"
        return for_a_level(self.name, level)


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
                cluster: Trait(
                    self.name, max(0.0, lead), phrase, f"{own:.0%}", usual, brief=tag, bar=(own, overall[place])
                )
                for cluster, (own, lead) in enumerate(zip(shares[:, place], leads[:, place], strict=True))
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


def takes_a_mean(known: np.ndarray) -> bool:
    """Of numbers with no blanks. The median of a rating or a small count hides the difference: 0 children against 0."""
    return bool(len(known) and (known[:500] % 1 == 0).all() and np.ptp(known) < _MOST_STEPS)
