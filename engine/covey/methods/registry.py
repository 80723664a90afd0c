"""Every method by its name, in the picker's order."""

from covey.errors import CoveyError
from covey.methods.base import Clusterer
from covey.methods.kmeans import KMeans
from covey.methods.rspce.estimator import RSPCE

METHODS: dict[str, type[Clusterer]] = {
    "rspce": RSPCE,
    "kmeans": KMeans,
}
DEFAULT_METHOD = "rspce"


def method_named(name: str) -> type[Clusterer]:
    if name not in METHODS:
        raise CoveyError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
