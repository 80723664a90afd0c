"""Descriptions of clusters as DataFrames and text, for notebooks and scripts."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from covey.analysis.describing.overview import overview_of
from covey.analysis.describing.profiles import profile_frame, profiles_of
from covey.analysis.pipeline.outside import ARGUMENTS, answer_from, checked_labels, prepared_from
from covey.analysis.work.answer import Answer
from covey.data.preparing.prepare import Prepare
from covey.docstrings import with_arguments
from covey.export.sql import case_of

__all__ = ["overview", "profiles", "sql"]


@with_arguments(ARGUMENTS)
def overview(
    table: Any, labels: Any, prepare: Prepare | None = None, names: Mapping[int, str] | None = None
) -> pd.DataFrame:
    """A row for each cluster, with its name, size, outcomes and share of any amount.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> table = covey.read_table("sample_data/iris.csv")
    >>> X = covey.Prepare().fit_transform(table)
    >>> labels = covey.KMeans(3, random_state=0).fit_predict(X)
    >>> len(covey.describe.overview(table, labels))
    3
    """
    answer = _answer(table, labels, prepare, names)
    return overview_of(answer).frame(answer.names())


@with_arguments(ARGUMENTS)
def profiles(table: Any, labels: Any, prepare: Prepare | None = None) -> pd.DataFrame:
    """Medians, means and shares of each column, for all rows and by cluster.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> table = covey.read_table("sample_data/iris.csv")
    >>> X = covey.Prepare().fit_transform(table)
    >>> labels = covey.KMeans(3, random_state=0).fit_predict(X)
    >>> list(covey.describe.profiles(table, labels).columns)
    ['all', 0, 1, 2]
    """
    answer = _answer(table, labels, prepare, None)
    return profile_frame(profiles_of(answer.result), answer.numbers)


@with_arguments(ARGUMENTS)
def sql(table: Any, labels: Any, prepare: Prepare | None = None, names: Mapping[int, str] | None = None) -> str:
    """One CASE that gives most rows their cluster's name, under a comment that says how many.

    Returns
    -------
    str

    Examples
    --------
    >>> table = covey.read_table("sample_data/iris.csv")
    >>> X = covey.Prepare().fit_transform(table)
    >>> labels = covey.KMeans(3, random_state=0).fit_predict(X)
    >>> "CASE" in covey.describe.sql(table, labels)
    True
    """
    answer = _answer(table, labels, prepare, names)
    return case_of(answer, answer.names()).text()


def _answer(table: Any, labels: Any, prepare: Prepare | None, names: Mapping[int, str] | None) -> Answer:
    return answer_from(prepared_from(table, prepare), checked_labels(labels, table), names or {})
