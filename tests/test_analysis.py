import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import plotly.graph_objects as go
import pytest
from helpers import ari, blobs, cluster, file_of

from covey.analysis.cache import Cache
from covey.analysis.describing.profiles import profiles_of
from covey.analysis.judging.scores import scores_of
from covey.analysis.judging.verdict import verdict_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.views.projection import project
from covey.analysis.work.numbering import matched_numbers
from covey.data.sources.catalogue import Generated, Sample
from covey.figures.scatter import scatter_figure

random = np.random.default_rng(0)


@pytest.mark.parametrize(
    "cloud", [random.normal(size=(1500, 3)), random.random((1500, 2)), random.lognormal(size=(1500, 2))]
)
def test_a_shapeless_cloud_has_no_natural_clusters(cloud):
    result = cluster(cloud, "rspce")
    verdict = verdict_of(result)
    assert (result.k, verdict.headline) == (1, "No natural clusters.") and verdict.slice_k >= 2


def test_weak_structure_gets_the_best_split():
    X, truth = blobs(np.eye(3, 4) * 1.9, 500)
    result = cluster(X, "rspce")
    assert (result.fitted.n_clusters_, result.k) == (1, 3) and ari(truth, result.labels) > 0.5
    assert verdict_of(result).finding == "segments" and "split by k-means" in verdict_of(result).caution


def test_one_changed_cell_gives_a_fresh_result():
    X, _ = blobs([[0, 0], [20, 0]], 30_000)
    before = cluster(X, "kmeans", n_clusters=2).labels
    X[12_345, 0] = 20
    assert np.flatnonzero(cluster(X, "kmeans", n_clusters=2).labels != before).tolist() == [12_345]


def test_cheap_settings_share_the_costly_stage():
    first, second = (run(Sample("blobs"), Recipe(method="rspce", settings={"ball_threshold": t})) for t in (0.5, 3.0))
    assert first.fitted.balls_ is second.fitted.balls_ and first.k == 12 > second.k


def test_the_cache_is_bounded_and_counts_shared_arrays_once():
    cache, shared = Cache(25_000), np.zeros(1000)
    for key in range(5):
        cache.get(key, lambda: [shared])
    assert 8000 < cache.bytes < 9000
    for key in "abc":
        cache.get(key, lambda: np.zeros(1000))
    assert cache.bytes == 24_000 and cache.get(0, lambda: "made again") == "made again"


def test_work_asked_for_twice_at_once_is_done_once():
    cache, calls, barrier = Cache(1000), [], threading.Barrier(4)

    def ask(_):
        barrier.wait()
        return cache.get("key", lambda: calls.append(1) or threading.Event().wait(0.05) or 7)

    assert list(ThreadPoolExecutor(4).map(ask, range(4))) == [7] * 4 and calls == [1]


def test_clusters_keep_their_numbers():
    assert matched_numbers(np.array([2, 2, 0, 0, 0, 3, 1]), np.array([0, 0, 1, 1, 1, 1, 2])).tolist() == [1, 2, 0, 3]


def test_a_sampled_score_is_marked():
    scores = scores_of(run(Generated(rows=20_000), Recipe(method="rspce")))
    assert "sample" in scores["Silhouette"].remark and not scores["Inertia"].remark and scores["ARI"].value > 0.98


def test_traits_are_in_original_units():
    result = cluster({"pay": [10.5, 11, 12, 90, 91, 95.5] * 5, "kind": list("aaabbb") * 5}, "kmeans", n_clusters=2)
    traits = profiles_of(result).notable(result.labels[0])
    assert {(each.phrase, each.inside, each.lead) for each in traits} == {("low pay", "11", -1), ("kind a", "100%", 1)}


def test_marks_carry_their_rows_and_text_stays_text():
    X, _ = blobs([[0, 0], [20, 0], [0, 20]], 4000)
    result = run(file_of({"<a href=x>": X[:, 0], "%{x}": X[:, 1]}), Recipe(method="kmeans", settings={"n_clusters": 3}))
    figure = go.Figure(scatter_figure(project(result.prepared), result.prepared.X, result.labels).to_dict())
    assert (figure.layout.xaxis.title.text, figure.layout.yaxis.title.text) == ("&lt;a href=x&gt;", "%&#123;x}")
    third = scatter_figure(project(result.prepared), result.prepared.X, result.labels).data[2]
    assert (result.labels[third.customdata] == 2).all() and np.allclose(third.x, X[third.customdata, 0])
