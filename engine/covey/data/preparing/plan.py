"""Settle what each column is and what it is for, from the user's choices and from guesses."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from covey.data.cells.formats import CellFormat, Column, read_as
from covey.data.cells.values import WORDS, as_numbers, hhmm_seconds
from covey.data.kinds.base import HEAD, Kind, Values
from covey.data.kinds.category import Category, level_text, levels_of
from covey.data.kinds.misfit import Misfit
from covey.data.kinds.ordered import Ordered
from covey.data.kinds.place import Place
from covey.data.kinds.ratings import Ratings
from covey.data.kinds.registry import KINDS
from covey.data.kinds.text import Text, words_per_cell
from covey.data.kinds.time_of_day import TimeOfDay
from covey.data.matrix import sample_rows
from covey.data.names import words_of
from covey.data.preparing.missing import missing_codes, without_codes
from covey.data.preparing.preparation import Preparation
from covey.data.preparing.roles import (
    AREA,
    CODE,
    IDLE,
    LAST_RESORT,
    NAMED_AS_ID,
    STATED,
    Role,
    guess_roles,
    repeating,
    with_chosen,
)
from covey.errors import CoveyError
from covey.progress import report

_AREA_NAME = re.compile(
    r"\b(state|city|town|village|country|county|province|region|district|borough|municipality|continent|zone"
    r"|neighbou?rhood|suburb|timezone|area|ward|prefecture|territory|zip|postcode)\b"
)
_MANY_AREAS = 8
_WORDS_OF_A_PHRASE = 2.5


class Plan(NamedTuple):
    formats: dict[str, CellFormat]
    kinds: dict[str, Kind]  # by column; those of one place or one curve share theirs
    roles: dict[str, Role]
    features: list[Kind]

    def codes(self, name: str) -> list[str]:
        """Those for "no answer", as text."""
        return list(map(level_text, self.formats[name].missing))

    def is_like(self, name: str, other: str) -> bool:
        """Whether both have the same order and the same codes, and any of either."""
        own, others = ((self.kinds[each].order(each), self.codes(each)) for each in (name, other))
        return own == others and any(own)


def plan_for(
    columns: dict[str, Column], preparation: Preparation, thinning: float, stated: Mapping[str, str]
) -> tuple[Plan, Values]:
    """With the values as each column's kind takes them. `preparation` comes from `for_columns`."""
    chosen = dict.fromkeys(preparation.orders, Ordered.key) | preparation.kinds
    typed = {name: _as_chosen(column, chosen.get(name)) for name, column in columns.items()}
    missing = {**missing_codes({name: column.values for name, column in typed.items()}), **preparation.missing}
    values, formats, kinds = {}, {}, {}
    for place, (name, column) in enumerate(columns.items()):
        report("Looking at the columns", place / len(columns))
        format = typed[name].format
        formats[name] = replace(format, missing=tuple(missing[name])) if missing[name] else format
        values[name] = values_for(KINDS[chosen[name]] if name in chosen else None, column.values, formats[name])
        kinds[name] = _recognised(name, values[name])
    for key in set(chosen.values()):
        kinds |= _by_column(KINDS[key].chosen([name for name in columns if chosen.get(name) == key], values))
    for name, levels in preparation.orders.items():
        kinds[name] = _in_order(name, values[name], levels) if chosen[name] == Ordered.key else kinds[name]
    guesses = guess_roles(kinds, values, chosen, thinning)
    guesses |= {name: STATED[stated[name]] for name in stated.keys() & kinds.keys() - chosen.keys()}
    for name, key in preparation.kinds.items():
        cells = without_codes(columns[name].values, formats[name].missing)
        if misfit := _misfit(name, KINDS[key], cells, values[name], guesses[name]):
            kinds[name], guesses[name] = misfit, Role("feature", misfit.reason)
    plan = _with_features(Plan(formats, kinds, guesses, []), values, preparation)
    if areas := _areas(plan, values) - chosen.keys():
        guesses |= dict.fromkeys(areas, AREA)
    elif not plan.features:
        phrases = [name for name in values if words_per_cell(values[name]) >= _WORDS_OF_A_PHRASE]
        phrases = [name for name in phrases if isinstance(kinds[name], Text)] or phrases
        kinds |= {name: Text((name,)) for name in phrases if name not in chosen}
        guesses |= dict.fromkeys(phrases, LAST_RESORT)
    else:
        return plan, values
    return _with_features(Plan(formats, kinds, guesses, []), values, preparation), values


def without_repeats(plan: Plan, repeats: dict[str, str], preparation: Preparation) -> Plan:
    """`repeats` gives the column that each repeats. Those that the user asked for stay."""
    left_out = {name: repeating(repeats[name]) for name in repeats.keys() - preparation.asked_for()}
    return plan._replace(
        roles=plan.roles | left_out, features=[each for each in plan.features if each.name not in left_out]
    )


def without_idle(plan: Plan, idle: list[str], preparation: Preparation) -> Plan:
    """Those that the user asked for stay. If all are idle, free text takes over or, failing that, all stay."""
    left_out = set(idle) - preparation.asked_for()
    texts = [name for name, kind in plan.kinds.items() if isinstance(kind, Text) and name not in preparation.roles]
    features = [kind for kind in plan.features if kind.name not in left_out]
    if features and len(idle) < len(plan.features):
        return plan._replace(roles=plan.roles | dict.fromkeys(left_out, IDLE), features=features)
    if features or not texts:
        return plan
    roles = plan.roles | dict.fromkeys(left_out, IDLE) | dict.fromkeys(texts, LAST_RESORT)
    return plan._replace(roles=roles, features=[plan.kinds[name] for name in texts])


def values_for(kind: type[Kind] | None, values: pd.Series, format: CellFormat) -> pd.Series:
    """Read in the format, without its missing codes, and of a type that the kind takes."""
    values = without_codes(read_as(values, format).values, format.missing)
    if kind is None or format.type in kind.reads:
        return values
    return read_as(values, CellFormat(kind.reads[0], is_hhmm=format.is_hhmm)).values


def _as_chosen(column: Column, kind: str | None) -> Column:
    """Words that the user says are something else are read as that from the start."""
    if kind == TimeOfDay.key and _are_hhmm(column):
        column = column._replace(format=replace(column.format, is_hhmm=True))
    if kind and column.format.type in WORDS and column.format.type not in KINDS[kind].reads:
        column = read_as(column.values, CellFormat(KINDS[kind].reads[0], is_hhmm=column.format.is_hhmm))
        column = column._replace(format=replace(column.format, unit=""))
    return column


def _are_hhmm(column: Column) -> bool:
    """930 and 2350, and not hours."""
    if column.format.type not in ("number", *WORDS):
        return False
    numbers = as_numbers(read_as(column.values, CellFormat("number")).values.dropna())
    return bool(len(numbers) and np.median(numbers) > 24 and np.isnan(hhmm_seconds(numbers)).mean() <= 0.1)


def _misfit(name: str, kind: type[Kind], cells: pd.Series, values: pd.Series, role: Role) -> Misfit | None:
    """If the kind would blank half of the column, or all that tells its rows apart."""
    lost = cells[cells.notna().to_numpy() & values.isna().to_numpy()]
    if lost.empty or (len(lost) < values.count() and role.role != "ignored"):
        return None
    example = level_text(lost.iloc[0])[:40]
    problem = f"“{name}” cannot have the kind “{kind.title}”, since it holds values like “{example}”."
    return Misfit((name,), f"{problem} Choose another kind, or ignore the column.")


def _recognised(name: str, values: pd.Series) -> Kind:
    return next(filter(None, (kind.recognise(name, values) for kind in KINDS.values())))


def _in_order(name: str, values: pd.Series, levels: tuple[str, ...]) -> Ordered:
    ordered = Ordered((name,), levels=tuple(map(level_text, levels)))
    if len(set(ordered.levels)) < max(2, len(levels)):
        raise CoveyError(f"The order of “{name}” needs two or more levels, each once.")
    if np.isnan(ordered.numbers({name: values})).all():
        raise CoveyError(
            f"“{name}” has none of the levels in its order. It has {', '.join(levels_of(values)[1][:12])}."
        )
    return ordered


def _with_features(plan: Plan, values: Values, preparation: Preparation) -> Plan:
    """Only features are gathered into places, curves and scales."""
    roles, kinds = with_chosen(plan.roles, preparation.roles), dict(plan.kinds)
    used = [name for name, each in roles.items() if each.role == "feature" and preparation.weights.get(name, 1)]
    for kind in _distinct(kinds, used):
        if len(kind.columns) > 1:
            members = [name for name in used if kinds[name] is kind]
            kinds |= _by_column(type(kind).chosen(members, values))
    guessed = [name for name in used if name not in preparation.kinds or isinstance(kinds[name], Ordered)]
    for each in KINDS.values():
        kinds |= _by_column(each.gather(_distinct(kinds, guessed), values))
    if preparation.centre_ratings:
        kinds |= _by_column(Ratings.among(_distinct(kinds, used), values))
    kinds |= {name: Category((name,)) for name, each in roles.items() if each in (CODE, NAMED_AS_ID)}
    for name in used:
        if roles[name].reason == plan.kinds[name].reason != kinds[name].reason:
            roles[name] = Role("feature", kinds[name].reason)
    return plan._replace(kinds=kinds, roles=roles, features=_distinct(kinds, used))


def _by_column(kinds: Iterable[Kind]) -> dict[str, Kind]:
    return {name: kind for kind in kinds for name in kind.columns}


def _distinct(kinds: dict[str, Kind], names: list[str]) -> list[Kind]:
    return list({id(kinds[name]): kinds[name] for name in names}.values())


def _areas(plan: Plan, values: Values) -> set[str]:
    """Beside a place, a state or a city would count it twice, and with sharp borders of its own."""
    places = [each for each in plan.features if isinstance(each, Place) and each.is_whole]
    categories = [each.name for each in plan.features if isinstance(each, Category)]
    return {
        name
        for place in places
        for name in categories
        if _AREA_NAME.search(words_of(name)) or _follows(place, name, values)
    }


def _follows(place: Place, name: str, values: Values) -> bool:
    """Whether it has many levels, and most rows share theirs with the nearest row."""
    rows = sample_rows(len(values[name]), HEAD)
    sample = {each: values[each].iloc[rows] for each in place.columns}
    codes, levels = levels_of(values[name].iloc[rows])
    if len(levels) < _MANY_AREAS:
        return False
    points = place.encode(sample)
    same = np.mean(codes[KDTree(points).query(points, 2)[1][:, 1]] == codes)
    by_chance = ((np.bincount(codes) / len(codes)) ** 2).sum()
    return bool(same > (1 + by_chance) / 2)
