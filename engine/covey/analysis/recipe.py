"""The recipe: all that it takes to make a result from a table."""

import json
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from covey.constraints.links import Link
from covey.data.reading import Reading
from covey.methods.registry import DEFAULT_METHOD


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
