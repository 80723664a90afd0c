"""What the preparation did to a table, in sentences."""

from collections import defaultdict
from typing import NamedTuple

from covey.data.kinds.base import Kind, Values
from covey.data.kinds.text import Text
from covey.data.preparing.plan import Plan
from covey.data.preparing.preparation import Preparation
from covey.data.preparing.roles import IDLE, REPEATS
from covey.data.titles import Titles
from covey.wording import counted, listed, quoted

_SCALINGS = {"none": "at their own scale", "minmax": "scaled from 0 to 1", "robust": "scaled by their quartiles"}


class Repairs(NamedTuple):
    """By column."""

    filled: dict[str, int]
    capped: dict[str, int]
    unordered: dict[str, list[str]]  # the levels that the user's order lacks


def repairs_of(features: list[Kind], values: Values, preparation: Preparation) -> Repairs:
    repairs = Repairs({}, {}, {})
    for kind in features:
        repairs.filled.update({name: int(rows.sum()) for name, rows in kind.blanks(values).items() if rows.any()})
        if count := kind.pulled_in(values):
            repairs.capped[kind.name] = count
        levels = kind.unseen(values) if kind.name in preparation.orders else None
        if levels:
            repairs.unordered[kind.name] = list(map(quoted, levels))
    return repairs


def notes_of(plan: Plan, preparation: Preparation, scale: str, repairs: Repairs) -> list[str]:
    titles, count = Titles(plan.roles), sum(len(kind.columns) for kind in plan.features)
    notes = [f"Uses {counted(count, 'feature')}, {_SCALINGS.get(scale, 'standardised')}.", *_on_roles(plan, titles)]
    if repairs.filled:
        notes.append(
            f"Filled {counted(sum(repairs.filled.values()), 'blank cell')} in {titles.listed(repairs.filled)}."
        )
    if repairs.capped:
        outliers = counted(sum(repairs.capped.values()), "far outlier")
        notes.append(f"Pulled in {outliers} in {titles.listed(repairs.capped)}.")
    weights = {name: weight for name, weight in preparation.weights.items() if weight != 1}
    if weights:
        notes.append(listed([f"{titles.of(name)} counts {weight:g} times" for name, weight in weights.items()]) + ".")
    notes += _on_kinds(plan, titles)
    for name, levels in repairs.unordered.items():
        notes.append(f"The order of {titles.of(name)} lacks {listed(levels)}, so those cells count as blank.")
    return notes


def _on_roles(plan: Plan, titles: Titles) -> list[str]:
    notes, repeats = [], [name for name, each in plan.roles.items() if each.reason.startswith(REPEATS)]
    others = [
        name
        for name, each in plan.roles.items()
        if each.role not in ("feature", "outcome") and each != IDLE and name not in repeats
    ]
    if outcomes := [name for name, each in plan.roles.items() if each.role == "outcome"]:
        notes.append(f"Compares the clusters by {titles.listed(outcomes)}, which takes no part in making them.")
    if others:
        notes.append(f"Not features: {titles.listed(others)}.")
    if repeats:
        notes.append(f"Left out {titles.listed(repeats)}, since another feature says the same.")
    if idle := [name for name, each in plan.roles.items() if each == IDLE]:
        notes.append(
            f"Left out {titles.listed(idle)}, which {'says' if len(idle) == 1 else 'say'} nothing about groups."
        )
    if texts := [name for name in others if isinstance(plan.kinds[name], Text)]:
        notes.append(f"To cluster by the words in {titles.listed(texts, last='or')}, make it a feature.")
    return notes


def _on_kinds(plan: Plan, titles: Titles) -> list[str]:
    """Columns that were treated alike share a sentence."""
    by_remark, by_codes = defaultdict(list), defaultdict(list)
    for kind in plan.features:
        for remark in kind.remarks():
            by_remark[remark].append(titles.of(kind.name, kind.columns))
        for name in kind.columns:
            if codes := plan.codes(name):
                by_codes[listed(codes)].append(name)
    notes = [remark.format(titles.listed(names)) for remark, names in by_remark.items()]
    return notes + [f"Took {codes} for “no answer” in {titles.listed(names)}." for codes, names in by_codes.items()]
