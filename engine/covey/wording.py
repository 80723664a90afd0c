"""Small helpers for the sentences that users read."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[object], most: int = 5, last: str = "and") -> str:
    """Items as "a, b and c", or as "a, b and 7 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(text: object) -> str:
    return f"“{text}”"


def figure(value: float) -> str:
    """A number to about three digits, without an exponent where people would not write one."""
    size = abs(value)
    if size != size:
        return ""
    return f"{value:,.0f}" if 100 <= size < 1e15 else f"{value:.3g}"


def spoken(name: str) -> str:
    """A column's name as it reads inside a sentence. Names that look like code stay as they are."""
    return " ".join(
        word.lower() if word.istitle() and word.isalpha() and len(word) > 1 else word for word in name.split()
    )


def share(part: float) -> str:
    """Something is never 0%, and nearly all is never 100%."""
    return "<1%" if 0 < part < 0.005 else ">99%" if 0.995 <= part < 1 else f"{part:.0%}"
