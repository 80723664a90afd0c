"""The recipe: all that it takes to make a result from a table."""

import json
import zlib
from dataclasses import dataclass, field, is_dataclass, replace
from hashlib import sha256
from typing import Any

import msgspec

from covey.analysis.pipeline.row_marks import kept_rows
from covey.constraints.links import Link
from covey.data.limits import MOST_ROWS
from covey.data.preparing.preparation import Preparation
from covey.data.reading import Reading
from covey.data.steps.keep import Keep
from covey.data.steps.summary import Summary
from covey.methods.registry import DEFAULT_METHOD, method_named
from covey.parameters import parameters_of

MALFORMED = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError, zlib.error)


@dataclass(frozen=True)
class Recipe:
    """Plain data. The mappings hold only what the user chose; everything else is a default or is worked out."""

    reading: Reading = field(default_factory=Reading)
    preparation: Preparation = field(default_factory=Preparation)
    method: str = DEFAULT_METHOD
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    links: tuple[Link, ...] = ()  # rows count among those that are not set aside
    aside: str = ""  # the rows that are set aside; see `row_marks`
    keep: tuple[Keep, ...] = ()  # conditions on the file's rows; what they leave out is also in `aside`
    per: str | None = None  # the column to make one row for each value of: "" for none, and None to let Covey judge
    summary: Summary | None = None  # in place of the proposed one

    def preparing(self, **changes: Any) -> Recipe:
        return replace(self, preparation=replace(self.preparation, **changes))

    def setting(self, **changes: Any) -> Recipe:
        """A setting that the method lacks, or that is changed to its default, is left out."""
        declared = parameters_of(method_named(self.method))
        settings = {name: value for name, value in (self.settings | changes).items() if name in declared}
        for name in changes.keys() & settings.keys():
            if settings[name] == declared[name].default:
                del settings[name]
        return replace(self, settings=settings)

    def key(self, *parts: str) -> str:
        """Equal for recipes that are equal in the named fields, or in all."""
        values = [getattr(self, part) for part in parts or vars(self)]
        return sha256(json.dumps(values, sort_keys=True, default=_as_plain).encode()).hexdigest()


def _as_plain(value: Any) -> Any:
    return vars(value) if is_dataclass(value) else repr(value)


def plain_data(text: bytes) -> Any:
    plain = json.loads(text)
    json.dumps(plain, ensure_ascii=False).encode()  # JSON can spell half a character, which nothing can show
    return plain


def recipe_from(plain: dict[str, Any]) -> Recipe:
    """From JSON that anyone may have written. Besides CoveyError, it raises one of `MALFORMED`."""
    recipe = msgspec.convert(plain, Recipe)
    settings = {name: tuple(value) if isinstance(value, list) else value for name, value in recipe.settings.items()}
    declared = parameters_of(method_named(recipe.method))
    for name, value in settings.items():
        declared[name].check(name, value)
    if any(not link.says_something or not 0 <= min(link.rows) <= max(link.rows) < MOST_ROWS for link in recipe.links):
        raise ValueError
    if not 0 <= recipe.seed < 2**63 or plain.keys() - vars(recipe).keys():
        raise ValueError
    kept_rows(recipe.aside, 8)
    return replace(recipe, settings=settings)
