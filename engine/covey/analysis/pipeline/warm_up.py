"""Compile the kernels before anyone waits for them. Run as a module, it compiles those that Auto needs last."""

import subprocess
import sys
from contextlib import nullcontext

import numpy as np

from covey.analysis.judging.scores import scores_of
from covey.analysis.judging.verdict import verdict_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.views.neighbour_map import neighbour_map
from covey.constraints.links import Link
from covey.data.sources.catalogue import Sample
from covey.kernels.borders import border_scores
from covey.kernels.jit import has_cache, is_compiled
from covey.methods.mixtures.quick import Mixtures
from covey.metrics.many import agreement_matrix, distance_scores
from covey.metrics.pairs import pair_scores


def is_first_launch() -> bool:
    return not is_compiled(border_scores)


def warm_up() -> None:
    """numba compiles one kernel at a time in a process, so a second process shares the work through its cache."""
    if not is_first_launch():
        verdict_of(run(Sample(), Recipe()))
        return
    with subprocess.Popen([sys.executable, "-m", __name__]) if has_cache(border_scores) else nullcontext():
        scores_of(run(Sample(), Recipe()))
    for method in ("auto", "rspce", "kmeans", "ssmd", "dbscan", "kappa", "covering"):
        run(Sample(), Recipe(method=method, links=(Link((0, 1), True),)))


def _compile_last_kernels() -> None:
    X, labels = np.random.default_rng(0).random((40, 2)), np.arange(40, dtype=np.int32) % 2
    Mixtures(X).fit(labels)
    agreement_matrix([labels, labels])
    distance_scores(X, [labels])
    border_scores(labels, np.zeros((40, 9), np.int32), X[:, 0].copy(), np.empty(9))
    pair_scores(X, labels)
    neighbour_map(X)


if __name__ == "__main__":
    _compile_last_kernels()
