"""Each lesson's data shows what its text says."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score

from covey.analysis.pipeline.run import fit
from covey.lessons.registry import LESSONS
from covey.parameters import parameters_of

KMEANS, WHY_K, SAMPLES, AGREEMENT, COVERING, DENSITIES, CONSTRAINTS = LESSONS.values()
END = 999


def drawn(lesson, panel=0):
    """The cluster in which each row is drawn."""
    labels = np.full(len(lesson.truth), -1)
    for trace in lesson.scene().panels[panel].figure.data:
        if trace.meta == "rows" and trace.name != "Noise":
            labels[np.asarray(trace.customdata)] = int(trace.name.split()[-1])
    return labels


def match(lesson, panel=0):
    return adjusted_rand_score(lesson.truth, drawn(lesson, panel))


def numbers(lesson):
    return [float(each) for each in re.findall(r"\d+(?:\.\d+)?", lesson.scene().answer)]


@pytest.mark.parametrize("kind", LESSONS.values())
def test_every_end_of_every_control_draws_a_valid_picture_and_only_reveal_tells_the_truth(kind):
    ends = {
        name: list(each.options) or [type(each.default)(each.low), type(each.default)(each.high)]
        for name, each in parameters_of(kind).items()
    }
    for *values, step in product(*ends.values(), (0, 1, 2, END)):
        lesson = kind(**dict(zip(ends, values, strict=True)), step=step)
        lesson.check()
        for panel in lesson.scene().panels:
            go.Figure(panel.figure.to_dict())
            assert "truth" not in panel.title and all(each.name != "True groups" for each in panel.figure.data)
            marks = [trace.marker for trace in panel.figure.data if trace.meta == "rows" and trace.name != "Noise"]
            assert len({each.symbol for each in marks}) >= min(len(marks), 3)
    revealed = replace(kind(), reveal=True)
    (outlines,) = (each for each in revealed.scene().panels[0].figure.data if each.name == "True groups")
    assert np.isnan(outlines.x).sum() == revealed.truth.max() + 1


@pytest.mark.parametrize("is_lucky", [True, False])
def test_kmeans_ends_where_scikit_learn_does_and_the_cost_never_rises(is_lucky):
    lesson = replace(KMEANS().with_start(is_lucky), step=END)
    peer = KMeans(4, init=np.array(lesson.centres), tol=0).fit(lesson.prepared.X)
    costs = lesson.scene().panels[1].figure.data[0].y
    assert adjusted_rand_score(peer.labels_, drawn(lesson)) == 1
    assert costs[-1] == pytest.approx(peer.inertia_)
    assert (np.diff(costs) <= 1e-9).all()
    assert lesson.scene().answer.startswith("Settled" if is_lucky else "Stuck")
    assert (match(lesson) > 0.99) == is_lucky


def test_kmeans_survives_centres_anywhere():
    random = np.random.default_rng(0)
    for count in range(1, 12):
        lesson = KMEANS()
        for x, y in random.integers(-2, 3, (count, 2)).tolist():
            lesson = lesson.with_centre(20.0 * x, 20.0 * y)
        first = replace(lesson, step=1)
        gaps = cdist(lesson.prepared.X, lesson.centres)
        assert np.allclose(gaps[np.arange(len(gaps)), drawn(first)], gaps.min(axis=1))
        assert replace(lesson, step=END).scene().answer.startswith(("Settled", "Stuck"))


def test_criteria_agree_on_far_blobs_and_scatter_on_near_ones():
    assert numbers(WHY_K())[:3] == [8, 8, 5]
    near = numbers(WHY_K(separation=2.0))
    assert near[0] <= 4 and len(near[2:]) >= 3
    nested = numbers(WHY_K(shape="nested"))
    assert nested[0] > 4 and nested[2] == 3 and 9 in nested[3:]
    even = WHY_K(shape="uniform")
    assert min(numbers(even)[2:]) > 1 and "shapeless" in even.scene().answer


def test_a_stray_ball_raises_the_published_k_for_good_and_support_drops_it():
    repaired, published = (
        [numbers(SAMPLES(published=each, step=step))[2] for step in range(3, 13)] for each in (False, True)
    )
    assert set(repaired) == {6} == {SAMPLES().truth.max() + 1}
    assert published == sorted(published) and (published[0], published[-1]) == (6, 7)
    shells = drawn(SAMPLES())
    shared = [np.bincount(SAMPLES().truth[shells == each]) for each in range(shells.max() + 1)]
    assert any((counts > 20).sum() > 1 for counts in shared)


def test_most_methods_agree_at_the_true_k_and_the_papers_rule_takes_a_coarser_one():
    grids = fit(AGREEMENT().prepared, AGREEMENT().scene().recipe).agreements_
    assert grids.mean(axis=(1, 2)).argmax() + 2 == numbers(AGREEMENT())[-1] == 5
    assert numbers(AGREEMENT(published=True))[-1] < 5
    assert match(AGREEMENT(k=5)) > 0.95


def test_covers_halve_the_rows_and_only_the_search_finds_k():
    sizes = np.bincount(fit(COVERING().prepared, COVERING().scene().recipe).covers_.labels_of(COVERING().prepared.X))
    shares = sizes / sizes[::-1].cumsum()[::-1]
    assert 0.4 < shares[:5].mean() < 0.6
    assert numbers(COVERING(step=END)) == [12] and match(COVERING(step=END)) > 0.98
    assert abs(numbers(COVERING(step=END, published=True))[0] - len(sizes)) <= 2 < 12 - len(sizes)


def test_no_radius_finds_all_four_groups_and_ssmd_does():
    X, truth = DENSITIES().prepared.X, DENSITIES().truth
    for eps in np.arange(0.5, 8.1, 0.25):
        labels = DBSCAN(eps).fit_predict(X)
        assert numbers(DENSITIES(eps=float(eps)))[0] == labels.max() + 1
        assert adjusted_rand_score(truth, labels) < 0.8 and numbers(DENSITIES(eps=float(eps)))[1] <= 2
    assert match(DENSITIES(), 1) > 0.97
    published = DENSITIES(published=True)
    assert int(published.scene().panels[1].title.split()[1]) > 50 and (drawn(published, 1) < 0).mean() > 0.5


def test_one_link_turns_the_cut_of_the_square():
    lesson = CONSTRAINTS(step=END)
    across, up = (lesson.prepared.X.mean(axis=0) < lesson.prepared.X).T
    assert adjusted_rand_score(across, drawn(lesson, 0)) > 0.95
    assert adjusted_rand_score(up, drawn(lesson, 1)) > 0.95


def test_a_contradiction_is_refused_with_its_chain_and_the_result_stays():
    last, before = (CONSTRAINTS(part="contradiction", step=step) for step in (3, 2))
    assert "A + B + C" in last.scene().answer
    assert np.array_equal(drawn(last, 1), drawn(before, 1))


def test_a_slip_joins_two_blobs_until_it_is_outvoted():
    steps = [CONSTRAINTS(part="wrong", step=step) for step in range(4)]
    assert [match(each, 1) > 0.95 for each in steps] == [True, False, True, True]
    assert drawn(steps[1], 1).max() <= 3 == len(set(drawn(steps[1], 1)))
    slip = steps[3].scene().recipe.links[0]
    assert len(set(drawn(steps[3], 1)[list(slip.rows)])) == 1


def test_chosen_questions_beat_random_ones():
    lesson = CONSTRAINTS(part="questions", step=END)
    _, chosen, random = numbers(lesson)
    assert chosen == pytest.approx(100 * match(lesson), abs=1)
    assert chosen > random + 10
