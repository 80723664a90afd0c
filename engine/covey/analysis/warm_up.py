"""Compile the kernels before anyone waits for them."""

from covey.analysis.recipe import Recipe
from covey.analysis.run import run
from covey.analysis.scores import scores_of
from covey.constraints.links import Link
from covey.data.sources import Sample


def warm_up() -> None:
    scores_of(run(Sample(), Recipe()))
    for method in ("auto", "rspce", "kmeans", "ssmd", "dbscan", "kappa", "covering"):
        run(Sample(), Recipe(method=method, links=(Link((0, 1), True),)))
