from itertools import combinations, product

import numpy as np
import pytest
from helpers import ari, blobs, file_of
from scipy.spatial.distance import cdist, pdist
from sklearn import metrics as peer
from sklearn.datasets import make_moons
from sklearn.mixture import GaussianMixture

from covey import CoveringKMeans, KappaEnsemble, KMeans, make_mixture
from covey.analysis.how_many.criteria import CRITERIA, ScoreCurve, curve_of
from covey.analysis.how_many.evidence import Evidence, gather, standing_of
from covey.analysis.how_many.sweep import sweep
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.methods.centres.blocks import Blocks
from covey.methods.centres.medoids import pam
from covey.methods.covering.covers import cover
from covey.methods.kappa import estimator as kappa
from covey.methods.kappa.search import local_search, quality, search
from covey.methods.mixtures.quick import Mixtures
from covey.metrics.many import agreement_matrix

random = np.random.default_rng(0)
FOUR = blobs([[0, 0], [9, 0], [0, 9], [14, 12]], 120, [0.6, 1, 1, 1.4])[0]


def standing(table, most=10):
    result = run(file_of(table), Recipe())
    return result.k, standing_of(result, gather(result.prepared, most), most)


@pytest.mark.parametrize("seed", range(10))
def test_subset_search_against_brute_force(seed):
    gains = np.random.default_rng(seed).normal(-0.2, 1, (9, 9))
    gains += gains.T
    subsets = [np.array(bits) for bits in product([False, True], repeat=9) if sum(bits) > 1]
    best = max(quality(gains, subset) for subset in subsets)
    assert quality(gains, search(gains)) == pytest.approx(best)
    assert quality(gains, local_search(gains)) >= 0.8 * best


def test_local_search_finds_a_planted_subset():
    planted = np.arange(30) % 3 == 0
    assert (search(np.where(np.outer(planted, planted), 0.3, -0.2)) == planted).all()


def test_the_kappa_threshold_only_searches_again(monkeypatch):
    model = KappaEnsemble(random_state=0).fit(FOUR)
    assert model.n_clusters_ == 4
    monkeypatch.delattr(kappa, "member_labels")
    assert model.adjust(FOUR, threshold="median", members=("pam", "lloyd", "average")).agreements_.shape[1:] == (3, 3)


def test_identical_members_all_agree():
    X = np.repeat([[0.0, 0], [50, 0]], 20, axis=0) + np.random.default_rng(0).normal(size=(40, 2))
    model = KappaEnsemble.as_published(max_clusters=2, random_state=0).fit(X)
    assert model.support_sentence().startswith("10 of 10 methods agree")


def test_unlike_members_count_bands():
    along = np.random.default_rng(0).uniform(0, 30, 600)
    X = np.column_stack([along, np.repeat([0, 4, 8], 200) + np.random.default_rng(1).normal(0, 0.2, 600)])
    model = KappaEnsemble(random_state=0).fit(X)
    assert (model.labels_.reshape(3, 200) == model.labels_[::200, None]).all() and model.n_clusters_ == 3


def test_the_levels_of_a_rating_are_no_clusters_to_the_ensemble():
    random = np.random.default_rng(0)
    X = np.column_stack([np.repeat([0, 4, 8], 300) + random.normal(0, 0.3, 900), random.integers(3, size=900) * 0.5])
    assert KappaEnsemble(random_state=0).fit(X).n_clusters_ == 3


def test_covers_by_hand():
    covers = cover(Blocks.of(X := np.array([[0.0], [4], [5], [6], [20]])))
    assert covers.labels_of(X).tolist() == [1, 0, 0, 0, 2]
    assert covers.centres[0] == 6 and covers.radii[0] == pytest.approx(4.6)


def test_covering_finds_k_and_beats_one_plus_plus_start():
    X, truth = make_mixture(4000, 2, 25)
    assert ari(truth, CoveringKMeans(random_state=0).fit(X).labels_) > 0.98
    usual = np.mean([KMeans(18, n_init=1, random_state=seed).fit(X).inertia_ for seed in range(5)])
    assert CoveringKMeans(18, random_state=0).fit(X).inertia_ <= usual


def test_pam_against_brute_force():
    X = blobs([[0, 0], [5, 0], [0, 5]], 7)[0]
    distances = cdist(X, X)
    best = min(distances[list(medoids)].min(axis=0).sum() for medoids in combinations(range(21), 3))
    assert distances[pam(X, distances, X[:3])].min(axis=0).sum() == pytest.approx(best)


def test_mixture_bic_against_scikit_learn():
    X = FOUR @ [[1, 0.5], [0, 1]]
    X = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).mean())
    ours = Mixtures(X).fit(KMeans(4, random_state=0).fit(X).labels_, pooling=1e-6)
    assert ours.bic == pytest.approx(GaussianMixture(4, reg_covar=1e-4, n_init=3, random_state=0).fit(X).bic(X), abs=1)


def test_criteria_against_their_definitions():
    swept = sweep(FOUR, 10)
    labellings = [fit.labels for fit in swept.fits]
    expected = {
        "Silhouette": lambda labels: peer.silhouette_score(FOUR, labels),
        "Calinski-Harabasz": lambda labels: peer.calinski_harabasz_score(FOUR, labels),
        "Davies-Bouldin": lambda labels: peer.davies_bouldin_score(FOUR, labels),
        "Point-biserial": lambda labels: np.corrcoef(pdist(FOUR), pdist(labels[:, None]) > 0)[0, 1],
    }
    for name, score in expected.items():
        assert curve_of(name, swept).values == pytest.approx([score(labels) for labels in labellings])
    assert agreement_matrix(labellings)[1, 5] == pytest.approx(peer.adjusted_rand_score(labellings[1], labellings[5]))
    assert (np.diff(curve_of("Elbow", swept).values) <= 0).all()
    for k in (3, 7):
        assert ari(labellings[k - 2], KMeans(k, init="stepwise", random_state=0).fit(FOUR).labels_) > 0.98


def test_the_evidence_and_the_dissent_are_counted():
    result = run(file_of(FOUR), Recipe())
    evidence = gather(result.prepared, 10)
    choices = [curve.choice for curve in evidence.curves.values()] + [*evidence.estimates.values()][1:]
    backing, dissent = standing_of(result, evidence, 10).sentences
    assert backing == f"{choices.count(4)} of {len(choices)} criteria and other methods choose 4."
    assert "3 is the choice of" in dissent and "Ball-Hall" in dissent


def test_the_edge_noise_and_shapes_that_k_means_cannot_draw():
    k, found = standing(make_mixture(1500, 2, 12, imbalance=1)[0], 11)
    assert k == 12 and found.is_at_the_edge
    for cloud in (random.normal(size=(600, 2)), random.random((600, 2)), random.lognormal(size=(600, 3))):
        assert standing(cloud)[0] == 1
    k, found = standing(make_moons(600, noise=0.06, random_state=0)[0])
    assert k == 2 and "does not draw these groups" in found.sentences[-1]


def test_nearly_equal_low_scores_are_a_weak_tie():
    values = np.array([0.03, 0.057, 0.061])
    evidence = Evidence(sweep(FOUR, 6), {"Silhouette": ScoreCurve(np.arange(2, 5), values, values, 4)}, {})
    sentences = standing_of(run(file_of(FOUR), Recipe()), evidence, 6).sentences
    assert "a tie between 3 and 4, with weak structure" in sentences[-1]


def test_an_undefined_criterion_says_why_and_the_rest_run():
    wide = sweep(random.normal(size=(20, 60)), 5)
    assert "rows per column" in curve_of("Mixture BIC", wide) and isinstance(curve_of("Silhouette", wide), ScoreCurve)
    twins = sweep(np.repeat([[0.0, 0], [1, 1]], 500, axis=0), 5)
    assert all(getattr(curve_of(name, twins), "choice", 2) <= 2 for name in CRITERIA)


def test_no_collapsed_mixture_wins_on_two_repeated_points():
    X = np.repeat([[0.0, 0], [1, 1]], 500, axis=0)
    two, five = (Mixtures(X).fit(start).bic for start in (np.arange(1000) // 500, np.arange(1000) // 200))
    assert np.isfinite(two) and two < five


def test_the_elbow_never_rises_on_unequal_blobs():
    X, _ = make_mixture(2000, 2, 4, imbalance=20, random_state=5)
    assert all((np.diff(curve_of("Elbow", sweep(X, 10, seed)).values) <= 0).all() for seed in range(5))
