"""Set rows aside, and keep the links and the number of clusters in step."""

from dataclasses import replace

import numpy as np

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.row_marks import kept_rows, rows_text
from covey.constraints.links import Link
from covey.errors import CoveyError
from covey.methods.centres.kmeans import MOST_ON_A_SLIDER
from covey.methods.neighbours.search import nearest_of
from covey.methods.registry import METHODS
from covey.parameters import parameters_of

SET_ASIDE = -2  # their label in exports


def moved_link(link: Link, places: np.ndarray) -> Link:
    """`places` gives each row's new place, or -1 for a row that has none."""
    rows = places[list(link.rows)]
    return link._replace(rows=tuple(rows[rows >= 0].tolist()))


def setting_aside(recipe: Recipe, count: int, is_dropped: np.ndarray) -> Recipe:
    """`is_dropped` marks rows among those that the recipe keeps. Links follow their rows."""
    if (~is_dropped).sum() < 2:
        raise CoveyError("That would leave fewer than two rows.")
    is_aside = np.ones(count, bool)
    is_aside[kept_rows(recipe.aside, count)[~is_dropped]] = False
    places = np.where(is_dropped, -1, np.cumsum(~is_dropped) - 1)
    links = [moved_link(link, places) for link in recipe.links]
    return replace(recipe, aside=rows_text(is_aside), links=tuple(link for link in links if link.says_something))


def keeping_the_rest(recipe: Recipe, labels: np.ndarray, is_dropped: np.ndarray) -> Recipe:
    """Where whole clusters go, k falls with them, so that no other is split. A lone cluster is there to be split."""
    method, left = METHODS[recipe.method], len(np.setdiff1d(labels[~is_dropped], [-1]))
    if "n_clusters" not in parameters_of(method) or left == len(np.setdiff1d(labels, [-1])):
        return recipe
    if left < 2 and not method.finds_k:
        return recipe
    return replace(recipe, settings=recipe.settings | {"n_clusters": min(left, MOST_ON_A_SLIDER) if left > 1 else 0})


def with_their_nearest(X: np.ndarray, drawn: np.ndarray, rows: list[int]) -> np.ndarray:
    """Marks `rows`. Where a chart shows only the `drawn` rows, each stands for the rows nearest to it."""
    drawn = np.union1d(drawn, rows)
    is_chosen = np.isin(drawn, rows)
    return is_chosen[nearest_of(X[drawn], X)] if len(drawn) < len(X) else is_chosen
