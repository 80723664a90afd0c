"""A short rule for each cluster, in the table's own units."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from covey.analysis.profiles import has_levels, shown
from covey.data.cells.column import kind_of
from covey.data.encoding import as_numbers, levels_of
from covey.progress import checkpoint
from covey.wording import figure

_MOST_CONDITIONS = 3
_CUTS = 24
_LEVELS = 30
_WORTH_A_CONDITION = 0.02
_ALMOST_ALL = 0.95


class Rule(NamedTuple):
    text: str
    precision: float  # the share of the rows that meet it which are in the cluster
    recall: float  # the share of the cluster that meets it
    warning: str  # if the cluster is nothing but a blank or a category

    def in_words(self) -> str:
        return f"It catches {self.recall:.0%} of the cluster (recall) with {self.precision:.0%} precision."


def find_rules(frame: pd.DataFrame, labels: np.ndarray, units: Mapping[str, str]) -> dict[int, Rule]:
    """Add the condition that raises the F-score most, up to three times. Rows are sets of bits."""
    found = [
        each for name, values in frame.items() for each in _conditions(str(name), values, units.get(str(name), ""))
    ]
    texts, kinds, masks = zip(*found, strict=True) if found else ((), (), ())
    bits, rules = np.array(masks), {}
    for cluster in np.unique(labels[labels >= 0]).tolist() if found else []:
        checkpoint()
        own, met = np.packbits(labels == cluster), np.packbits(np.ones(len(labels), bool))
        size, score, chosen, warning = _count(own), 0.0, list[int](), ""
        for step in range(_MOST_CONDITIONS):
            hits, meeting = _count(bits & (met & own)), _count(bits & met)
            scores = 2 * hits / (meeting + size)
            for place in np.flatnonzero(hits >= _ALMOST_ALL * np.maximum(meeting, size)).tolist() if not step else []:
                warning = (
                    f"This cluster is little more than the rows where {texts[place]}." if kinds[place] else warning
                )
            if scores.max() < score + _WORTH_A_CONDITION and chosen:
                break
            chosen.append(int(scores.argmax()))
            score, met = scores.max(), met & bits[chosen[-1]]
        text = " and ".join(texts[place] for place in chosen)
        rules[cluster] = Rule(
            text, float(_count(met & own) / max(1, _count(met))), float(_count(met & own) / size), warning
        )
    return rules


def _count(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)


def _conditions(name: str, values: pd.Series, unit: str) -> Iterator[tuple[str, bool, np.ndarray]]:
    """Each with whether it names a single level, and the rows that meet it."""
    if has_levels(values):
        codes, levels = levels_of(values)
        for place in np.argsort(-np.bincount(codes))[:_LEVELS].tolist():
            level = {"": "blank", "True": "yes", "False": "no"}.get(levels[place], levels[place])
            yield f"{name} is {level}", True, np.packbits(codes == place)
            if len(levels) > 2:
                yield f"{name} is not {level}", False, np.packbits(codes != place)
        return
    numbers, is_date = as_numbers(values), kind_of(values) == "date"
    if (is_blank := np.isnan(numbers)).any():
        yield f"{name} is blank", True, np.packbits(is_blank)
    cuts = np.quantile(numbers[~is_blank], np.linspace(0.01, 0.99, _CUTS), method="lower") if not is_blank.all() else []
    # Cuts are rounded as they are printed, so that the figures are those of the rule as read.
    for cut in sorted({round(cut) if is_date or abs(cut) >= 100 else float(figure(cut)) for cut in cuts}):
        text = shown(cut, "date" if is_date else unit)
        yield f"{name} ≥ {text}", False, np.packbits(numbers >= cut)
        yield f"{name} < {text}", False, np.packbits(numbers < cut)
