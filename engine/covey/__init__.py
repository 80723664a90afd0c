"""Exploratory clustering: read a table, prepare it, find its groups and score them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from covey.errors import CoveyError

if TYPE_CHECKING:
    from covey import describe, metrics, plot, spark
    from covey.data.preparing.prepare import Prepare
    from covey.data.sources.generate import make_mixture
    from covey.data.sources.shapes import make_shapes
    from covey.data.steps.summarise import Summarise
    from covey.data.table import read_table
    from covey.methods.auto.estimator import Auto
    from covey.methods.centres.kmeans import KMeans
    from covey.methods.centres.medoids import KMedoids
    from covey.methods.centres.mpckmeans import MPCKMeans
    from covey.methods.centres.xmeans import XMeans
    from covey.methods.covering.estimator import CoveringKMeans
    from covey.methods.density.dbscan import DBSCAN
    from covey.methods.density.hdbscan import HDBSCAN
    from covey.methods.kappa.estimator import KappaEnsemble
    from covey.methods.mixtures.gaussian_mixture import GaussianMixture
    from covey.methods.rspce.estimator import RSPCE
    from covey.methods.ssmd.estimator import SSMD
    from covey.methods.ssmd.rivals import AADBSCAN, CDBSCAN, SSDBSCAN
    from covey.methods.trees.hierarchical import Hierarchical

__all__ = [
    "AADBSCAN",
    "CDBSCAN",
    "DBSCAN",
    "HDBSCAN",
    "RSPCE",
    "SSDBSCAN",
    "SSMD",
    "Auto",
    "CoveringKMeans",
    "CoveyError",
    "GaussianMixture",
    "Hierarchical",
    "KMeans",
    "KMedoids",
    "KappaEnsemble",
    "MPCKMeans",
    "Prepare",
    "Summarise",
    "XMeans",
    "describe",
    "make_mixture",
    "make_shapes",
    "metrics",
    "plot",
    "read_table",
    "spark",
]

# Imported on first use, so that `covey --help` does not wait for numba and scikit-learn.
_HOMES = {
    "AADBSCAN": "covey.methods.ssmd.rivals",
    "Auto": "covey.methods.auto.estimator",
    "CDBSCAN": "covey.methods.ssmd.rivals",
    "CoveringKMeans": "covey.methods.covering.estimator",
    "DBSCAN": "covey.methods.density.dbscan",
    "GaussianMixture": "covey.methods.mixtures.gaussian_mixture",
    "HDBSCAN": "covey.methods.density.hdbscan",
    "Hierarchical": "covey.methods.trees.hierarchical",
    "KMeans": "covey.methods.centres.kmeans",
    "KMedoids": "covey.methods.centres.medoids",
    "KappaEnsemble": "covey.methods.kappa.estimator",
    "MPCKMeans": "covey.methods.centres.mpckmeans",
    "Prepare": "covey.data.preparing.prepare",
    "RSPCE": "covey.methods.rspce.estimator",
    "SSDBSCAN": "covey.methods.ssmd.rivals",
    "SSMD": "covey.methods.ssmd.estimator",
    "Summarise": "covey.data.steps.summarise",
    "XMeans": "covey.methods.centres.xmeans",
    "make_mixture": "covey.data.sources.generate",
    "make_shapes": "covey.data.sources.shapes",
    "read_table": "covey.data.table",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in __all__:
        return import_module(f"covey.{name}")
    raise AttributeError(f"module 'covey' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
