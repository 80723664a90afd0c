"""The actions that change what one row is: a row of the file, or a summary of many."""

from dataclasses import replace

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.steps import per_column, units_for
from covey.analysis.work.work import Work
from covey.data.steps.summary import Summary


def use_per(work: Work, column: str) -> Work:
    """One row for each value of the column or, with none, the file's own rows. Each way keeps its own work."""
    current = per_column(work.source, work.recipe)
    if column == current:
        return work
    sheet = work.recipe.reading.sheet or ""
    others = work.other_sheets | {f"{sheet}\nper {current}": replace(work, other_sheets={})}
    found = others.pop(f"{sheet}\nper {column}", Work(work.source, Recipe(work.recipe.reading, per=column)))
    return replace(found, other_sheets=others)


def edit_summary(work: Work, summary: Summary | None) -> Work:
    """None is the proposed one. The rows stay the same, so links and names do too."""
    recipe = replace(work.recipe, summary=summary)
    columns = list(units_for(work.source, recipe).table.frame)
    return replace(work, recipe=replace(recipe, preparation=recipe.preparation.only(columns)))
