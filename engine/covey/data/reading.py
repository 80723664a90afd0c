"""How to read a file."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

SPACES = " "  # as a separator: any run of spaces


@dataclass(frozen=True)
class Reading:
    """Whatever is left unset is worked out from the file."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None  # counted from 1; 0 means that there is none
    decimal: dict[str, str] = field(default_factory=dict)  # "." or ",", by column
    day_first: dict[str, bool] = field(default_factory=dict)  # by column


def reading_from(plain: dict[str, Any]) -> Reading:
    """From JSON that anyone may have written."""
    return msgspec.convert(plain, Reading)
