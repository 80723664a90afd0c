"""A result as the user knows it: numbered, named, and over all rows of the file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from covey.analysis.describing.naming import names_of
from covey.analysis.pipeline.run import Result
from covey.analysis.work.aside import SET_ASIDE
from covey.analysis.work.numbering import Numbering, cluster_name, renumbered


@dataclass(frozen=True, eq=False)
class Answer:
    result: Result
    numbers: np.ndarray  # by cluster
    own_names: Mapping[int, str] = field(default_factory=dict)  # by number
    colours: np.ndarray | None = None  # by cluster, where they differ from the numbers

    @classmethod
    def numbered(cls, result: Result, numbering: Numbering, own_names: Mapping[int, str] | None = None) -> Self:
        numbers, colours = (np.array(each, np.int32) for each in numbering)
        return cls(result, numbers, own_names or {}, colours)

    @cached_property
    def numbering(self) -> Numbering:
        colours = self.numbers if self.colours is None else self.colours
        return Numbering(tuple(self.numbers.tolist()), tuple(colours.tolist()))

    @cached_property
    def colour_labels(self) -> np.ndarray:
        """Colours, by clustered row. Charts take these as their labels, with names from `by_colour`."""
        return renumbered(self.result.labels, np.array(self.numbering.colours))

    def by_colour(self, name_of: Callable[[int], str]) -> Callable[[int], str]:
        """From a way to name a number, a way to name a colour."""
        numbers = dict(zip(self.numbering.colours, self.numbering.numbers, strict=True)) | {-1: -1}
        return lambda colour: name_of(numbers[colour])

    @cached_property
    def labels(self) -> np.ndarray:
        """Numbers, by clustered row."""
        return renumbered(self.result.labels, self.numbers)

    def all_labels(self) -> np.ndarray:
        prepared = self.result.prepared
        labels = np.full(len(prepared.whole), SET_ASIDE, np.int32)
        labels[prepared.rows] = self.labels
        return labels

    def short_name(self, number: int) -> str:
        return self.own_names.get(number) or cluster_name(number)

    def names(self) -> dict[int, str]:
        """By number: the user's own, or else one suggested by what sets the cluster apart."""
        suggested = zip(self.numbers.tolist(), names_of(self.result), strict=True)
        return {SET_ASIDE: "Set aside", -1: "Noise"} | {
            number: self.own_names.get(number) or name for number, name in suggested
        }
