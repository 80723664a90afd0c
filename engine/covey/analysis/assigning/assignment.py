"""Give the rows of a new file, or the customers of a new log, the clusters that are known."""

from typing import NamedTuple

import numpy as np

from covey.analysis.assigning.labeller import Labelled, Labeller
from covey.analysis.pipeline.steps import log_of
from covey.analysis.work.aside import SET_ASIDE
from covey.data.names import matched_names
from covey.data.sources.catalogue import Source
from covey.data.steps.keep import Keep
from covey.data.steps.units import Units, units_of
from covey.data.table import Table

_UNLIKE_SPANS = 1.5  # times as long


class Assignment(NamedTuple):
    units: Units
    found: Labelled  # by unit
    notes: list[str]


def lasting_conditions(labeller: Labeller, table: Table) -> tuple[Keep, ...]:
    """A period belongs to the original file, and a condition on a column that is absent cannot be tested."""
    return tuple(each for each in labeller.keep if not each.is_period and matched_names([each.column], table.frame))


def is_a_log(labeller: Labeller, table: Table) -> bool:
    """A table that is summed up already is taken as it is."""
    return labeller.summary is not None and not labeller.has_features(table)


def assign(labeller: Labeller, source: Source, table: Table) -> Assignment:
    """`table` is `source` as the labeller read it. Only a log may be a sample."""
    summary = labeller.summary if is_a_log(labeller, table) else None
    units = units_of(log_of(source, table, labeller.reading), summary, lasting_conditions(labeller, table))
    assignment = assign_units(labeller, units)
    return assignment._replace(notes=[*table.file_doubts, *table.notes, *assignment.notes]) if summary else assignment


def assign_units(labeller: Labeller, units: Units) -> Assignment:
    found, notes = labeller.assign(units.table)
    assert found.is_unusual is not None
    labels = np.where(units.is_kept, found.labels, SET_ASIDE).astype(np.int32)
    if units.span and labeller.span and not 1 / _UNLIKE_SPANS <= units.span / labeller.span <= _UNLIKE_SPANS:
        notes.insert(
            0,
            f"This log covers {units.span:,.0f} days, and the clusters come from {labeller.span:,.0f}, so its "
            "counts and totals are not comparable. Give a log of about the same length, with the earlier months in it.",
        )
    return Assignment(units, Labelled(labels, found.is_unusual & units.is_kept, found.findings), notes)
