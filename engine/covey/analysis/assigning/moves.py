"""Who moved from which cluster to which between two periods, and who is new or gone."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from covey.analysis.assigning.assignment import assign_units
from covey.analysis.assigning.labeller import is_row_counter, labeller_of
from covey.analysis.describing.rows import typed_cells
from covey.analysis.work.answer import Answer
from covey.analysis.work.aside import SET_ASIDE
from covey.data.names import matched_names
from covey.data.steps.keep import Keep
from covey.data.steps.units import Units, units_of
from covey.wording import counted, share

NEW, GONE = "New", "Gone"
_ABSENT = SET_ASIDE - 1


class Moves(NamedTuple):
    ids: pd.Index
    before: np.ndarray  # cluster numbers, or `_ABSENT`
    after: np.ndarray
    noun: str

    def counts(self, names: Mapping[int, str]) -> pd.DataFrame:
        """From each cluster, in the rows, to each. The last row is the new, and the last column the gone."""
        counts = pd.crosstab(self.before, self.after)
        order = sorted({*counts.index, *counts.columns, _ABSENT}, key=lambda number: (number < 0, abs(number)))
        counts = counts.reindex(index=order, columns=order, fill_value=0)
        titles = [f"{number}: {names[number]}" if number >= 0 else names[number] for number in order[:-1]]
        return counts.set_axis([*titles, NEW]).set_axis([*titles, GONE], axis=1)

    def listing(self, names: Mapping[int, str]) -> pd.DataFrame:
        states = [self.before == _ABSENT, self.after == _ABSENT, self.before != self.after]
        return pd.DataFrame(
            {
                self.ids.name: self.ids,
                "before": pd.Series(self.before).map(names).fillna(""),
                "after": pd.Series(self.after).map(names).fillna(""),
                "change": np.select(states, ["new", "gone", "moved"], "stayed"),
            }
        )

    def in_words(self) -> str:
        is_new, is_gone = self.before == _ABSENT, self.after == _ABSENT
        both = int((~is_new & ~is_gone).sum())
        moved = int((self.before != self.after).sum() - is_new.sum() - is_gone.sum())
        return (
            f"Of {counted(both, self.noun)} in both periods, {moved:,} changed cluster "
            f"({share(moved / max(1, both))}). New: {is_new.sum():,}. Gone: {is_gone.sum():,}."
        )


def moves_between(
    id_column: str | None, before: tuple[Units, np.ndarray], after: tuple[Units, np.ndarray]
) -> Moves | None:
    """Each side has its labels. None unless both have IDs that name a row for good."""
    sides = [_by_id(id_column or "", *side) for side in (before, after)]
    if sides[0] is None or sides[1] is None:
        return None
    both = pd.concat(sides, axis=1, keys=["before", "after"]).fillna(_ABSENT).astype(int)
    return Moves(
        both.index.rename(id_column), both["before"].to_numpy(), both["after"].to_numpy(), before[0].table.noun
    )


def moves_since(answer: Answer, day: str) -> Moves | None:
    """Of a log: from the clusters that its rows up to that day give, to the present ones."""
    now, labeller = answer.result.prepared.units, labeller_of(answer)
    assert now.summary
    then = assign_units(labeller, units_of(now.log, now.summary, (*now.keep, Keep(now.summary.when, high=day))))
    return moves_between(labeller.id_column, (then.units, then.found.labels), (now, answer.all_labels()))


def _by_id(id_column: str, units: Units, labels: np.ndarray) -> pd.Series | None:
    table = units.table
    for name in matched_names([id_column], table.frame).values():
        rows = np.flatnonzero(units.is_kept)
        ids = typed_cells(table, rows, [name])[name].str.strip()
        if ids.is_unique and not is_row_counter(table, name):
            return pd.Series(labels[rows], ids.to_numpy())
    return None
