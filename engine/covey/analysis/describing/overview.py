"""The clusters side by side: their sizes, and their outcomes and amounts over all rows."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from covey.analysis.cache import cache
from covey.analysis.describing.profiles import profile_rows, profiles_of
from covey.analysis.pipeline.run import Prepared
from covey.analysis.work.answer import Answer
from covey.analysis.work.aside import SET_ASIDE
from covey.data.aspects import Compared, takes_a_mean
from covey.data.names import words_of
from covey.data.titles import Titles

_MOST_OUTCOMES = 8
_TYPICAL_COLUMNS = 3
_Z = 1.96  # for 95%
_TAKINGS = re.compile(
    r"(.* )?(revenue|spend|spending|spent|sales|monetary|profit|turnover|clv|ltv|lifetime value)( value| \d+)?"
)
_OF_A_PERIOD = re.compile(r"(monthly|annual|yearly|total) (charges|fees|amount|value|payments?)")
_NO_TOTAL = re.compile(r"\b(mean|avg|average|median|per|score|share|rate|time|days|hours|minutes)\b")
_KNOWN_NOUNS = re.compile(
    r"customer|client|user|account|member|patient|student|employee|respondent|country|state|city|store|shop|product|school"
    r"|company|player|household|subscriber|supplier|donor|region|county|ticket|airport"
)


class Figures(NamedTuple):
    """One quantity, by line of the overview."""

    quantity: Compared
    is_outcome: bool  # it took no part in making the clusters, so its differences can be tested
    overall: float
    means: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    shares: np.ndarray | None  # of the total, where a total means something
    chance: float  # the p-value of the differences between the clusters; NaN if they are not tested

    @property
    def lifts(self) -> np.ndarray:
        return self.means / self.overall if self.overall > 0 else np.full(len(self.means), np.nan)


class Overview(NamedTuple):
    numbers: np.ndarray  # the clusters in order, and then noise and the rows set aside, if there are any
    sizes: np.ndarray
    figures: list[Figures]
    typicals: list[tuple[Compared, np.ndarray]]  # medians, means or shares of the features that tell most
    noun: str

    @property
    def shares(self) -> np.ndarray:
        return self.sizes / self.sizes.sum()

    def frame(self, names: Mapping[int, str]) -> pd.DataFrame:
        """Plain numbers, with rates and shares from 0 to 1."""
        columns = {"name": [names[each] for each in self.numbers.tolist()], "rows": self.sizes, "share": self.shares}
        for each in self.figures:
            title = each.quantity.title
            columns[f"{title}, {'rate' if each.quantity.is_rate else 'mean'}"] = each.means
            if each.is_outcome:
                columns |= {f"{title}, 95% low": each.lows, f"{title}, 95% high": each.highs}
            columns[f"{title}, lift"] = each.lifts
            if each.shares is not None:
                columns[f"{title}, share of total"] = each.shares
        for quantity, values in self.typicals:
            columns[f"{quantity.title}, {'rate' if quantity.is_rate else 'median'}"] = values
        return pd.DataFrame(columns, pd.Index(self.numbers, name="cluster"))


def overview_of(answer: Answer) -> Overview:
    return cache.get(("overview", answer.result.key, answer.numbers.tobytes()), lambda: _overview(answer))


def _overview(answer: Answer) -> Overview:
    prepared, labels = answer.result.prepared, answer.all_labels()
    counts = np.bincount(labels - SET_ASIDE)
    numbers = np.array(sorted(np.flatnonzero(counts) + SET_ASIDE, key=lambda number: (number < 0, abs(number))))
    lines = np.zeros(len(counts), int)
    lines[numbers - SET_ASIDE] = np.arange(len(numbers))
    lines, roles = lines[labels - SET_ASIDE], prepared.preparation.roles_
    outcomes = [name for name, each in roles.items() if each.role == "outcome"]
    figures = [_figures(each, True, lines, numbers) for name in outcomes for each in _quantities(prepared, name)]
    takings = [each for name in _takings(prepared) for each in _quantities(prepared, name) if not each.is_rate]
    figures = figures[:_MOST_OUTCOMES] + [_figures(each, False, lines, numbers) for each in takings[:1]]
    shown = {each.quantity.title for each in figures}
    telling = [each for each in _telling(answer) if each.title not in shown][
        : _TYPICAL_COLUMNS if figures else _TYPICAL_COLUMNS + 2
    ]
    typicals = []
    for each in telling if len(figures) < 2 else []:
        groups = pd.Series(each.numbers).groupby(answer.labels[profile_rows(answer.result.labels)])
        if each.is_rate:
            typical = groups.mean()
        elif takes_a_mean(each.numbers[~np.isnan(each.numbers)]):  # as on the cards
            each, typical = each._replace(title=f"Mean {each.title}"), groups.mean()
        else:
            typical = groups.median()
        typicals.append((each, typical.reindex(numbers).to_numpy()))
    return Overview(numbers, counts[numbers - SET_ASIDE], figures, typicals, _noun(prepared))


def _quantities(prepared: Prepared, name: str) -> list[Compared]:
    preparation, titles = prepared.preparation, Titles(prepared.preparation.roles_)
    aspects = preparation.aspects(preparation.kinds_[name], prepared.whole.frame)
    return [each._replace(title=titles.of(each.title)) for aspect in aspects for each in aspect.quantities()]


def _takings(prepared: Prepared) -> list[str]:
    """Columns of money that adds up, such as revenue. Money that comes in now is worth more than a total to date."""
    preparation, found = prepared.preparation, {}
    for name, each in list(preparation.roles_.items())[:500]:
        words = words_of(name)
        is_money = (_TAKINGS.fullmatch(words) or _OF_A_PERIOD.fullmatch(words)) and not _NO_TOTAL.search(words)
        if is_money and each.role in ("feature", "describe") and len(preparation.kinds_[name].columns) == 1:
            found[name] = not _TAKINGS.fullmatch(words), not words.startswith("monthly"), not words.startswith("total")
    return sorted(found, key=found.__getitem__)


def _telling(answer: Answer) -> list[Compared]:
    """Each cluster's strongest column comes before any one's second."""
    profiles = profiles_of(answer.result)
    aspects = {each.name: each for each in profiles.features}
    by_cluster = [[line.trait for line in profiles.lines(cluster)] for cluster in range(min(answer.result.k, 12))]
    names = dict.fromkeys(own[turn].column for turn in range(5) for own in by_cluster if turn < len(own))
    found = [aspects[name].quantities() for name in names if name in aspects]
    return [max(each, key=lambda one: _spread(one, profiles.labels)) for each in found if each]


def _spread(quantity: Compared, labels: np.ndarray) -> float:
    return float(np.nan_to_num(pd.Series(quantity.numbers).groupby(labels).mean().std()))


def _figures(quantity: Compared, is_outcome: bool, lines: np.ndarray, numbers: np.ndarray) -> Figures:
    groups = pd.Series(quantity.numbers).groupby(lines)
    counts, sums, means, deviations = (
        each.to_numpy() for each in (groups.count(), groups.sum(), groups.mean(), groups.std())
    )
    lows, highs = _wilson(sums, counts) if quantity.is_rate else _student(means, deviations, counts)
    adds_up = quantity.is_rate or (
        sums.sum() > 0 and quantity.notation.unit != "%" and not _NO_TOTAL.search(words_of(quantity.title))
    )
    shares = sums / sums.sum() if adds_up and sums.sum() else None
    tested = [own.dropna().to_numpy() for line, own in groups if numbers[line] >= 0 and own.count()]
    chance = _chance(tested, quantity.is_rate) if is_outcome else np.nan
    return Figures(quantity, is_outcome, sums.sum() / max(1, counts.sum()), means, lows, highs, shares, chance)


def _wilson(hits: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts = np.where(counts > 0, counts, np.nan)
    middle = (hits + _Z**2 / 2) / (counts + _Z**2)
    half = _Z * np.sqrt(hits * (counts - hits) / counts + _Z**2 / 4) / (counts + _Z**2)
    return middle - half, middle + half


def _student(means: np.ndarray, deviations: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    half = stats.t.ppf(0.975, (counts - 1).clip(1)) * deviations / np.sqrt(counts.clip(1))
    return means - half, means + half


def _chance(groups: list[np.ndarray], is_rate: bool) -> float:
    """By Pearson's chi-squared test for a rate, and by Kruskal and Wallis's for an amount."""
    if len(groups) < 2 or not np.ptp(np.concatenate(groups)):
        return np.nan
    if is_rate:
        return float(
            stats.chi2_contingency([[each.sum(), len(each) - each.sum()] for each in groups], correction=False).pvalue
        )
    return float(stats.kruskal(*groups).pvalue)


def _noun(prepared: Prepared) -> str:
    """A table with a column customerID has a customer in each row."""
    named = _KNOWN_NOUNS.match(words_of(prepared.column_with("id") or ""))
    return named[0] if named and not prepared.units.summary else prepared.whole.noun
