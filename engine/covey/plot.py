"""Figures for notebooks. Each is one call, and returns a plotly figure."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covey.analysis.describing.overview import overview_of
from covey.analysis.describing.profiles import find_profiles, profile_rows
from covey.analysis.how_many import gather
from covey.analysis.numbering import cluster_name
from covey.analysis.outside import answer_from, checked_labels, prepared_from
from covey.analysis.projection import project, view_for
from covey.data.prepare import Prepare
from covey.errors import CoveyError
from covey.methods.base import Clusterer
from covey.metrics.pairs import pair_scores
from covey.plots.evidence import evidence_figure
from covey.plots.how_many import criteria_heatmap
from covey.plots.overview import overview_figure
from covey.plots.portraits import portraits_of
from covey.plots.profiles import distribution_figure, silhouette_figure, traits_heatmap
from covey.plots.scatter import scatter_figure

__all__ = ["clusters", "distribution", "evidence", "how_many", "overview", "picture", "profiles", "silhouettes"]


def clusters(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """The rows on a plane. `prepare` is a fitted `Prepare`, if the default is not wanted."""
    prepared, labels = prepared_from(table, prepare), checked_labels(labels, table)
    return scatter_figure(project(prepared, view_for(prepared, labels)), prepared.X, labels)


def profiles(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """Each cluster's typical value of each feature."""
    prepared, labels = prepared_from(table, prepare), checked_labels(labels, table)
    found, numbers = find_profiles(prepared, labels), np.arange(labels.max() + 1)
    traits = {title: each for title, each in found.traits.items() if title in found.feature_titles}
    return traits_heatmap(traits, numbers, {number: cluster_name(number) for number in numbers.tolist()})


def distribution(column: pd.Series, labels: Any) -> go.Figure:
    """One column, by cluster."""
    labels = checked_labels(labels, column)
    rows = profile_rows(labels)
    plan, values = Prepare().plan(column.iloc[rows].to_frame())
    (kind,) = plan.kinds.values()
    aspects = kind.aspects(values, plan.formats[kind.name].unit)
    if not aspects:
        raise CoveyError(f"“{kind.name}” has too many different values to draw.")
    return distribution_figure(aspects[0], labels[rows], cluster_name)


def silhouettes(X: Any, labels: Any) -> go.Figure:
    """Of at most 10,000 rows."""
    return silhouette_figure(pair_scores(X, labels, 10_000).silhouettes, checked_labels(labels, X), cluster_name)


def how_many(table: Any, most: int = 15, prepare: Prepare | None = None) -> go.Figure:
    """What every criterion and estimator makes of each k."""
    return criteria_heatmap(gather(prepared_from(table, prepare), most), most)


def overview(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """The clusters compared by the first outcome or amount, or else by their size."""
    answer = answer_from(prepared_from(table, prepare), checked_labels(labels, table), {})
    found = overview_of(answer)
    return overview_figure(answer, found, answer.names(), next(iter(found.figures), None))


def picture(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """Mean curves for curves, stacked bars for ratings, and otherwise a heatmap of the rows by cluster."""
    answer = answer_from(prepared_from(table, prepare), checked_labels(labels, table), {})
    if not answer.result.k:
        raise CoveyError("Every row is noise.")
    return portraits_of(answer, answer.names().__getitem__)[0].figure


def evidence(model: Clusterer, X: Any) -> go.Figure:
    """The method's own chart, such as RSPCE's balls or the Kappa ensemble's agreement. X is what it was fitted on."""
    checked_labels(model.labels_, X)
    as_it_is = Prepare(scale="none", kinds={"*": "number"}, missing={"*": []}, roles={"*": "feature"}).fit(
        np.asarray(X)
    )
    return evidence_figure(model, prepared_from(np.asarray(X), as_it_is))
