"""A name belongs to the rows that were given it, and shows on whichever cluster they make up."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from covey.analysis.pipeline.row_marks import marked_rows, rows_text
from covey.constraints.links import Link, by_kind
from covey.errors import CoveyError

MOST_NAMES = 500
_SAME_CLUSTER = 0.9  # the Jaccard similarity from which a new name corrects an old one, and does not join it


class Name(NamedTuple):
    text: str  # empty where the user took a name away
    rows: str  # a bit per row of the whole table; see analysis.aside


def with_name(names: Sequence[Name], is_named: np.ndarray, text: str) -> tuple[Name, ...]:
    """The names of coarser and finer clusters stay, for when those return."""
    kept = []
    for name in names:
        is_own = marked_rows(name.rows, len(is_named))
        if (is_own & is_named).sum() < _SAME_CLUSTER * (is_own | is_named).sum():
            kept.append(name)
    if len(kept) >= MOST_NAMES:
        raise CoveyError(f"A table can have at most {MOST_NAMES} cluster names.")
    return (*kept, Name(text, rows_text(is_named)))


def names_by_number(names: Sequence[Name], labels: np.ndarray) -> dict[int, str]:
    """A cluster takes a name if it has most of the named rows, and they are most of it. Of two, the closer wins."""
    sizes = np.bincount(labels[labels >= 0], minlength=1)
    inside: dict[int, list[Name]] = {}
    closest: dict[int, tuple[float, Name]] = {}
    for name in names:
        own = labels[marked_rows(name.rows, len(labels))]
        counts = np.bincount(own[own >= 0], minlength=1)
        number = int(counts.argmax())
        shared = counts[number]
        if 2 * shared <= len(own):
            continue
        inside.setdefault(number, []).append(name)
        similarity = shared / (len(own) + sizes[number] - shared)
        if 2 * shared > sizes[number] and (number not in closest or similarity >= closest[number][0]):
            closest[number] = similarity, name
    return {
        number: name.text
        for number, (similarity, name) in closest.items()
        if name.text and (similarity >= _SAME_CLUSTER or not _has_a_rival(name, inside[number], len(labels)))
    }


def names_of_examples(links: Sequence[Link], labels: np.ndarray) -> dict[int, str]:
    """A cluster takes the name of its named rows. Where a method ignores them, it must have all of one and no other."""
    named = by_kind([link for link in links if link.name]).named
    found = set(zip(labels[list(named)].tolist(), named.values(), strict=True))
    numbers, names = Counter(number for number, _ in found), Counter(name for _, name in found)
    return {number: name for number, name in found if number >= 0 and numbers[number] == names[name] == 1}


def _has_a_rival(name: Name, others: Sequence[Name], count: int) -> bool:
    """Where two named groups have merged, either name would be wrong for the other's rows."""
    is_own = marked_rows(name.rows, count)
    return any(other.text and is_own[marked_rows(other.rows, count)].mean() < 0.5 for other in others)
