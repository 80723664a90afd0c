"""The numpydoc sections that are generated, so that `help()` cannot drift from the code."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

from covey.parameters import Parameter, parameters_of

type Entry = tuple[str, str]  # a type and a description

_WIDTH = 100
_SECTION = re.compile(r"^\w[\w ]*\n-{3,}$", re.MULTILINE)
_SEED = "int, Generator or None, default=None", "A seed gives the same labels on any number of threads."
_FITTED = {
    "labels_": ("array of int", "Each row's cluster, from 0. Noise is -1."),
    "n_clusters_": ("int", "How many clusters were found."),
    "notes_": ("list of str", "What a user should know about this fit."),
}


def with_settings[Method: type](method: Method) -> Method:
    """Describe a method's declared settings, and the attributes that every fitted method has."""
    settings = {name: (_type_of(each), each.help) for name, each in parameters_of(method).items()}
    _add_section(method, "Attributes", _FITTED, before="Examples")
    _add_section(method, "Parameters", settings | {"random_state": _SEED})
    return method


def with_arguments[Function: Callable[..., Any]](entries: Mapping[str, Entry]) -> Callable[[Function], Function]:
    """Describe a function's arguments from `entries`, which the functions of a module share."""

    def decorate(function: Function) -> Function:
        _add_section(function, "Parameters", {name: entries[name] for name in inspect.signature(function).parameters})
        return function

    return decorate


def _type_of(setting: Parameter) -> str:
    options = "{" + ", ".join(map(repr, setting.options)) + "}"
    if isinstance(setting.default, tuple):
        kind = f"tuple of {options}"
    elif setting.or_number:
        kind = f"{options} or float"
    elif setting.or_array:
        kind = f"{options} or array"
    elif setting.options:
        kind = options
    else:
        kind = type(setting.default).__name__
    return f"{kind}, default={setting.default!r}"


def _add_section(owner: Any, title: str, entries: Mapping[str, Entry], before: str | None = None) -> None:
    """The entries lead the section of that title. A new one goes before the section `before`, or before all."""
    text, heading = inspect.cleandoc(owner.__doc__ or ""), f"{title}\n{'-' * len(title)}\n"
    body = "".join(f"{name} : {kind}\n{_indented(about)}\n" for name, (kind, about) in entries.items())
    if re.search(f"^{heading}", text, re.MULTILINE):
        owner.__doc__ = text.replace(heading, heading + body)
        return
    starts = [found.start() for found in _SECTION.finditer(text) if found[0].startswith(before or "")]
    place = min(starts, default=len(text))
    owner.__doc__ = f"{text[:place]}{heading}{body}\n{text[place:]}"


def _indented(text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent="    ", subsequent_indent="    ")
