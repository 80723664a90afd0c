"""The recipe: all that it takes to make a result from a table."""

import json
import zlib
from dataclasses import dataclass, field, replace
from hashlib import sha256
from operator import index
from typing import Any

from covey.analysis.aside import kept_rows
from covey.constraints.links import Link
from covey.data.limits import MOST_ROWS
from covey.data.reading import Reading, reading_from
from covey.methods.registry import DEFAULT_METHOD, method_named
from covey.parameters import parameters_of

MALFORMED = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError, zlib.error)


@dataclass(frozen=True)
class Recipe:
    """Plain data. The mappings hold only what the user chose; everything else is a default or is worked out."""

    reading: Reading = field(default_factory=Reading)
    roles: dict[str, str] = field(default_factory=dict)
    scale: str = "auto"
    log: bool | str = "auto"
    weights: dict[str, float] = field(default_factory=dict)
    method: str = DEFAULT_METHOD
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    links: tuple[Link, ...] = ()  # rows count among those that are not set aside
    aside: str = ""  # see analysis.aside

    def key(self, *parts: str) -> str:
        """Equal for recipes that are equal in the named fields, or in all."""
        values = [getattr(self, part) for part in parts or vars(self)]
        return sha256(json.dumps(values, sort_keys=True, default=repr).encode()).hexdigest()


def plain_data(text: bytes) -> Any:
    plain = json.loads(text)
    json.dumps(plain, ensure_ascii=False).encode()  # JSON can spell half a character, which nothing can show
    return plain


def recipe_from(plain: dict[str, Any]) -> Recipe:
    """From JSON that anyone may have written. Besides CoveyError, it raises one of `MALFORMED`."""
    recipe = Recipe(**plain)
    settings = {name: tuple(value) if isinstance(value, list) else value for name, value in recipe.settings.items()}
    declared = parameters_of(method_named(recipe.method))
    for name, value in settings.items():
        declared[name].check(name, value)
    links = tuple(Link(tuple(map(index, rows)), bool(same), bool(is_drawn)) for rows, same, is_drawn in recipe.links)
    if (
        any(len(link.rows) < 2 or not 0 <= min(link.rows) <= max(link.rows) < MOST_ROWS for link in links)
        or not 0 <= index(recipe.seed) < 2**63
        or not all(isinstance(each, str) for each in (recipe.scale, recipe.aside, *recipe.roles.values()))
        or recipe.log not in ("auto", True, False)
    ):
        raise ValueError
    kept_rows(recipe.aside, 8)
    weights = {name: float(weight) for name, weight in recipe.weights.items()}
    return replace(recipe, reading=reading_from(plain["reading"]), settings=settings, links=links, weights=weights)
