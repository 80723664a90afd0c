"""A table and labels that came from elsewhere, as the values that descriptions and figures take."""

from collections.abc import Mapping
from secrets import token_hex
from typing import Any

import numpy as np

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import Prepared, Result
from covey.analysis.work.answer import Answer
from covey.analysis.work.aside import SET_ASIDE
from covey.data.preparing.prepare import Prepare
from covey.data.steps.lines import Log, table_in_memory
from covey.data.steps.units import Units, units_of
from covey.errors import CoveyError
from covey.methods.saved import SavedModel

# How `help()` describes the arguments of `covey.describe` and `covey.plot`.
ARGUMENTS = {
    "table": ("DataFrame", "The table as it was given to `Prepare`."),
    "labels": ("array of int", "Each row's cluster, with -1 for noise."),
    "prepare": ("Prepare, optional", "A fitted one, if the default roles and kinds are not wanted."),
    "names": ("mapping, optional", "Names by label, in place of the suggested ones."),
    "column": ("Series", "One column of the table."),
    "X": ("array of shape (rows, columns)", "The prepared rows that were clustered."),
    "model": ("a fitted method", "Such as `RSPCE` or `Hierarchical`."),
    "most": ("int", "The largest number of clusters to consider."),
}


def prepared_from(table: Any, prepare: Prepare | None) -> Prepared:
    """`prepare` is fitted, if it is given."""
    prepare, made = prepare or Prepare().fit(table), table_in_memory(table)
    return Prepared(
        token_hex(), made, prepare, prepare.transform(table), units_of(Log(made), None, ()), np.arange(len(made))
    )


def checked_labels(labels: Any, table: Any) -> np.ndarray:
    labels = np.asarray(labels)
    if labels.shape != (len(table),) or labels.dtype.kind not in "iu":
        raise CoveyError("Labels must be one whole number per row.")
    return labels.astype(np.int32).clip(-1)


def answer_from(
    prepared: Prepared, labels: np.ndarray, names: Mapping[int, str], colours: Mapping[int, int] | None = None
) -> Answer:
    """The labels' numbers stand as they are."""
    model, numbers = SavedModel.of_rows(prepared.X, labels), np.unique(labels[labels >= 0])
    result = Result(token_hex(), prepared, Recipe(), model, model)
    own_colours = np.array([(colours or {}).get(each, each) for each in numbers.tolist()], np.int32)
    return Answer(result, numbers, {number: name for number, name in names.items() if number in numbers}, own_colours)


def answer_of_new_rows(
    units: Units, labels: np.ndarray, choices: Mapping[str, Any], names: Mapping[int, str], colours: Mapping[int, int]
) -> Answer:
    """Of a file that a project has labelled. `choices` are the arguments of `Prepare`."""
    rows = np.flatnonzero(labels != SET_ASIDE)
    if len(rows) < 2:
        raise CoveyError("A report needs at least two labelled rows.")
    table, prepare = units.table.only(rows), Prepare(**choices)
    return answer_from(
        Prepared(token_hex(), table, prepare, prepare.fit_transform(table), units, rows), labels[rows], names, colours
    )
