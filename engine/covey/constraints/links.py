"""A checked set of links."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from covey.errors import CoveyError
from covey.kernels.disjoint_set import components

MOST_CANNOT_LINKS = 5000
MOST_GROUP_NAMES = 80
CAUGHT_BY_ACCIDENT = 0.1  # rows of one cluster that are under this share of a lasso, and of their cluster


class Link(NamedTuple):
    """What a user says in one action: two rows are apart, two or more are together, or some have a name."""

    rows: tuple[int, ...]
    together: bool
    is_drawn: bool = False  # from the reference labels, not by the user
    name: str = ""  # rows with one name are together, and rows with different names apart

    @property
    def says_something(self) -> bool:
        return len(self.rows) >= (1 if self.name else 2)


class ByKind(NamedTuple):
    """As the arguments of `steer`."""

    must_link: np.ndarray
    cannot_link: np.ndarray
    named: dict[int, str]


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
    """Rows that must-links connect form a group. Cannot-links hold between whole groups. Names count as links."""

    def __init__(self, n_rows: int, must: Any = None, cannot: Any = None, named: Any = None) -> None:
        self.named = _as_names(named, n_rows)
        alike, unlike = _pairs_of_names(self.named)
        self.must = np.vstack([_as_pairs(must, n_rows), alike])
        self.cannot = np.vstack([_as_pairs(cannot, n_rows), unlike])
        if len(self.cannot) > MOST_CANNOT_LINKS:
            raise CoveyError(f"There are {len(self.cannot):,} cannot-links, and the limit is {MOST_CANNOT_LINKS:,}.")
        self.rows = np.union1d(np.vstack([self.must, self.cannot]), np.array(list(self.named), np.int64))
        self.must_places, self.cannot_places = (np.searchsorted(self.rows, each) for each in (self.must, self.cannot))
        roots, self.groups = np.unique(components(len(self.rows), self.must_places), return_inverse=True)
        self.n_groups = len(roots)
        apart = np.sort(self.groups[self.cannot_places], axis=1)
        clashes = apart[:, 0] == apart[:, 1]
        if clashes.any():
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
    except TypeError, ValueError:
        pairs = np.zeros(1)
    if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu"):
        raise CoveyError("Links must be pairs of row numbers, such as [(0, 5), (2, 9)].")
    outside = pairs[(pairs < 0) | (pairs >= n_rows)]
    if outside.size:
        raise CoveyError(f"A link names row {outside[0]}, but the rows run from 0 to {n_rows - 1}.")
    return pairs.reshape(-1, 2).astype(np.int64)


def _as_names(given: Any, n_rows: int) -> dict[int, Hashable]:
    if given is None:
        return {}
    if not hasattr(given, "items") or not all(isinstance(name, Hashable) for _, name in given.items()):
        raise CoveyError('Named rows must map row numbers to names, such as {0: "VIP", 9: "Student"}.')
    named = dict(given.items())
    _as_pairs([(row, row) for row in named], n_rows)
    if len(set(named.values())) > MOST_GROUP_NAMES:
        raise CoveyError(f"Rows can have at most {MOST_GROUP_NAMES} different names.")
    return {int(row): name for row, name in named.items()}


def _pairs_of_names(named: Mapping[int, Hashable]) -> tuple[np.ndarray, np.ndarray]:
    """Each row goes with the first of its name, and those are all apart."""
    first: dict[Hashable, int] = {}
    alike = [(first[name], row) for row, name in named.items() if first.setdefault(name, row) != row]
    unlike = list(combinations(first.values(), 2))
    return np.array(alike, np.int64).reshape(-1, 2), np.array(unlike, np.int64).reshape(-1, 2)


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


def by_kind(links: Sequence[Link]) -> ByKind:
    must: list[tuple[int, int]] = []
    cannot: list[tuple[int, int]] = []
    named: dict[int, str] = {}
    for link in links:
        if link.name:
            named |= dict.fromkeys(link.rows, link.name)
        else:
            (must if link.together else cannot).extend((link.rows[0], row) for row in link.rows[1:])
    return ByKind(np.array(must, np.int64).reshape(-1, 2), np.array(cannot, np.int64).reshape(-1, 2), named)
