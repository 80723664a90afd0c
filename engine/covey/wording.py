"""Small helpers for the sentences that users read."""

import re
from collections.abc import Sequence

_OF_A_SENTENCE = re.compile(r"[?…]|^(i|my|it|the) | (is|are|was|were) |\b(you|your)\b", re.IGNORECASE)
_IRREGULAR_PLURALS = {"people": "person", "children": "child", "men": "man", "women": "woman", "feet": "foot"}


def counted(count: int, noun: str, several: str = "") -> str:
    return f"{count:,} {noun if count == 1 else several or plural(noun)}"


def plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    if re.search(r"(ss|us|x|ch|sh)$", noun):
        return f"{noun}es"
    return noun if noun.endswith("s") else f"{noun}s"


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


def shortened(text: str, most: int) -> str:
    """Cut after a whole word, if that keeps most of it."""
    if len(text) <= most:
        return text
    words = text[:most].rpartition(" ")[0]
    return (words if len(words) > most / 2 else text[: most - 1]).rstrip(" ,:;") + "…"


def singular(word: str) -> str:
    """Of a simple English plural in lower case."""
    if len(word) < 3 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return _IRREGULAR_PLURALS.get(word, word)
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]


def is_sentence(name: str) -> bool:
    """Whether a column's name is a question or a statement, which no adjective can stand before."""
    return _OF_A_SENTENCE.search(name) is not None


def cited(name: str) -> str:
    """A column's name in a list or a rule. A question has commas and verbs of its own, so it is quoted."""
    return quoted(name) if is_sentence(name) else name


def spoken(name: str) -> str:
    """A column's name as it reads inside a sentence. Questions, and names that look like code, stay as they are."""
    if is_sentence(name):
        return name
    return " ".join(
        word.lower() if word.istitle() and word.isalpha() and len(word) > 1 else word for word in name.split()
    )


def share(part: float) -> str:
    """Something is never 0%, and nearly all is never 100%."""
    return "<1%" if 0 < part < 0.005 else ">99%" if 0.995 <= part < 1 else f"{part:.0%}"
