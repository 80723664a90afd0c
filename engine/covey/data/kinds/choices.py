"""Several choices in one cell: Bus;Tram;Ferry."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from covey.data.aspects import Aspect, Tags
from covey.data.cells.values import WORDS, type_of
from covey.data.kinds.base import FLAG_STEP, Kind, Scaling, Values, head_of
from covey.data.kinds.category import levels_of

_SEPARATORS = (";", "|", "\n", ",", "/", "+", " ")
_AROUND = " \t\r[]{}'\""
_MOST_OPTIONS = 60
_LIST = re.compile(r"\[.*\]|\{[^:]*\}", re.DOTALL)  # as Python, JSON and PostgreSQL write them
_LIST_ITEM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,;|]+))""")
_CODES = re.compile(r"\d+([.,; ]+\d+)*")


@dataclass(frozen=True)
class Choices(Kind):
    """A flag for each option, as if the survey had given each a column."""

    key = "choices"
    title = "Several choices"
    reason = "Each option counts as a yes or no"
    reads = (*WORDS, "number")

    separator: str = ";"
    options: tuple[str, ...] = ()

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        if type_of(values) not in WORDS:
            return None
        head = head_of(values)
        cells = list(map(str, head.unique()))
        if _are_lists(cells, len(head)):
            return cls((name,), ",")
        separator = next((each for each in _SEPARATORS if _are_combinations(cells, each)), None)
        return cls((name,), separator) if separator else None

    @classmethod
    def chosen(cls, names: list[str], values: Values) -> list[Self]:
        found = []
        for name in names:
            text = "".join(map(str, head_of(values[name]).unique()))
            separator = next((each for each in _SEPARATORS[:-1] if each in text), ";")
            found.append(cls.recognise(name, values[name]) or cls((name,), separator))
        return found

    def fit(self, values: Values, scaling: Scaling) -> Self:
        return replace(self, options=self._commonest(values))

    def encode(self, values: Values) -> np.ndarray:
        return self._ticks(values, self.options) * FLAG_STEP

    def names(self) -> list[str]:
        return [f"{self.name}: {option}" for option in self.options]

    def blanks(self, values: Values) -> dict[str, np.ndarray]:
        return {}  # a blank ticks nothing

    def is_unusable(self, values: Values) -> bool:
        return bool(self.unseen(values)) and not self._ticks(values, self.options).any()

    def stand_ins(self, values: Values) -> None:
        return None

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        options = self.options or self._commonest(values)
        return [Tags(self.name, self._ticks(values, options), list(options), "picks", "does not pick")]

    def remarks(self) -> list[str]:
        return ["Split {} into a yes or no for each option."]

    def unseen(self, values: Values) -> dict[str, int]:
        known = set(map(str.lower, self.options))
        return {option: count for option, count in self._counts(values).items() if option.lower() not in known}

    def _counts(self, values: Values) -> Counter[str]:
        codes, cells = levels_of(values[self.name])
        counts, spellings = Counter[str](), dict[str, str]()
        for cell, count in zip(cells, np.bincount(codes).tolist(), strict=True):
            for option in _split(cell, self.separator):
                counts[spellings.setdefault(option.lower(), option)] += count
        return counts

    def _commonest(self, values: Values) -> tuple[str, ...]:
        counts = self._counts(values)
        return tuple(sorted(sorted(counts, key=lambda option: (-counts[option], option))[:_MOST_OPTIONS])) or ("",)

    def _ticks(self, values: Values, options: tuple[str, ...]) -> np.ndarray:
        codes, cells = levels_of(values[self.name])
        places = {option.lower(): place for place, option in enumerate(options)}
        ticks = np.zeros((len(cells), len(options) + 1), bool)  # the last takes all other options
        for row, cell in enumerate(cells):
            ticks[row, [places.get(option, -1) for option in _split(cell.lower(), self.separator)]] = True
        return ticks[codes, :-1]


def _split(cell: str, separator: str) -> list[str]:
    """A comma in brackets belongs to its option: "Social media (Facebook, TikTok)"."""
    if _LIST.fullmatch(cell) and separator == ",":
        return [option for parts in _LIST_ITEM.findall(cell[1:-1]) if (option := "".join(parts).strip())]
    if _CODES.fullmatch(cell):
        return re.findall(r"\d+", cell)
    parts = re.split(rf"{re.escape(separator)}(?![^(]*\))", cell) if "(" in cell else cell.split(separator)
    return [option for part in parts if (option := part.strip(_AROUND))]


def _are_lists(cells: list[str], rows: int) -> bool:
    """Unless they hold measurements, or codes that never recur, such as GUIDs in braces."""
    if not cells or not all(map(_LIST.fullmatch, cells)):
        return False
    options = Counter(option for cell in cells for option in _split(cell, ","))
    recur = len(cells) < rows or len(options) < options.total()
    return recur and not any(re.fullmatch(r"-?\d*\.\d+|[\[{].*", option) for option in options)


def _are_combinations(cells: list[str], separator: str) -> bool:
    """Distinct cells that mix a few options. In "Leeds, UK" each part keeps its place."""
    if sum(separator in cell for cell in cells) < max(2, len(cells) / 5):
        return False
    if separator == " " and not all(re.fullmatch(r"[\d ]+|\w*_[\w ]*|\w+", cell) for cell in cells):
        return False  # some survey tools part codes by spaces, but so does all prose
    lists = [_split(cell.lower(), separator) for cell in cells]
    counts = Counter(option for each in lists for option in each)
    common = sum(count for _, count in counts.most_common(_MOST_OPTIONS))
    firsts, laters = {each[0] for each in lists if each}, {option for each in lists for option in each[1:]}
    is_mixed = len(firsts & laters) >= max(1, min(len(laters), len(firsts), _MOST_OPTIONS) / 3)
    is_a_list = all(len(set(each)) == len(each) for each in lists) or separator in ";|"
    return len(counts) < len(cells) and common >= 0.6 * counts.total() and is_mixed and is_a_list
