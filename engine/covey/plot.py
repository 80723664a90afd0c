"""Figures for notebooks. Each is one call, and returns a plotly figure."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from covey.analysis.describing.overview import overview_of
from covey.analysis.describing.profiles import find_profiles, profile_rows
from covey.analysis.how_many.evidence import gather
from covey.analysis.pipeline.outside import ARGUMENTS, answer_from, checked_labels, prepared_from
from covey.analysis.views.projection import project, view_for
from covey.analysis.work.numbering import cluster_name
from covey.data.preparing.prepare import Prepare
from covey.docstrings import with_arguments
from covey.errors import CoveyError
from covey.figures.evidence import evidence_figure
from covey.figures.how_many import criteria_heatmap
from covey.figures.overview import overview_figure
from covey.figures.portraits import portraits_of
from covey.figures.profiles import distribution_figure, silhouette_figure, traits_heatmap
from covey.figures.scatter import scatter_figure
from covey.methods.base import Clusterer
from covey.metrics.pairs import pair_scores

__all__ = ["clusters", "distribution", "evidence", "how_many", "overview", "picture", "profiles", "silhouettes"]


@with_arguments(ARGUMENTS)
def clusters(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """The rows on a plane, coloured by cluster.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> table = covey.read_table("sample_data/iris.csv")
    >>> X = covey.Prepare().fit_transform(table)
    >>> labels = covey.KMeans(3, random_state=0).fit_predict(X)
    >>> figure = covey.plot.clusters(table, labels)
    """
    prepared, labels = prepared_from(table, prepare), checked_labels(labels, table)
    return scatter_figure(project(prepared, view_for(prepared, labels)), prepared.X, labels)


@with_arguments(ARGUMENTS)
def profiles(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """Each cluster's typical value of each feature.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> table = covey.read_table("sample_data/iris.csv")
    >>> X = covey.Prepare().fit_transform(table)
    >>> labels = covey.KMeans(3, random_state=0).fit_predict(X)
    >>> figure = covey.plot.profiles(table, labels)
    """
    prepared, labels = prepared_from(table, prepare), checked_labels(labels, table)
    found, numbers = find_profiles(prepared, labels), np.arange(labels.max() + 1)
    traits = {title: each for title, each in found.traits.items() if title in found.feature_titles}
    return traits_heatmap(traits, numbers, {number: cluster_name(number) for number in numbers.tolist()})


@with_arguments(ARGUMENTS)
def distribution(column: pd.Series, labels: Any) -> go.Figure:
    """One column, by cluster.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> table = covey.read_table("sample_data/iris.csv")
    >>> X = covey.Prepare().fit_transform(table)
    >>> labels = covey.KMeans(3, random_state=0).fit_predict(X)
    >>> figure = covey.plot.distribution(table.iloc[:, 0], labels)
    """
    labels = checked_labels(labels, column)
    rows = profile_rows(labels)
    plan, values = Prepare().plan(column.iloc[rows].to_frame())
    (kind,) = plan.kinds.values()
    aspects = kind.aspects(values, plan.formats[kind.name].unit)
    if not aspects:
        raise CoveyError(f"“{kind.name}” has too many different values to draw.")
    return distribution_figure(aspects[0], labels[rows], cluster_name)


@with_arguments(ARGUMENTS)
def silhouettes(X: Any, labels: Any) -> go.Figure:
    """Each row's silhouette, by cluster, for at most 10,000 rows.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> table = covey.read_table("sample_data/iris.csv")
    >>> X = covey.Prepare().fit_transform(table)
    >>> labels = covey.KMeans(3, random_state=0).fit_predict(X)
    >>> figure = covey.plot.silhouettes(X, labels)
    """
    return silhouette_figure(pair_scores(X, labels, 10_000).silhouettes, checked_labels(labels, X), cluster_name)


@with_arguments(ARGUMENTS)
def how_many(table: Any, most: int = 15, prepare: Prepare | None = None) -> go.Figure:
    """What every criterion and estimator makes of each k.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> figure = covey.plot.how_many(covey.read_table("sample_data/iris.csv"), most=8)
    """
    return criteria_heatmap(gather(prepared_from(table, prepare), most), most)


@with_arguments(ARGUMENTS)
def overview(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """The clusters compared by the first outcome or amount, or else by their size.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> table = covey.read_table("sample_data/iris.csv")
    >>> X = covey.Prepare().fit_transform(table)
    >>> labels = covey.KMeans(3, random_state=0).fit_predict(X)
    >>> figure = covey.plot.overview(table, labels)
    """
    answer = answer_from(prepared_from(table, prepare), checked_labels(labels, table), {})
    found = overview_of(answer)
    return overview_figure(answer, found, answer.names(), next(iter(found.figures), None))


@with_arguments(ARGUMENTS)
def picture(table: Any, labels: Any, prepare: Prepare | None = None) -> go.Figure:
    """Mean curves for curves, stacked bars for ratings, and otherwise a heatmap of the rows by cluster.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> table = covey.read_table("sample_data/iris.csv")
    >>> X = covey.Prepare().fit_transform(table)
    >>> labels = covey.KMeans(3, random_state=0).fit_predict(X)
    >>> figure = covey.plot.picture(table, labels)
    """
    answer = answer_from(prepared_from(table, prepare), checked_labels(labels, table), {})
    if not answer.result.k:
        raise CoveyError("Every row is noise.")
    return portraits_of(answer, answer.names().__getitem__)[0].figure


@with_arguments(ARGUMENTS)
def evidence(model: Clusterer, X: Any) -> go.Figure:
    """The method's own chart, such as RSPCE's balls or the Kappa ensemble's agreement.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> figure = covey.plot.evidence(covey.RSPCE(random_state=0).fit(X), X)
    """
    checked_labels(model.labels_, X)
    as_it_is = Prepare(scale="none", kinds={"*": "number"}, missing={"*": []}, roles={"*": "feature"}).fit(
        np.asarray(X)
    )
    return evidence_figure(model, prepared_from(np.asarray(X), as_it_is))
