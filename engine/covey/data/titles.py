"""A short title for each column, for names, cards, charts and notes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

from covey.data.names import distinct_names
from covey.wording import cited, listed, shortened

_LONGEST = 40
_LONG_STEM = 20
_GRID_ROW = re.compile(r"(?P<stem>.+?)(?: ?\[(?P<bracketed>.+)\]|(?: [-–] |[?:] (?![-–(\[]))(?P<item>[^\[]+))")
_INSTRUCTION = re.compile(r"(?<=\?) \(.*\)$")  # "(tick all that apply)"


class Titles:
    """They are distinct. A long stem that several columns share is dropped, and what is still long is cut."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        parts = _stems_and_items([name for name in names if len(name) > _LONG_STEM])
        titles = {name: shortened(item, _LONGEST) for name, (_, item) in parts.items()}
        uses = Counter(titles.get(name, name) for name in names)
        for name, (stem, item) in parts.items():
            if uses[titles[name]] > 1:  # two grids may ask about the same things
                titles[name] = f"{shortened(stem, 24)} {shortened(item, 24)}" if stem else f"{name[:20]}…{name[-20:]}"
        unchanged = [name for name in names if name not in titles] if titles else []
        distinct = distinct_names([*unchanged, *titles.values()])[len(unchanged) :]
        self._titles = dict(zip(titles, distinct, strict=True))

    def of(self, name: str, columns: Sequence[str] = ()) -> str:
        """A name that is made from `columns`, like "Q1 to Q9", gets their titles."""
        if name in self._titles:
            return self._titles[name]
        for column in sorted({*columns[:1], *columns[-1:]} & self._titles.keys(), key=len, reverse=True):
            name = name.replace(column, self._titles[column])
        return name

    def listed(self, names: Iterable[str], last: str = "and") -> str:
        return listed([cited(self.of(name)) for name in names], last=last)


def _stems_and_items(names: list[str]) -> dict[str, tuple[str, str]]:
    """For the names that need a title: the stem that they share, if any, and the rest."""
    grids: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        parts = _GRID_ROW.fullmatch(name)
        if parts and len(parts["stem"]) >= _LONG_STEM:
            grids[parts["stem"]][name] = parts["bracketed"] or parts["item"]
    found: dict[str, tuple[str, str]] = {}
    for stem, items in grids.items():
        if len(items) > 1 and max(map(len, items)) > _LONGEST:
            found |= {name: (stem, item) for name, item in items.items()}
    others = sorted(name for name in names if len(name) > _LONGEST and name not in found)
    for pair in pairwise(others):
        words = zip(*(re.findall(r"[^ _]*[ _]", name) for name in pair), strict=False)
        stem = "".join(first for first, _ in takewhile(lambda both: both[0] == both[1], words))
        if len(stem) >= _LONG_STEM:
            found |= {name: (stem, f"…{name.removeprefix(stem)}") for name in pair if name not in found}
    return found | {name: ("", _INSTRUCTION.sub("", name)) for name in others if name not in found}
