"""Change the links of the user's work, check them first, and read links from a file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

import numpy as np

from covey.analysis.cache import cache
from covey.analysis.recipe import Recipe
from covey.analysis.rows import ids_of, rows_with_ids
from covey.analysis.run import Prepared, Result, fit
from covey.analysis.work import Work
from covey.constraints.colouring import Colouring
from covey.constraints.links import Contradiction, Link, Links, by_kind
from covey.data.cells.text import as_text
from covey.data.files.formats import read_cells
from covey.data.matrix import sample_rows
from covey.data.reading import Reading
from covey.errors import CoveyError
from covey.methods.auto.estimator import Auto
from covey.methods.base import Steerable
from covey.methods.registry import method_named
from covey.metrics.many import agreement_matrix

_MOST_FILE_BYTES = 5_000_000
_COMPARED_ROWS = 5000
_KINDS = {"together": True, "must": True, "must-link": True, "apart": False, "cannot": False, "cannot-link": False}


def relink(work: Work, prepared: Prepared, links: tuple[Link, ...]) -> Work:
    """Links rank Auto's runners-up afresh, so one that the user chose is found again by its rows."""
    work.check_rows(prepared)
    changed = work.edit(links=links).change_settings(alternative=0)
    if changed.recipe.settings == work.recipe.settings:
        return changed
    try:
        before, after = fit(prepared, work.recipe), fit(prepared, changed.recipe)
    except CoveyError:
        return changed
    assert isinstance(after, Auto)
    rows = sample_rows(len(prepared.X), _COMPARED_ROWS)
    labellings = [before.labels_[rows], *(each[after.nearest_exemplars_[rows]] for each in after.alternatives_)]
    agreement = agreement_matrix([np.unique(each, return_inverse=True)[1] for each in labellings])
    return changed.change_settings(alternative=int(agreement[0, 1:].argmax()))


def add_links(work: Work, prepared: Prepared, added: Sequence[Link], kept: tuple[Link, ...] | None = None) -> Work:
    """To the work's links, or to the `kept` ones. Links that cannot hold are refused whole."""
    work.check_rows(prepared)
    recipe = work.recipe if kept is None else replace(work.recipe, links=kept)
    return relink(work, prepared, with_links(prepared, recipe, added))


def check_links(prepared: Prepared, links: Sequence[Link]) -> Links:
    try:
        return Links(len(prepared.X), *by_kind(links))
    except Contradiction as error:
        raise CoveyError(error.explain(lambda row: name_of_row(prepared, row))) from None


def with_links(prepared: Prepared, recipe: Recipe, added: Sequence[Link]) -> tuple[Link, ...]:
    """The recipe's links and the new ones, if they can all hold."""
    if any(len(set(link.rows)) < 2 for link in added):
        raise CoveyError("That is the same row twice. A link needs two rows.")
    links = tuple({(frozenset(link.rows), link.together): link for link in (*recipe.links, *added)}.values())
    if added and len(links) == len(recipe.links):
        raise CoveyError("That link is there already.")
    checked = check_links(prepared, links)
    model = method_named(recipe.method)().set_params(**recipe.settings)
    if isinstance(model, Steerable) and model.keeps_links and (k := model.most_clusters()):
        Colouring(checked, k).any()
    return links


def name_of_row(prepared: Prepared, row: int) -> str:
    (name,) = ids_of(prepared, [row])
    return name if prepared.column_with("id") else f"row {name}"


def read_links(prepared: Prepared, data: bytes) -> list[Link]:
    """A table of two IDs and "together" or "apart"."""
    if len(data) > _MOST_FILE_BYTES:
        raise CoveyError("A file of links may be at most 5 MB.")
    table = read_cells(data, Reading(header_row=0)).table
    rows = list(zip(*(as_text(column).to_pylist() for column in table.columns), strict=True))
    rows = [row for row in rows if "".join(row).strip()]
    kinds = [_KINDS.get(row[-1].strip().lower().replace("_", "-")) for row in rows]
    start = 1 if rows and kinds[0] is None and not _names_a_row(prepared, rows[0][:2]) else 0  # after a header
    if table.num_columns != 3 or start == len(rows):
        raise CoveyError("A file of links has three columns: two row IDs, and “together” or “apart”.")
    if None in kinds[start:]:
        raise CoveyError(f"“{rows[kinds.index(None, start)][-1][:60]}” is neither “together” nor “apart”.")
    found = rows_with_ids(prepared, [cell for row in rows[start:] for cell in row[:2]])
    links = []
    for (first, together), run in groupby(
        zip(found[::2], kinds[start:], found[1::2], strict=True), lambda each: each[:2]
    ):
        others = [each[2] for each in run]
        is_lasso = together and len(others) > 3  # as it was exported
        links += (
            [Link((first, *others), True)] if is_lasso else [Link((first, other), bool(together)) for other in others]
        )
    return links


def _names_a_row(prepared: Prepared, cells: Sequence[str]) -> bool:
    for cell in cells:
        with suppress(CoveyError):
            rows_with_ids(prepared, [cell])
            return True
    return False


def next_question(result: Result, skipped: Sequence[tuple[int, int]]) -> tuple[int, int] | None:
    """Auto's best pair that was not skipped, avoiding the rows of those that were."""
    model = result.fitted
    if not isinstance(model, Auto):
        return None
    pairs = cache.get(("questions", result.key, len(skipped)), lambda: model.suggest_pairs(1 + 6 * len(skipped)))
    unsure = {row for pair in skipped for row in pair}
    return next(
        (pair for pair in sorted(pairs, key=lambda pair: bool(unsure & set(pair))) if pair not in skipped), None
    )
