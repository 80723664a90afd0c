"""A short rule for each cluster, in the table's own units."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from covey.data.aspects import Condition
from covey.progress import checkpoint

_MOST_CONDITIONS = 3
_WORTH_A_CONDITION = 0.02
_ALMOST_ALL = 0.95


class Rule(NamedTuple):
    text: str
    precision: float  # the share of the rows that meet it which are in the cluster
    recall: float  # the share of the cluster that meets it
    warning: str  # if the cluster is nothing but a blank or a category
    rows: np.ndarray  # which meet it

    def in_words(self) -> str:
        return f"It catches {self.recall:.0%} of the cluster (recall) with {self.precision:.0%} precision."


def find_rules(
    conditions: Iterable[Condition], labels: np.ndarray, joint: str = " and ", caution: float = 1.0
) -> dict[int, Rule]:
    """Add the condition that raises the F-score most, up to three times. `caution` weighs precision over recall."""
    found = [(text, is_level, np.packbits(rows)) for text, is_level, rows in conditions]
    texts, kinds, masks = zip(*found, strict=True) if found else ((), (), ())
    bits, rules = np.array(masks), {}
    for cluster in np.unique(labels[labels >= 0]).tolist() if found else []:
        checkpoint()
        own, met = np.packbits(labels == cluster), np.packbits(np.ones(len(labels), bool))
        size, score, chosen, warning = _count(own), 0.0, list[int](), ""
        for step in range(_MOST_CONDITIONS):
            hits, meeting = _count(bits & (met & own)), _count(bits & met)
            scores = (1 + caution) * hits / (caution * meeting + size)
            for place in np.flatnonzero(hits >= _ALMOST_ALL * np.maximum(meeting, size)).tolist() if not step else []:
                warning = (
                    f"This cluster is little more than the rows where {texts[place]}." if kinds[place] else warning
                )
            if scores.max() < score + _WORTH_A_CONDITION and chosen:
                break
            chosen.append(int(scores.argmax()))
            score, met = scores.max(), met & bits[chosen[-1]]
        text = joint.join(texts[place] for place in chosen)
        precision, recall = float(_count(met & own) / max(1, _count(met))), float(_count(met & own) / size)
        rules[cluster] = Rule(text, precision, recall, warning, np.unpackbits(met, count=len(labels)).astype(bool))
    return rules


def _count(bits: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
