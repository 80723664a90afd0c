import numpy as np
import pytest
from helpers import ari
from scipy.stats import gamma

from covey import RSPCE, make_mixture
from covey.analysis.judging import rspce_evidence as evidence
from covey.methods.rspce import estimator
from covey.methods.rspce.balls import Balls, merge_balls
from covey.methods.rspce.blocks import draw_blocks
from covey.methods.rspce.shells import shells


@pytest.mark.parametrize(("columns", "k"), [(2, 10), (2, 35), (10, 50), (60, 6)])
def test_finds_k(columns, k):
    X, truth = make_mixture(60_000, columns, k, random_state=k)
    model = RSPCE(random_state=0).fit(X)
    assert model.n_clusters_ == k and ari(truth, model.labels_) > 0.98


@pytest.mark.parametrize("columns", [1, 2, 10])
def test_one_gaussian_is_one_cluster(columns):
    assert RSPCE(random_state=0).fit(make_mixture(60_000, columns, 1)[0]).n_clusters_ == 1


def test_blocks_are_disjoint_when_they_can_be():
    assert len(np.unique(draw_blocks(1000, 100, 10, np.random.default_rng(0)))) == 1000
    assert all(len(set(block)) == 400 for block in draw_blocks(500, 5000, 10, np.random.default_rng(0)))


def test_shells_recover_a_gamma_mixture():
    truth = np.repeat([0, 1, 2], 1500)
    assert ari(truth, shells(gamma.rvs(np.array([30, 200, 600])[truth], random_state=0)).of_row) > 0.95


def test_merge_by_hand():
    centres = np.array([[0.0], [10], [1], [11.1], [0.5], [10.2], [30]])
    balls = Balls(centres, np.ones(7), np.full(7, 5.0), np.ones(7), np.array([0, 0, 1, 1, 2, 2, 2]))
    assert merge_balls(balls, 0.5, 0, False).centres.ravel() == pytest.approx([0.5, 10.1, 11.1, 30])
    assert merge_balls(balls, 0.5, 0.5, False).groups.tolist() == [0, 1, 0, -1, 0, 1, -1]
    assert merge_balls(balls, 0.6, 0.5, False).support.tolist() == [1, 1]


def test_the_ball_threshold_never_refits_the_blocks(monkeypatch):
    X, _ = make_mixture(3000, 2, 6)
    model, fresh = RSPCE(random_state=0).fit(X), RSPCE(ball_threshold=3, random_state=0).fit(X)
    monkeypatch.delattr(estimator, "cluster_block")
    assert model.adjust(X, ball_threshold=3).n_clusters_ < 6
    assert (model.labels_ == fresh.labels_).all()


def test_evidence():
    X, truth = make_mixture(30_000, 2, 8)
    model = RSPCE(block_size=2000, random_state=0).fit(X)
    assert (evidence.k_by_blocks(model)[-1] == 8).all()
    for known, source in ((truth, "column of labels"), (None, "held out")):
        reference = evidence.reference_for(model, X, known)
        check = evidence.check_ensembles(model, reference)[-1]
        assert source in reference.source and check.distances.ks_p > 0.9 and check.apn < 0.01 and check.adm < 0.1
    assert np.median([each.ks_p for each in evidence.check_blocks(model, X, None)[1]]) > 0.1


def test_apn_adm_and_z_by_hand():
    X = np.array([[0.0], [2], [6], [12]])
    reference = evidence.Reference(X, np.array([0, 0, 1, 1]), np.array([[1.0], [9]]), "")
    assert evidence.apn_and_adm(reference, np.array([[12.0], [2]])) == (0.25, 2)
    comparison = evidence.compare("", np.array([1.0, 3]), np.array([5.0, 7]))
    assert (comparison.ks, comparison.z) == (1, pytest.approx(-4 / np.sqrt(2)))
