"""The actions that change which rows are clustered: setting aside, going back, and taking up a pinned run."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.row_marks import kept_rows
from covey.analysis.pipeline.run import Result, prepare
from covey.analysis.pipeline.steps import units_for
from covey.analysis.steering.actions import check_links
from covey.analysis.work.aside import keeping_the_rest, moved_link, setting_aside
from covey.analysis.work.work import MOST_PINS, Work
from covey.constraints.links import Link
from covey.data.steps.keep import Keep
from covey.errors import CoveyError


def set_aside(work: Work, result: Result, is_dropped: np.ndarray) -> Work:
    """`is_dropped` marks rows of `result`."""
    prepared = result.prepared
    work.check_rows(prepared)
    if not is_dropped.any():
        return work
    recipe = setting_aside(prepared.settled(work.recipe), len(prepared.whole), is_dropped)
    return _narrowed_to(work, keeping_the_rest(recipe, result.labels, is_dropped))


def keep_only(work: Work, *conditions: Keep) -> Work:
    """Set aside whatever has no row left that passes these too."""
    recipe = replace(work.recipe, keep=(*work.recipe.keep, *conditions))
    is_kept = units_for(work.source, recipe).is_kept
    return _narrowed_to(work, setting_aside(recipe, len(is_kept), ~is_kept[kept_rows(recipe.aside, len(is_kept))]))


def _narrowed_to(work: Work, recipe: Recipe) -> Work:
    return replace(work, recipe=recipe.setting(alternative=0), way_back=(*work.way_back, work.recipe), skipped=())


def _count(work: Work) -> int:
    """Of the rows before any was set aside. All the work's recipes have the same."""
    return len(units_for(work.source, work.recipe).table)


def go_back(work: Work) -> Work:
    """To the recipe before the last setting aside, with every change of links made since."""
    if not work.recipe.aside:
        return work
    wider = work.way_back[-1] if work.way_back else replace(work.recipe, links=(), aside="", keep=())
    links = _merged_links(wider, work.recipe, _count(work))
    if links != wider.links:
        try:
            check_links(prepare(work.source, wider), links)
        except CoveyError as error:
            raise CoveyError(f"Going back would restore links that clash with a newer one. {error}") from None
        wider = replace(wider, links=links)
    return replace(work, recipe=wider, way_back=work.way_back[:-1], skipped=())


def waiting_links(work: Work) -> int:
    """How many links join rows that are set aside. Going back restores them."""
    count = _count(work)
    waiting = 0
    for wider, narrower in pairwise([*work.way_back, work.recipe]):
        waiting += sum(not rest.says_something for rest in _narrowed(wider, narrower, count).values())
    return waiting


def restore(work: Work, recipe: Recipe) -> Work:
    """Take up a pinned run. The run that it replaces is pinned, if there is room."""
    if recipe not in work.pins:
        raise CoveyError("That run is no longer pinned.")
    if work.recipe not in work.pins and len(work.pins) < MOST_PINS:
        work = work.pin_current()
    earlier = (*work.way_back, work.recipe)
    work = work.use_method(recipe.method)
    if (recipe.aside, recipe.keep) == (work.recipe.aside, work.recipe.keep):
        return replace(work, recipe=recipe)
    count = _count(work)
    rows = kept_rows(recipe.aside, count)
    way_back = []
    for each in earlier:
        wider_rows = kept_rows(each.aside, count)
        if (len(wider_rows), len(recipe.keep)) > (len(rows), len(each.keep)) and np.isin(rows, wider_rows).all():
            way_back.append(each)
    return replace(work, recipe=recipe, way_back=tuple(way_back), skipped=())


def _merged_links(wider: Recipe, narrower: Recipe, count: int) -> tuple[Link, ...]:
    """Among the wider rows: its own links, less those deleted since, and those added since."""
    up, narrowed = _places(wider, narrower, count), _narrowed(wider, narrower, count)
    present, inherited = set(narrower.links), set(narrowed.values())
    kept = [link for link, rest in narrowed.items() if not rest.says_something or rest in present]
    added = [moved_link(link, up) for link in narrower.links if link not in inherited]
    return (*kept, *added)


def _places(wider: Recipe, narrower: Recipe, count: int) -> np.ndarray:
    """Of the narrower rows, among the wider."""
    return np.searchsorted(kept_rows(wider.aside, count), kept_rows(narrower.aside, count))


def _narrowed(wider: Recipe, narrower: Recipe, count: int) -> dict[Link, Link]:
    """What is left of each of the wider links among the narrower rows."""
    up, down = _places(wider, narrower, count), np.full(count, -1)
    down[up] = np.arange(len(up))
    return {link: moved_link(link, down) for link in wider.links}
