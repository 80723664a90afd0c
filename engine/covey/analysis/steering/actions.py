"""Change the links of the user's work, check them first, and choose the next question."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from covey.analysis.cache import cache
from covey.analysis.describing.rows import ids_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import Prepared, Result
from covey.analysis.steering.link_files import names_in_column
from covey.analysis.work.answer import Answer
from covey.analysis.work.work import Work
from covey.constraints.colouring import Colouring
from covey.constraints.links import CAUGHT_BY_ACCIDENT, Contradiction, Link, Links, by_kind
from covey.data.matrix import affordable_rows
from covey.errors import CoveyError
from covey.methods.base import Inquiring, Steerable
from covey.methods.centres.kmeans import KMeans
from covey.methods.neighbours.search import nearest_of
from covey.methods.registry import method_named

_JUDGED_ROWS = 3000
_LONGEST_NAME = 120
_ROWS_OF_A_FIRM_MERGE = 4


def relink(work: Work, prepared: Prepared, links: tuple[Link, ...]) -> Work:
    work.check_rows(prepared)
    return work.edit(links=links)


def add_links(work: Work, prepared: Prepared, added: Sequence[Link], kept: tuple[Link, ...] | None = None) -> Work:
    """To the work's links, or to the `kept` ones. Links that cannot hold are refused whole."""
    work.check_rows(prepared)
    recipe = work.recipe if kept is None else replace(work.recipe, links=kept)
    return work.edit(links=with_links(prepared, recipe, added))


def led_by_the_main_cluster(result: Result, rows: Sequence[int]) -> tuple[int, ...]:
    """A lasso's rows are all linked to its first, so that must not be one that it caught by accident."""
    labels = result.labels[list(rows)] + 1
    first = int(np.bincount(labels)[labels].argmax())
    return (rows[first], *rows[:first], *rows[first + 1 :])


def name_rows(work: Work, answer: Answer, rows: Sequence[int], name: str) -> Work:
    """A name that a cluster has from its card is first given to a row of that cluster, so that these rows join it."""
    name = " ".join(name.split())[:_LONGEST_NAME]
    if not name:
        raise CoveyError("Type a name first.")
    known = {each.casefold(): each for each in group_names(answer)}
    name = known.get(name.casefold(), name)
    links = [Link(_without_accidents(answer.result, rows), True, name=name)]
    numbers = [number for number, own in answer.own_names.items() if own == name]
    if numbers and all(link.name != name for link in work.recipe.links):
        links.insert(0, Link(_typical_rows(answer, numbers[0], 1), True, name=name))
    return add_links(work, answer.result.prepared, links)


def _without_accidents(result: Result, rows: Sequence[int]) -> tuple[int, ...]:
    """A few strangers in a lasso would hand their whole cluster its name."""
    labels = result.labels[list(rows)]
    counts, sizes = np.bincount(labels + 1)[labels + 1], np.append(result.sizes, 0)[labels]
    is_meant = counts >= np.minimum(counts.max(), CAUGHT_BY_ACCIDENT * np.minimum(len(rows), sizes))
    return tuple(np.array(rows)[is_meant].tolist())


def name_from_column(work: Work, prepared: Prepared, column: str) -> Work:
    """The column then only describes, or its blanks would make a cluster of their own."""
    named = add_links(work, prepared, names_in_column(prepared, column))
    if prepared.preparation.roles_[column].role != "feature":
        return named
    return named.edit_preparation(roles=work.recipe.preparation.roles | {column: "describe"})


def group_names(answer: Answer) -> list[str]:
    return list(
        dict.fromkeys([*(link.name for link in answer.result.recipe.links if link.name), *answer.own_names.values()])
    )


def merge_clusters(work: Work, answer: Answer, first: int, second: int) -> Work:
    """By their numbers. It is a must-link between typical rows, in place of any link or name that parts the two."""
    if first == second:
        raise CoveyError("Choose two different clusters.")
    # With k fixed, a method could keep a link of two rows by drawing a new cluster between them.
    count = _ROWS_OF_A_FIRM_MERGE if _has_fixed_k(answer) else 1
    link = Link((*_typical_rows(answer, first, count), *_typical_rows(answer, second, count)), True)
    names = [answer.own_names.get(number) for number in (first, second)]
    kept = tuple(
        each._replace(name=names[0]) if names[0] and each.name == names[1] else each
        for each in work.recipe.links
        if each.together or set(answer.labels[list(each.rows)].tolist()) != {first, second}
    )
    return add_links(_with_k_changed(work, answer, -1), answer.result.prepared, [link], kept)


def split_cluster(work: Work, answer: Answer, number: int) -> Work:
    """It is a cannot-link between typical rows of the cluster's two halves, in place of any that joins those."""
    rows = _typical_rows(answer, number, 2)
    if len(rows) < 2:
        raise CoveyError("That cluster's rows are all alike, so it cannot be split.")
    X = answer.result.prepared.X

    def joins_the_halves(link: Link) -> bool:
        is_inside = link.together and not link.name and answer.labels[link.rows[0]] == number
        return is_inside and bool(np.ptp(nearest_of(X[list(rows)], X[list(link.rows)])))

    kept = tuple(link for link in work.recipe.links if not joins_the_halves(link))
    return add_links(_with_k_changed(work, answer, 1), answer.result.prepared, [Link(rows, False)], kept)


def _has_fixed_k(answer: Answer) -> bool:
    model = answer.result.fitted
    return isinstance(model, Steerable) and model.most_clusters() is not None


def _with_k_changed(work: Work, answer: Answer, change: int) -> Work:
    """Where the settings fix k, another cluster would otherwise have to give way."""
    return work.change_settings(n_clusters=max(1, answer.result.k + change)) if _has_fixed_k(answer) else work


def _typical_rows(answer: Answer, number: int, count: int) -> tuple[int, ...]:
    """The middle rows of up to `count` parts of the cluster."""
    X, rows = answer.result.prepared.X, np.flatnonzero(answer.labels == number)
    if not len(rows):
        raise CoveyError("That cluster is no longer there.")
    rows = rows[affordable_rows(X[: len(rows)], _JUDGED_ROWS)]
    centres = KMeans(min(count, len(rows)), random_state=0).fit(X[rows]).cluster_centers_
    return tuple(np.unique(rows[nearest_of(X[rows], centres)]).tolist())


def check_links(prepared: Prepared, links: Sequence[Link]) -> Links:
    try:
        return Links(len(prepared.X), *by_kind(links))
    except Contradiction as error:
        raise CoveyError(error.explain(lambda row: name_of_row(prepared, row))) from None


def with_links(prepared: Prepared, recipe: Recipe, added: Sequence[Link]) -> tuple[Link, ...]:
    """The recipe's links and the new ones, if they can all hold."""
    if any(len(set(link.rows)) < 2 and not link.name for link in added):
        raise CoveyError("That is the same row twice. A link needs two rows.")
    everything = (*_without_old_names(recipe.links, added), *added)
    links = tuple({(frozenset(link.rows), link.together, link.name): link for link in everything}.values())
    if added and set(links) == set(recipe.links):
        raise CoveyError("That link is there already.")
    checked = check_links(prepared, links)
    model = method_named(recipe.method)().set_params(**recipe.settings)
    k = model.most_clusters() if isinstance(model, Steerable) and model.keeps_links else None
    if k:
        Colouring(checked, k).any()
    return links


def _without_old_names(links: Sequence[Link], added: Sequence[Link]) -> list[Link]:
    """A row has one name, so a new one replaces the last."""
    renamed = {row for link in added if link.name for row in link.rows}
    left = [
        link._replace(rows=tuple(row for row in link.rows if row not in renamed)) if link.name else link
        for link in links
    ]
    return [link for link in left if link.rows]


def name_of_row(prepared: Prepared, row: int) -> str:
    (name,) = ids_of(prepared, [row])
    return name if prepared.column_with("id") else f"row {name}"


def next_question(result: Result, skipped: Sequence[tuple[int, int]], of_one_row: bool) -> tuple[int, ...] | None:
    """The best pair, or row, that has no row of a skipped question. A skipped row is held as a pair with itself."""
    model, unsure = result.fitted, {row for pair in skipped for row in pair}
    if not isinstance(model, Inquiring):
        return None

    def questions() -> list[tuple[int, ...]]:
        count = 1 + 3 * len(skipped)
        return [(row,) for row in model.suggest_rows(count)] if of_one_row else [*model.suggest_pairs(count)]

    found = cache.get(("questions", result.key, of_one_row, len(skipped)), questions)
    return next((rows for rows in found if unsure.isdisjoint(rows)), None)
