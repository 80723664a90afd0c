"""Links, generated shapes and drawings."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import packed
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import covey
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.work.aside import setting_aside
from covey.analysis.work.numbering import numbering_by
from covey.constraints.links import Link
from covey.data.preparing.preparation import Preparation
from covey.data.reading import Reading
from covey.data.sources.catalogue import Drawn, Generated, Sample
from covey.data.sources.drawing import CANVAS, points_of, stroke_along
from covey.data.sources.shapes import SHAPES
from covey.export.share import Analysis, from_text, to_text
from covey.lessons.registry import LESSONS

LINE = stroke_along([(20, 50), (120, 50)], 4, False)
FULL = Recipe(
    Reading(separator=",", header_row=1),
    Preparation("robust", False, {"species": "describe"}, {"petal_length": 2.0}, orders={"species": ("b", "a")}),
    "kappa",
    {"members": ("pam", "lloyd"), "threshold": "mean"},
    7,
    (Link((9, 2, 40), True), Link((5, 70), False, True)),
)


@pytest.mark.parametrize(
    "shared",
    [
        Analysis(Sample("iris"), setting_aside(FULL, 150, np.arange(150) > 100)),
        Analysis(Generated(500, shape="rings", random_state=4), Recipe(method="dbscan", settings={"eps": 2.3})),
        Analysis(Generated(), Recipe(links=(Link(tuple(range(0, 100_000, 10)), True),))),
        Analysis(Drawn((LINE,)), Recipe(), numbering_by([7, 0, 3])),
        replace(LESSONS["kmeans"]().with_start(False), step=3, reveal=True),
        LESSONS["densities"](eps=3.25, published=True),
    ],
)
def test_a_link_gives_back_what_went_in(shared):
    assert from_text(to_text(shared)) == shared


@pytest.mark.parametrize(
    "plain",
    [
        {"generated": {"rows": 10**9}, "recipe": {}},
        {"generated": {"columns": 5000}, "recipe": {}},
        {"generated": {"noise": float("nan")}, "recipe": {}},
        {"generated": {}, "recipe": {"method": "rspce", "settings": {"n_blocks": 10**6}}},
        {"generated": {}, "recipe": {"method": "kmeans", "settings": {"max_iter": 10**9}}},
        {"generated": {}, "recipe": {"links": [[[0, 1], False, False]] * 3000}},
        {"generated": {}, "recipe": {"aside": "not packed"}},
        {"sample": {"sample": "../pyproject"}, "recipe": {}},
        {"sample": {}, "recipe": {}, "numbering": [[0, 0], [1, 2]]},
        {"file": {"name": "a.csv", "data": "1,2"}, "recipe": {}},
        {"drawn": {"strokes": [[[[1, 1]], 3, False]] * 5000}, "recipe": {}},
        {"lesson": "agreement", "controls": {"k": 500}},
        {"lesson": "kmeans", "controls": {"centres": [[0, 0]] * 100}},
        {"lesson": "kmeans", "controls": {"padding": " " * 5_000_000}},
    ],
)
def test_a_link_cannot_ask_for_more_than_the_controls(plain):
    with pytest.raises(covey.CoveyError, match="This link is"):
        from_text(packed(plain))


def test_a_link_that_is_cut_short_says_so():
    text = to_text(Analysis(Sample("iris"), FULL))
    for length in range(len(text) - 1):
        with pytest.raises(covey.CoveyError, match="cut short"):
            from_text(text[:length])


def test_links_to_rows_that_the_table_lacks_are_refused_by_every_method():
    with pytest.raises(covey.CoveyError, match="names row 150"):
        run(Sample("iris"), Recipe(method="dbscan", links=(Link((0, 150), True),)))


@pytest.mark.parametrize("shape", sorted(SHAPES.keys() - {"uniform"}))
def test_shapes_keep_their_clusters_apart_and_their_share_of_noise(shape):
    X, labels = covey.make_shapes(shape, 2000, noise=0.1)
    assert X.shape == (2000, 2) and (labels < 0).sum() == 200
    assert cross_val_score(KNeighborsClassifier(), X[labels >= 0], labels[labels >= 0]).mean() > 0.98


def test_the_eraser_takes_the_points_under_it_and_no_others():
    before, after = points_of([LINE]), points_of([LINE, stroke_along([(70, 50)], 10, True)])
    assert abs(before[:, 1].mean() - 50) < 1 and np.ptp(before[:, 0]) > 95
    assert np.array_equal(after, before[cdist(before, [(70, 50)])[:, 0] > 10])


def test_a_brush_at_the_edge_leaves_every_point_on_the_canvas_and_piles_none_up():
    points = points_of([stroke_along([(-9, -9), (200, 0), (200, 200)], 20, False)])
    assert (points >= 0).all() and (points <= CANVAS).all()
    assert ((points == 0) | (points == CANVAS)).mean() < 0.01
