"""Which clusters matter, in a few sentences."""

from collections.abc import Mapping

import numpy as np

from covey.analysis.describing.explanation import members_of
from covey.analysis.describing.overview import Figures, Overview, overview_of
from covey.analysis.describing.profiles import profile_rows, profiles_of
from covey.analysis.work.answer import Answer
from covey.data.cells.values import as_numbers
from covey.data.idioms import RECENCY, in_words
from covey.data.names import words_of
from covey.metrics.centres import cluster_means
from covey.wording import counted, listed, plural, quoted, share

_SIGNIFICANT = 0.05
_FEWEST = 10  # rows of a cluster that is held up as the highest or the lowest
_MOST_OUTCOMES = 2


def findings_of(answer: Answer, names: Mapping[int, str]) -> list[str]:
    """The first says which cluster to look at first."""
    overview = overview_of(answer)
    if answer.result.k < 2:
        return []
    figures = [each for each in overview.figures if np.isfinite(each.means[overview.numbers >= 0]).sum() > 1]
    outcomes = [_on_an_outcome(overview, each, names) for each in figures if each.is_outcome][:_MOST_OUTCOMES]
    takings = [
        _on_takings(overview, each, names) for each in figures if not each.is_outcome and each.shares is not None
    ]
    return [*outcomes, *takings, *_on_the_lapsed(answer, overview, names)] or _on_the_most_unusual(
        answer, overview, names
    )


def chance_in_words(figures: Figures) -> str:
    if np.isnan(figures.chance):
        return ""
    value = "p < 0.001" if figures.chance < 0.001 else f"p = {figures.chance:.2g}"
    verb = "more than" if figures.chance < _SIGNIFICANT else "no more than"
    return f"{figures.quantity.title} differs between the clusters by {verb} chance would give ({value})."


def _ends(overview: Overview, values: np.ndarray) -> tuple[int, int]:
    """The lines of the lowest cluster and of the highest. A handful of rows counts only if there is little else."""
    is_cluster = (overview.numbers >= 0) & np.isfinite(values)
    is_sizeable = is_cluster & (overview.sizes >= _FEWEST)
    values = np.where(is_sizeable if is_sizeable.sum() > 1 else is_cluster, values, np.nan)
    return int(np.nanargmin(values)), int(np.nanargmax(values))


def _on_an_outcome(overview: Overview, figures: Figures, names: Mapping[int, str]) -> str:
    if not figures.chance < _SIGNIFICANT:
        return chance_in_words(figures) or f"{figures.quantity.title} is the same in every cluster."
    low, high = _ends(overview, figures.means)
    title, show = figures.quantity.title, figures.quantity.show
    lowest, highest = (quoted(names[overview.numbers[line]]) for line in (low, high))
    text = (
        f"{title} is highest in {highest}, at {show(figures.means[high])} against {show(figures.overall)} overall, "
        f"and lowest in {lowest}, at {show(figures.means[low])}."
    )
    if figures.shares is None:
        return text
    part = f"{share(overview.shares[high])} of the {plural(overview.noun)}"
    whole = f"cases of {in_words(title)}" if figures.quantity.is_rate else "total"
    return f"{text} The first holds {part} and {share(figures.shares[high])} of the {whole}."


def _on_takings(overview: Overview, figures: Figures, names: Mapping[int, str]) -> str:
    assert figures.shares is not None
    _, high = _ends(overview, figures.means)
    part = f"{share(overview.shares[high])} of the {plural(overview.noun)}"
    name = quoted(names[overview.numbers[high]])
    takings = f"{share(figures.shares[high])} of all {in_words(figures.quantity.title).removeprefix('total ')}"
    return f"{name} is worth most per {overview.noun}: it has {part} and {takings}."


def _on_the_lapsed(answer: Answer, overview: Overview, names: Mapping[int, str]) -> list[str]:
    """Of the lapsed clusters, the one that spent most. Without amounts, the largest."""
    takings = next((each for each in overview.figures if not each.is_outcome and each.shares is not None), None)
    weights = overview.shares if takings is None or takings.shares is None else takings.shares
    weight_of = dict(zip(overview.numbers.tolist(), weights, strict=True))
    for title, traits in profiles_of(answer.result).traits.items():
        lapsed = [cluster for cluster, each in traits.items() if each.lead > 0.5 and each.middling is None]
        if RECENCY.fullmatch(words_of(title)) and lapsed:
            cluster = max(lapsed, key=lambda cluster: weight_of[answer.numbers[cluster]])
            trait, count = traits[cluster], counted(answer.result.sizes[cluster], overview.noun)
            name = quoted(names[answer.numbers[cluster]])
            typical = f"{in_words(title)} is typically {trait.inside}, against {trait.overall} overall"
            best = overview.numbers[_ends(overview, takings.means)[1]] if takings else answer.numbers[cluster]
            away, days = _away_as_long(answer, title, cluster, best)
            if away:
                first = f"the {counted(away, overview.noun)} of {quoted(names[best])} for whom it is {days:,} or more"
                return [f"{name} has stopped coming: for its {count}, {typical}. First win back {first}."]
            return [f"{name} is the one to win back: for its {count}, {typical}."]
    return []


def _away_as_long(answer: Answer, recency: str, lapsed: int, number: int) -> tuple[int, int]:
    """How many of another cluster have been away as long as a quarter of the lapsed one, and how long that is."""
    frame, labels = answer.result.prepared.table.frame, answer.result.labels
    if recency not in frame or number == answer.numbers[lapsed]:
        return 0, 0
    days, cluster = as_numbers(frame[recency]), list(answer.numbers).index(number)
    least = int(np.nanquantile(days[labels == lapsed], 0.25))
    return int((days[labels == cluster] >= least).sum()), least


def _on_the_most_unusual(answer: Answer, overview: Overview, names: Mapping[int, str]) -> list[str]:
    """With nothing to compare them by: the cluster whose middle is furthest from that of all rows."""
    result, profiles = answer.result, profiles_of(answer.result)
    X = result.prepared.X[profile_rows(result.labels)]
    sizes = np.bincount(profiles.labels + 1, minlength=result.k + 1)
    gaps = np.linalg.norm(cluster_means(X, profiles.labels + 1, sizes.clip(1))[1:] - X.mean(axis=0), axis=1)
    cluster = int(np.argmax(gaps + (gaps.max() + 1) * (result.sizes >= _FEWEST)))
    traits = [
        f"{each.phrase}, at {each.inside} against {each.overall} overall" for each, _ in profiles.lines(cluster)[:3]
    ]
    if not traits:
        return []
    members = members_of(result, cluster)[:3]
    examples = f", such as {listed(members)}" if members else ""
    name, count = quoted(names[answer.numbers[cluster]]), counted(result.sizes[cluster], overview.noun)
    return [f"{name} stands out most: {'; '.join(traits)}. It has {count}{examples}."]
