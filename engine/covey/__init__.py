"""Exploratory clustering: read a table, prepare it, find its groups and score them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from covey.errors import CoveyError

if TYPE_CHECKING:
    from covey import metrics
    from covey.data.generate import make_mixture
    from covey.data.prepare import Prepare
    from covey.data.table import read_table
    from covey.methods.kmeans import KMeans
    from covey.methods.rspce.estimator import RSPCE

__all__ = ["RSPCE", "CoveyError", "KMeans", "Prepare", "make_mixture", "metrics", "read_table"]

# Imported on first use, so that `covey --help` does not wait for numba and scikit-learn.
_HOMES = {
    "KMeans": "covey.methods.kmeans",
    "Prepare": "covey.data.prepare",
    "RSPCE": "covey.methods.rspce.estimator",
    "make_mixture": "covey.data.generate",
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
