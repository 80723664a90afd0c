"""The action of reading the same file in another way."""

from dataclasses import replace
from typing import Any

import numpy as np

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.steps import load, per_column, units_for
from covey.analysis.work.work import Work
from covey.data.preparing.preparation import Preparation
from covey.data.reading import Reading
from covey.errors import CoveyError


def reread(work: Work, reading: Reading) -> Work:
    """Corrections and choices follow their columns. Each sheet is a table of its own, with its own work."""
    plain = replace(reading, decimal={}, day_first={})
    before, after = load(work.source, work.recipe.reading), load(work.source, plain)
    if after.reading.sheet != before.reading.sheet:
        sheets = work.other_sheets | {before.reading.sheet or "": replace(work, other_sheets={})}
        found = sheets.pop(after.reading.sheet or "", Work(work.source, Recipe(plain)))
        return replace(found, other_sheets=sheets)
    new_names = _new_names(list(before.frame), list(after.frame))
    reading = _renamed(reading, new_names)
    load(work.source, reading)  # a convention that does not fit is refused here

    def corrected(recipe: Recipe) -> Recipe:
        if per_column(work.source, recipe):  # its choices are about the summary's columns
            return replace(recipe, reading=reading)
        return replace(recipe, reading=reading, preparation=_renamed(recipe.preparation, new_names))

    if not _has_the_same_rows(work, corrected(work.recipe)):  # links, names and pins have no rows to go to
        recipe = replace(corrected(work.recipe), links=(), aside="", keep=(), per=None, summary=None)
        if per_column(work.source, work.recipe) or per_column(work.source, recipe):
            recipe = replace(recipe, preparation=Preparation())
        return Work(
            work.source,
            recipe.setting(alternative=0),
            other_settings=work.other_settings,
            other_sheets=work.other_sheets,
        )
    return replace(work, recipe=corrected(work.recipe), way_back=tuple(map(corrected, work.way_back)))


def _has_the_same_rows(work: Work, recipe: Recipe) -> bool:
    try:
        before, after = (units_for(work.source, each) for each in (work.recipe, recipe))
    except CoveyError:
        return False
    return np.array_equal(before.is_kept, after.is_kept) and (before.keys is None) == (after.keys is None)


def _new_names(before: list[str], after: list[str]) -> dict[str, str]:
    """Another encoding or header row spells the same columns differently."""
    if len(before) == len(after):
        return dict(zip(before, after, strict=True))
    return {name: name for name in after}


def _renamed(choices: Any, new_names: dict[str, str]) -> Any:
    """A reading or a preparation, whose mappings are all by column."""
    mappings = {
        part: {new_names[name]: each for name, each in mapping.items() if name in new_names}
        for part, mapping in vars(choices).items()
        if isinstance(mapping, dict)
    }
    return replace(choices, **mappings)


def lost_by(work: Work, changed: Work) -> list[str]:
    """What `changed`, the work on another table or reading, has no place for, in words."""
    kept = [_on_rows(each) for each in _sheets(changed)]
    current, *others = _sheets(work)
    lost = [] if _on_rows(current) in kept else current.on_rows()
    if any(each.on_rows() and _on_rows(each) not in kept for each in others):
        lost.append("work on other sheets")
    return lost


def _sheets(work: Work) -> list[Work]:
    return [work, *work.other_sheets.values()]


def _on_rows(work: Work) -> tuple[object, ...]:
    return work.source.key, work.recipe.links, work.recipe.aside, work.names, work.pins
