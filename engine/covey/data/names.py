"""The names of columns: made distinct, read as words, and picked many at a time."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import count

from covey.errors import CoveyError
from covey.wording import listed

# What the words of a name say that its column holds.
LATITUDE = re.compile(r"latitude|latitud|breitengrad|(?<![a-z])lat(?![a-z])")
LONGITUDE = re.compile(r"longitude|longitud|l(ä|ae)ngengrad|(?<![a-z])(long?|lng)(?![a-z])")
DURATION = re.compile(
    r"\b(duration|elapsed|length|wait|waiting|handle|handling|pace|lap|spent|runtime|talk|hold|delay|worked"
    r"|(total|avg|average|mean|chip|net|run|cycle|response|watch|screen|travel) time|time (on|to|in) \w+)\b"
)


def distinct_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    wanted = [" ".join(cell.split()) or f"column {place}" for place, cell in enumerate(header, start=1)]
    taken, repeats = set(wanted), Counter[str]()
    for name in wanted:
        distinct = name
        while distinct in names or (distinct != name and distinct in taken):
            repeats[name] += 1
            distinct = f"{name} ({repeats[name] + 1})"
        names[distinct] = None
    return list(names)


def free_name(name: str, taken: list[str]) -> str:
    """For a new column. Spreadsheets and databases take no notice of case."""
    used = {each.strip().lower() for each in taken}
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(each for each in names if each.lower() not in used)


@lru_cache(4096)
def words_of(name: str) -> str:
    """CustomerID and customer_id both become "customer id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def squeezed(name: str) -> str:
    """What spellings of one name have in common."""
    return words_of(name).replace(" ", "")


def matched_names(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """For each wanted name, the column that has it: exactly, or else but for case, spaces and punctuation."""
    wanted, spare = list(wanted), set(present)
    matches = {name: name for name in wanted if name in spare}
    if len(matches) == len(wanted):
        return matches
    spare -= matches.keys()
    counts, by_key = Counter(map(squeezed, spare)), {squeezed(name): name for name in spare}
    for name in wanted:
        if name not in matches and counts.pop(squeezed(name), 0) == 1:
            matches[name] = by_key[squeezed(name)]
    return matches


def by_column[Choice](choices: Mapping[str, Choice], names: list[str]) -> dict[str, Choice]:
    """A key is a column's name, a pattern like Q*, or a range like Q1..Q9. A name overrules the others."""
    known, spread = set(names), dict[str, Choice]()
    for key, choice in choices.items():
        if key not in known:
            spread |= dict.fromkeys(_picked(key, names), choice)
    return spread | {key: choice for key, choice in choices.items() if key in known}


def _picked(key: str, names: list[str]) -> list[str]:
    first, _, last = key.partition("..")
    if first in names and last in names:
        start, end = sorted((names.index(first), names.index(last)))
        return names[start : end + 1]
    picked = [name for name in names if "*" in key and fnmatchcase(name, re.sub(r"[\[?]", r"[\g<0>]", key))]
    if not picked:
        raise CoveyError(f"There is no column “{key}”. The table has {listed(names, 12)}.")
    return picked
