"""The one chart that best shows why a method gave its answer."""

from functools import singledispatch

import numpy as np
import plotly.graph_objects as go

from covey.analysis.pipeline.run import Prepared
from covey.analysis.views.projection import project
from covey.analysis.work.numbering import cluster_name, numbering_by
from covey.figures import density, levels
from covey.figures.methods import dendrogram_figure, kappa_heatmap, path_figure
from covey.figures.profiles import silhouette_figure
from covey.figures.rspce import balls_figure
from covey.methods.auto.estimator import Auto
from covey.methods.base import Clusterer
from covey.methods.covering.estimator import CoveringKMeans
from covey.methods.density.dbscan import DBSCAN
from covey.methods.kappa.estimator import KappaEnsemble
from covey.methods.rspce.estimator import RSPCE
from covey.methods.ssmd.estimator import SSMD
from covey.methods.ssmd.rivals import AADBSCAN, CDBSCAN
from covey.methods.trees.hierarchical import Hierarchical
from covey.metrics.pairs import pair_scores

_SILHOUETTE_ROWS = 10_000


@singledispatch
def evidence_figure(model: Clusterer, prepared: Prepared) -> go.Figure:
    """A method with no evidence of its own shows its rows' silhouettes."""
    return silhouette_figure(
        pair_scores(prepared.X, model.labels_, _SILHOUETTE_ROWS).silhouettes, model.labels_, cluster_name
    )


@evidence_figure.register
def _of_auto(model: Auto, prepared: Prepared) -> go.Figure:
    rows = project(prepared).rows
    nested = {title: labels[model.nearest_exemplars_[rows]] for title, labels in levels.nested_levels(model).items()}
    return levels.levels_figure(nested or {"The answer": model.labels_[rows]}, model.labels_[rows], cluster_name)


@evidence_figure.register
def _of_rspce(model: RSPCE, prepared: Prepared) -> go.Figure:
    return balls_figure(model, project(prepared), numbering_by(np.arange(model.n_clusters_)))


@evidence_figure.register
def _of_kappa(model: KappaEnsemble, prepared: Prepared) -> go.Figure:
    return kappa_heatmap(model, int(model.ks_[model.best_]))


@evidence_figure.register
def _of_covering(model: CoveringKMeans, prepared: Prepared) -> go.Figure:
    return path_figure(model.path_, model.n_clusters_)


@evidence_figure.register
def _of_density_levels(model: SSMD | AADBSCAN, prepared: Prepared) -> go.Figure:
    return density.levels_figure(model.k_distances_, model.levels_)


@evidence_figure.register
def _of_one_radius(model: DBSCAN | CDBSCAN, prepared: Prepared) -> go.Figure:
    return density.radius_figure(model.k_distances_, model.eps_).update_layout(height=340)


@evidence_figure.register
def _of_a_tree(model: Hierarchical, prepared: Prepared) -> go.Figure:
    return dendrogram_figure(model, model.labels_, lambda row: f"Row {row}")
