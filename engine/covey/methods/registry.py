"""Every method by its name, in the picker's order."""

from covey.errors import CoveyError
from covey.methods.auto.estimator import Auto
from covey.methods.base import Clusterer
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

METHODS: dict[str, type[Clusterer]] = {
    "auto": Auto,
    "rspce": RSPCE,
    "kappa": KappaEnsemble,
    "covering": CoveringKMeans,
    "ssmd": SSMD,
    "kmeans": KMeans,
    "hierarchical": Hierarchical,
    "gmm": GaussianMixture,
    "dbscan": DBSCAN,
    "hdbscan": HDBSCAN,
    "kmedoids": KMedoids,
    "xmeans": XMeans,
    "cdbscan": CDBSCAN,
    "ssdbscan": SSDBSCAN,
    "aadbscan": AADBSCAN,
    "mpckmeans": MPCKMeans,
}
DEFAULT_METHOD = "auto"


def method_named(name: str) -> type[Clusterer]:
    if name not in METHODS:
        raise CoveyError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
