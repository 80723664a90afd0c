"""Figures for notebooks. Each is one call, and returns a plotly figure."""

from secrets import token_hex
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covey.analysis.how_many import gather
from covey.analysis.numbering import cluster_name
from covey.analysis.profiles import find_traits
from covey.analysis.projection import project
from covey.analysis.run import Prepared
from covey.data.prepare import Prepare, as_frame
from covey.data.table import table_of
from covey.errors import CoveyError
from covey.metrics.pairs import pair_scores
from covey.plots.how_many import criteria_heatmap
from covey.plots.profiles import distribution_figure, silhouette_figure, traits_heatmap
from covey.plots.scatter import scatter_figure

__all__ = ["clusters", "distribution", "how_many", "profiles", "silhouettes"]


def clusters(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """The rows on a plane. `prepare` is a fitted `Prepare`, if the default is not wanted."""
    prepared = _prepared(table, prepare)
    return scatter_figure(project(prepared), prepared.X, _checked(labels, table))


def profiles(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """Each cluster's typical value of each feature."""
    prepared, labels = _prepared(table, prepare), _checked(labels, table)
    features, numbers = [each.name for each in prepared.preparation.encodings_], np.arange(labels.max() + 1)
    traits = find_traits(prepared.table.frame[features], labels, {})
    return traits_heatmap(traits, numbers, {number: cluster_name(number) for number in numbers.tolist()})


def distribution(column: pd.Series, labels: Any) -> go.Figure:
    """One column, by cluster."""
    return distribution_figure(as_frame(column.to_frame()).iloc[:, 0], _checked(labels, column), cluster_name)


def silhouettes(X: Any, labels: Any) -> go.Figure:
    """Of at most 10,000 rows."""
    return silhouette_figure(pair_scores(X, labels, 10_000).silhouettes, _checked(labels, X), cluster_name)


def how_many(table: Any, most: int = 15, prepare: Prepare | None = None) -> go.Figure:
    """What every criterion and estimator makes of each k."""
    return criteria_heatmap(gather(_prepared(table, prepare), most), most)


def _prepared(table: Any, prepare: Prepare | None) -> Prepared:
    frame = as_frame(table)
    prepare = prepare or Prepare().fit(frame)
    made = table_of(frame, "table")
    return Prepared(token_hex(), made, prepare, prepare.transform(frame), made, np.arange(len(frame)))


def _checked(labels: Any, table: Any) -> np.ndarray:
    labels = np.asarray(labels)
    if labels.shape != (len(table),) or labels.dtype.kind not in "iu":
        raise CoveyError("Labels must be one whole number per row.")
    return labels.astype(np.int32).clip(-1)
