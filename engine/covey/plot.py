"""Figures for notebooks. Each is one call, and returns a plotly figure."""

from secrets import token_hex
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pyarrow as pa

from covey.analysis.how_many import gather
from covey.analysis.numbering import cluster_name
from covey.analysis.profiles import find_profiles, profile_rows
from covey.analysis.projection import project, view_for
from covey.analysis.run import Prepared
from covey.data.inputs import read_input
from covey.data.prepare import Prepare
from covey.data.reading import Reading
from covey.data.steps.lines import Log
from covey.data.steps.units import units_of
from covey.data.table import Table
from covey.errors import CoveyError
from covey.metrics.pairs import pair_scores
from covey.plots.how_many import criteria_heatmap
from covey.plots.profiles import distribution_figure, silhouette_figure, traits_heatmap
from covey.plots.scatter import scatter_figure

__all__ = ["clusters", "distribution", "how_many", "profiles", "silhouettes"]


def clusters(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """The rows on a plane. `prepare` is a fitted `Prepare`, if the default is not wanted."""
    prepared, labels = _prepared(table, prepare), _checked(labels, table)
    return scatter_figure(project(prepared, view_for(prepared, labels)), prepared.X, labels)


def profiles(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """Each cluster's typical value of each feature."""
    prepared, labels = _prepared(table, prepare), _checked(labels, table)
    found, numbers = find_profiles(prepared, labels), np.arange(labels.max() + 1)
    traits = {title: each for title, each in found.traits.items() if title in found.feature_titles}
    return traits_heatmap(traits, numbers, {number: cluster_name(number) for number in numbers.tolist()})


def distribution(column: pd.Series, labels: Any) -> go.Figure:
    """One column, by cluster."""
    labels = _checked(labels, column)
    rows = profile_rows(labels)
    plan, values = Prepare().plan(column.iloc[rows].to_frame())
    (kind,) = plan.kinds.values()
    if not (aspects := kind.aspects(values, plan.formats[kind.name].unit)):
        raise CoveyError(f"“{kind.name}” has too many different values to draw.")
    return distribution_figure(aspects[0], labels[rows], cluster_name)


def silhouettes(X: Any, labels: Any) -> go.Figure:
    """Of at most 10,000 rows."""
    return silhouette_figure(pair_scores(X, labels, 10_000).silhouettes, _checked(labels, X), cluster_name)


def how_many(table: Any, most: int = 15, prepare: Prepare | None = None) -> go.Figure:
    """What every criterion and estimator makes of each k."""
    return criteria_heatmap(gather(_prepared(table, prepare), most), most)


def _prepared(table: Any, prepare: Prepare | None) -> Prepared:
    prepare = prepare or Prepare().fit(table)
    frame = pd.DataFrame({name: column.values for name, column in read_input(table)[1].items()}, copy=False)
    made = Table("table", pa.table({}), frame, "Generated", Reading())
    return Prepared(
        token_hex(), made, prepare, prepare.transform(table), units_of(Log(made), None, ()), np.arange(len(frame))
    )


def _checked(labels: Any, table: Any) -> np.ndarray:
    labels = np.asarray(labels)
    if labels.shape != (len(table),) or labels.dtype.kind not in "iu":
        raise CoveyError("Labels must be one whole number per row.")
    return labels.astype(np.int32).clip(-1)
