"""Covey on machines unlike this one, each in a process of its own."""

import os
import subprocess
import sys

import pytest

from covey.kernels.lanes import LANES

AGAINST_SCIKIT_LEARN = """
import numpy as np
from sklearn import cluster, metrics

import covey
from covey.kernels.lanes import LANES

X, _ = covey.make_mixture(1003, 3, 5, 3.0)  # the last tile is part empty at either width
ours, theirs = covey.KMeans(5, init=X[:5]).fit(X), cluster.KMeans(5, init=X[:5]).fit(X)
assert np.array_equal(ours.labels_, theirs.labels_)
assert np.isclose(covey.metrics.silhouette(X, ours.labels_), metrics.silhouette_score(X, ours.labels_))
ours, theirs = covey.DBSCAN(0.6).fit(X), cluster.DBSCAN(0.6).fit(X)
assert np.array_equal(ours.core_sample_indices_, theirs.core_sample_indices_)
print(LANES)
"""
WITHOUT_A_CACHE = """
import covey
from covey.kernels.centres import cluster_sums
from covey.kernels.jit import has_cache, is_compiled

print(has_cache(cluster_sums), is_compiled(cluster_sums), covey.metrics.inertia([[0], [2]], [0, 0]))
"""


def output_of(*arguments, **environment):
    done = subprocess.run([sys.executable, *arguments], env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode("cp1252").strip()


def test_both_widths_of_lanes_are_right_and_share_a_cache_folder():
    """This machine's width runs first, so its kernels are in the cache when the other width looks there."""
    for width in (LANES, {16: 32, 32: 16}[LANES]):
        assert output_of("-c", AGAINST_SCIKIT_LEARN, COVEY_LANES=str(width)) == str(width)


def test_it_runs_where_no_cache_folder_is_writable():
    """numba is left with one place to try, which lies under a file."""
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": f"{__file__}/cache"}
    assert output_of("-c", WITHOUT_A_CACHE, **nowhere) == "False False 2.0"


@pytest.mark.parametrize("command", [[], ["cluster"]], ids=["dashboard", "cluster"])
def test_help_on_a_windows_console(command):
    assert output_of("-m", "covey", *command, "--help", PYTHONIOENCODING="cp1252").startswith("usage: covey")
