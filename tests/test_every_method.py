"""What holds for every method in the registry."""

import sys

import numpy as np
import pytest
from helpers import ari, blobs, cluster
from sklearn.utils.estimator_checks import check_estimator

from covey.methods.registry import METHODS
from covey.metrics import agreement
from covey.parameters import parameters_of
from covey.progress import Cancelled, Watch, watching

pytestmark = pytest.mark.parametrize("name", METHODS)
X, TRUTH = blobs([[0, 0], [14, 0], [5, 14]])
TOUCHING, _ = blobs([[0, 0, 0], [4, 0, 0], [0, 5, 1]], 8000)
FRAGMENTING = {"aadbscan", "xmeans"}  # one makes a cluster of each rim, and the other cuts up what is not round


def asking(name, k):
    return {} if METHODS[name].finds_k else {"n_clusters": k}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_checks(name):
    check_estimator(METHODS[name]())


def use_threads(count, monkeypatch):
    """In every module that has imported the number."""
    for name, module in list(sys.modules.items()):
        if name.startswith("covey.") and "THREADS" in vars(module):
            monkeypatch.setattr(module, "THREADS", count)


def test_the_same_labels_on_any_number_of_threads(name, monkeypatch):
    found = []
    for count in (1, 5):
        use_threads(count, monkeypatch)
        found.append(METHODS[name](random_state=1).fit(TOUCHING).labels_)
    assert np.array_equal(*found)


def test_can_be_cancelled_once_its_work_has_begun(name, monkeypatch):
    """The checkpoint that all methods share comes before `_survey`, so it does not count."""
    watch, survey = Watch(), METHODS[name]._survey

    def cancelled_survey(self, X):
        watch.cancelled = True
        survey(self, X)

    monkeypatch.setattr(METHODS[name], "_survey", cancelled_survey)
    with watching(watch), pytest.raises(Cancelled):
        METHODS[name]().fit(TOUCHING)


def test_every_slider_end_is_safe(name):
    for setting, declared in parameters_of(METHODS[name]).items():
        if isinstance(declared.default, tuple):
            values = [declared.default[:2]]
        else:
            values = list(declared.options) or [type(declared.default)(end) for end in (declared.low, declared.high)]
        for value in values:
            assert len(cluster(X, name, **{setting: value}).labels) == len(X)


@pytest.mark.parametrize("changed", [X * 1e-9, X * 1e9, X + 1e9], ids=["tiny", "huge", "far"])
def test_units_make_no_difference(name, changed):
    labels = cluster(changed, name, **asking(name, 3)).labels
    assert ari(TRUTH, labels) > 0.9
    assert ari(cluster(X, name, **asking(name, 3)).labels + 1, labels + 1) > 0.99


def test_a_far_outlier_hides_no_cluster(name):
    labels = cluster(np.vstack([X, [7000, 0]]), name, **asking(name, 3)).labels
    assert ari(TRUTH, labels[:-1]) > 0.9


def test_equal_rows_share_a_label(name):
    ratings = np.random.default_rng(0).integers(1, 6, (500, 3))
    for table in (ratings, np.arange(17)[:, None] % 9 * [1, 2], np.repeat([[0, 0], [1, 1]], 500, axis=0)):
        result = cluster(table, name, **asking(name, 10))
        distinct = len(np.unique(table, axis=0))
        assert len(np.unique(np.column_stack([table, result.labels]), axis=0)) == distinct >= result.k
    assert METHODS[name]().fit(np.ones((20, 2))).n_clusters_ == 1


def test_odd_shapes_of_table(name):
    wide, groups = blobs(np.repeat([[0], [5]], 60, axis=1), 20)
    single, halves = blobs([[0], [20]])
    for table, truth in ((np.column_stack([X, X.sum(axis=1)]), TRUTH), (wide, groups), (single, halves)):
        labels = cluster(table, name, **asking(name, truth.max() + 1)).labels
        scores = agreement(truth, labels)
        assert scores["Homogeneity"] > 0.95 and scores["ARI"] > (0.4 if name in FRAGMENTING else 0.85)
    assert len(cluster([[1.5, 2.5], [3.5, 0.5]], name).labels) == 2
