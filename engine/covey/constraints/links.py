"""A checked set of links."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from covey.errors import CoveyError
from covey.kernels.disjoint_set import components

MOST_CANNOT_LINKS = 5000


class Link(NamedTuple):
    """What a user says in one action: two rows are apart, or two or more are together."""

    rows: tuple[int, ...]
    together: bool
    is_drawn: bool = False  # from the reference labels, not by the user


class Contradiction(CoveyError):
    """`chain` is a path of must-links between two rows that cannot be linked."""

    def __init__(self, chain: list[int]) -> None:
        super().__init__(chain)
        self.chain = chain

    def __str__(self) -> str:
        return self.explain(lambda row: f"row {row}")

    def explain(self, name_of: Callable[[int], str]) -> str:
        names = [name_of(row) for row in self.chain]
        if len(names) == 1:
            return f"A row cannot be apart from itself ({names[0]})."
        path = " + ".join(names if len(names) <= 8 else [*names[:4], "…", *names[-3:]])
        return (
            f"The links contradict each other: {names[0]} and {names[-1]} are to be apart, but also together ({path})."
        )


class Links:
    """Rows that must-links connect form a group. Cannot-links hold between whole groups."""

    def __init__(self, n_rows: int, must: Any = None, cannot: Any = None) -> None:
        self.must, self.cannot = _as_pairs(must, n_rows), _as_pairs(cannot, n_rows)
        if len(self.cannot) > MOST_CANNOT_LINKS:
            raise CoveyError(f"There are {len(self.cannot):,} cannot-links, and the limit is {MOST_CANNOT_LINKS:,}.")
        self.rows, places = np.unique(np.vstack([self.must, self.cannot]), return_inverse=True)
        self.must_places, self.cannot_places = np.split(places.reshape(-1, 2), [len(self.must)])  # in `rows`
        roots, self.groups = np.unique(components(len(self.rows), self.must_places), return_inverse=True)
        self.n_groups = len(roots)
        apart = np.sort(self.groups[self.cannot_places], axis=1)
        if (clashes := apart[:, 0] == apart[:, 1]).any():
            raise Contradiction(_path(self.must, *self.cannot[clashes.argmax()].tolist()))
        self.apart = np.unique(apart, axis=0)

    def __len__(self) -> int:
        return len(self.must) + len(self.cannot)

    def holding(self, labels: np.ndarray) -> np.ndarray:
        """For the must-links and then the cannot-links. A link to noise does not hold."""
        must, cannot = labels[self.must], labels[self.cannot]
        same = np.concatenate([must[:, 0] == must[:, 1], cannot[:, 0] != cannot[:, 1]])
        return same & (np.vstack([must, cannot]) >= 0).all(axis=1)

    def broken(self, labels: np.ndarray) -> int:
        return int((~self.holding(labels)).sum())


def _as_pairs(given: Any, n_rows: int) -> np.ndarray:
    try:
        pairs = np.asarray([] if given is None else given if hasattr(given, "shape") else list(given))
    except (TypeError, ValueError):
        pairs = np.zeros(1)
    if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu"):
        raise CoveyError("Links must be pairs of row numbers, such as [(0, 5), (2, 9)].")
    if (outside := pairs[(pairs < 0) | (pairs >= n_rows)]).size:
        raise CoveyError(f"A link names row {outside[0]}, but the rows run from 0 to {n_rows - 1}.")
    return pairs.reshape(-1, 2).astype(np.int64)


def _path(pairs: np.ndarray, start: int, end: int) -> list[int]:
    adjacent = defaultdict(list)
    for a, b in pairs.tolist():
        adjacent[a].append(b)
        adjacent[b].append(a)
    towards_end, waiting = {end: end}, deque([end])
    while start not in towards_end:
        row = waiting.popleft()
        for other in adjacent[row]:
            if other not in towards_end:
                towards_end[other] = row
                waiting.append(other)
    path = [start]
    while path[-1] != end:
        path.append(towards_end[path[-1]])
    return path


def random_links(reference: np.ndarray, count: int, wrong: float = 0.0, seed: int = 0) -> list[Link]:
    """Random pairs of rows, and whether their labels agree. A larger count extends a smaller one's list.

    A share `wrong` of the answers is flipped. Pairs that would contradict earlier ones are passed over.
    """
    known, random = np.flatnonzero(reference >= 0), np.random.default_rng(seed)
    found: list[Link] = []
    for _ in range(20 * count if len(known) > 1 else 0):
        a, b = sorted(known[random.choice(len(known), 2, replace=False)].tolist())
        is_wrong = int((len(found) + 1) * wrong + 0.5) > int(len(found) * wrong + 0.5)
        link = Link((a, b), bool(reference[a] == reference[b]) != is_wrong, True)
        try:
            if wrong:
                Links(len(reference), *by_kind([*found, link]))
        except Contradiction:
            continue
        if link not in found:
            found.append(link)
        if len(found) == count:
            break
    return found


def by_kind(links: Sequence[Link]) -> tuple[np.ndarray, np.ndarray]:
    """As must-links and cannot-links."""
    must, cannot = (
        np.array([(link.rows[0], row) for link in links if link.together == kind for row in link.rows[1:]], np.int64)
        for kind in (True, False)
    )
    return must.reshape(-1, 2), cannot.reshape(-1, 2)
