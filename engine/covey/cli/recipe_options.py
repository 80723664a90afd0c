"""Command-line options for every part of a recipe."""

import argparse
from contextlib import suppress
from dataclasses import replace
from typing import Any

from covey.analysis.pipeline.recipe import Recipe
from covey.data.kinds.registry import KINDS
from covey.data.preparing.preparation import SCALES, Preparation, typed_codes, typed_levels
from covey.data.preparing.roles import ROLES
from covey.data.reading import SPACES, Reading
from covey.data.steps.keep import Keep
from covey.errors import CoveyError
from covey.methods.registry import DEFAULT_METHOD, METHODS, method_named
from covey.parameters import Parameter, parameters_of, published_settings
from covey.wording import listed

_SEPARATORS = {"tab": "\t", "\\t": "\t", "spaces": SPACES, "none": ""}
_LOGS: dict[str, Any] = {"auto": "auto", "yes": True, "no": False}
_ORDERS = {"day": True, "month": False}


def add_recipe_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", default=DEFAULT_METHOD, help=f"{', '.join(METHODS)} (default: %(default)s)")
    parser.add_argument("--as-published", action="store_true", help="the method as its paper prints it")
    parser.add_argument("--seed", type=int, default=0)
    settings = parser.add_argument_group("settings of the methods")
    for name, users in _settings().items():
        declared = next(iter(users.values()))
        flags = [f"--{name.replace('_', '-')}", *(["-k"] if name == "n_clusters" else [])]
        about = f"{declared.help} ({', '.join(users)})".replace("%", "%%")
        if isinstance(declared.default, bool):
            settings.add_argument(*flags, action=argparse.BooleanOptionalAction, help=about)
        elif isinstance(declared.default, tuple):
            settings.add_argument(*flags, nargs="+", choices=declared.options, metavar="NAME", help=about)
        else:
            takes_a_number = declared.or_number or not declared.options
            metavar = "|".join([*declared.options, "N"] if takes_a_number else declared.options)
            settings.add_argument(*flags, type=_number_or_word, metavar=metavar, help=about)
    by_column: dict[str, Any] = {"action": "append", "default": []}
    steps = parser.add_argument_group("steps")
    about = "make one row for each value of COLUMN, or `row` to keep the file's own (default: per customer in a log)"
    steps.add_argument("--per", metavar="COLUMN", help=about)
    about = "set aside the other rows: Shop=A,B or Shop!=A or Amount=10..500 or Date=2026-01-01.."
    steps.add_argument("--keep", metavar="CONDITION", help=about, **by_column)
    columns = parser.add_argument_group("preparation (COLUMN is a name, a pattern like 'Q*', or a range like Q1..Q9)")
    columns.add_argument("--role", metavar="COLUMN=ROLE", help=", ".join(ROLES), **by_column)
    columns.add_argument("--kind", metavar="COLUMN=KIND", help=", ".join(KINDS), **by_column)
    columns.add_argument("--order", metavar="COLUMN=LOW,…,HIGH", help="its levels, as a line of CSV", **by_column)
    columns.add_argument("--missing", metavar="COLUMN=CODES", help="codes for no answer, or none", **by_column)
    columns.add_argument("--centre-ratings", action="store_true", help="take away each respondent's own mean")
    columns.add_argument("--weight", metavar="COLUMN=N", **by_column)
    columns.add_argument("--scale", choices=SCALES, default="auto")
    columns.add_argument("--log", choices=_LOGS, default="auto", help="take the logarithm of long-tailed columns")
    reading = add_reading_options(parser)
    reading.add_argument("--sheet")
    reading.add_argument("--decimal", metavar="COLUMN=MARK", help=". or ,", **by_column)
    reading.add_argument("--date-order", metavar="COLUMN=FIRST", help="day or month", **by_column)


def add_reading_options(parser: argparse.ArgumentParser) -> Any:
    """Those that find the cells of a text file."""
    reading = parser.add_argument_group("reading (worked out from the file unless given)")
    reading.add_argument("--encoding")
    reading.add_argument("--separator", help="one character, or tab, spaces or none")
    reading.add_argument("--header-row", type=int, metavar="N", help="counted from 1; 0 for none")
    return reading


def reading_of(options: argparse.Namespace) -> Reading:
    return Reading(None, options.encoding, _SEPARATORS.get(options.separator, options.separator), options.header_row)


def recipe_of(options: argparse.Namespace) -> Recipe:
    method = method_named(options.method)
    settings = {name: value for name in _settings() if (value := getattr(options, name)) is not None}
    for name in settings.keys() - parameters_of(method).keys():
        methods = listed(list(_settings()[name]), 12, "or")
        raise CoveyError(
            f"--{name.replace('_', '-')} is not a setting of {options.method}. It needs --method {methods}."
        )
    reading = replace(
        reading_of(options),
        sheet=options.sheet,
        decimal=_by_column(options.decimal, str, "--decimal COLUMN=,"),
        day_first=_by_column(options.date_order, _ORDERS.__getitem__, "--date-order COLUMN=month"),
    )
    preparation = Preparation(
        options.scale,
        _LOGS[options.log],
        _by_column(options.role, str, "--role COLUMN=ignored"),
        _by_column(options.weight, float, "--weight COLUMN=2"),
        _by_column(options.kind, str, "--kind COLUMN=category"),
        _by_column(options.order, typed_levels, "--order COLUMN=Bronze,Silver,Gold"),
        _by_column(options.missing, typed_codes, "--missing COLUMN=98,99"),
        options.centre_ratings,
    )
    settings = (published_settings(method) if options.as_published else {}) | settings
    per = "" if options.per == "row" else options.per
    return Recipe(reading, preparation, options.method, settings, options.seed, per=per)


def conditions_of(options: argparse.Namespace) -> list[Keep]:
    return list(map(_condition, options.keep))


def _condition(text: str) -> Keep:
    column, _, wanted = text.partition("=")
    column, inverted = column.removesuffix("!"), column.endswith("!")
    if not wanted.strip(". "):
        raise CoveyError("Write it as --keep Shop=A,B or --keep Amount=10..500")
    if ".." not in wanted:
        return Keep(column, typed_levels(wanted), inverted=inverted)
    low, high = (_number_or_word(end.strip()) if end.strip() else None for end in wanted.split("..", 1))
    return Keep(column, (), low, high, inverted)


def _settings() -> dict[str, dict[str, Parameter]]:
    """Each setting's name, and the methods that have it."""
    users: dict[str, dict[str, Parameter]] = {}
    for method_name, method in METHODS.items():
        for name, declared in parameters_of(method).items():
            if declared.has_control:
                users.setdefault(name, {})[method_name] = declared
    return users


def _number_or_word(text: str) -> int | float | str:
    """The method checks it."""
    for convert in (int, float):
        with suppress(ValueError):
            return convert(text)
    return text


def _by_column(given: list[str], convert: Any, example: str) -> dict[str, Any]:
    try:
        return {name: convert(value) for name, value in (each.rsplit("=", 1) for each in given)}
    except ValueError, KeyError:
        raise CoveyError(f"Write it as {example}") from None
