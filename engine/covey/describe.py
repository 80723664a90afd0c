"""Descriptions of clusters as DataFrames and text, for notebooks and scripts."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from covey.analysis.answer import Answer
from covey.analysis.describing.overview import overview_of
from covey.analysis.describing.profiles import profile_frame, profiles_of
from covey.analysis.outside import answer_from, checked_labels, prepared_from
from covey.data.prepare import Prepare
from covey.export.sql import case_of

__all__ = ["overview", "profiles", "sql"]


def overview(
    table: Any, labels: Any, prepare: Prepare | None = None, names: Mapping[int, str] | None = None
) -> pd.DataFrame:
    """A row for each cluster, with its name, size, outcomes and share of any amount.

    Parameters
    ----------
    table : DataFrame
        As it was given to `Prepare`.
    labels : array of int
        One for each row, with -1 for noise.
    prepare : Prepare, optional
        A fitted one, if the default roles and kinds are not wanted.
    names : mapping, optional
        By label, in place of the suggested names.
    """
    answer = _answer(table, labels, prepare, names)
    return overview_of(answer).frame(answer.names())


def profiles(table: Any, labels: Any, prepare: Prepare | None = None) -> pd.DataFrame:
    """Medians, means and shares of each column, for all rows and by cluster. The arguments are those of `overview`."""
    answer = _answer(table, labels, prepare, None)
    return profile_frame(profiles_of(answer.result), answer.numbers)


def sql(table: Any, labels: Any, prepare: Prepare | None = None, names: Mapping[int, str] | None = None) -> str:
    """One CASE that gives most rows their cluster's name, under a comment that says how many. See `overview`."""
    answer = _answer(table, labels, prepare, names)
    return case_of(answer, answer.names()).text()


def _answer(table: Any, labels: Any, prepare: Prepare | None, names: Mapping[int, str] | None) -> Answer:
    return answer_from(prepared_from(table, prepare), checked_labels(labels, table), names or {})
