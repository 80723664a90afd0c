"""Numbers as people write them."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from covey.data.cells.shapes import Shape, shape_of

_MINUS = "-−–‐‒"
_CURRENCY = r"[A-Z]{0,3}[$€£¥₹₩₽₺₪฿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN|BRL|kr\.?|Rs\.?|Fr\."
_NUMBER = re.compile(
    rf"'?(?P<bound>[<>]=?|[≤≥~≈])? ?(?P<sign>[{_MINUS}+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<inner>[{_MINUS}(]?)"
    rf"(?P<body>[.,]?9(?:[9.,'’ ]*9)?\.?)(?P<exponent>[eE][+-]?9{{1,3}})?(?P<multiple>[kKM](?!\w))?(?P<closed>\))?"
    rf" ?(?P<unit>{_CURRENCY}|%|°?[^\W\d_]{{1,7}}9?(?:/[^\W\d_]{{1,3}}9?)?|°)?(?P<after>[{_MINUS})]?)"
    r"(?P<footnote> ?(?:[*†‡]{1,3}|[(\[][a-z]{1,3}[)\]]))?"
)
_BODY = {
    mark: re.compile(
        rf"(?P<whole>9{{1,3}}(?P<group>[{other}'’ ])(?:9{{2,3}}(?P=group))*999|9*)(?:[{mark}](?P<part>9*))?"
    )
    for mark, other in (".,", ",.")
}
_POWERS = {"k": "e3", "K": "e3", "M": "e6", "%": "e-2"}
_LONGEST = 60
# Statistical offices flag a figure with these letters (p is provisional), and laboratories with the capitals.
_FLAG = re.compile(r"[bcdefinpruz][bcdefinprsuz]{0,2}|s|[BEJPRU]{1,2}")
_UNITS_LIKE_FLAGS = {"in", "ns", "us", "pcs", "pc", "bps", "fps", "psi", "rps", "db", "eur"}
_BELOW_A_LIMIT = 0.5  # of the limit: the usual stand-in for a reading too small to detect


class _Spelling(NamedTuple):
    templates: dict[str, str]  # by decimal mark: the shape as a plain number, if that mark can be read into it
    unit: str
    bound: str  # "<", ">" or "~" before the number
    has_footnote: bool
    may_be_flag: bool  # what stands as its unit


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where a cell is no number
    decimal: str | None  # None if it makes no difference
    is_guess: bool  # the column itself does not say which mark is its decimal
    units: list[str]
    marked: np.ndarray  # the rows whose number has a bound, a flag or a footnote
    leans_to_thousands: bool = False  # of a guess: its points are more like thousands than decimals


@lru_cache(4096)
def _spelling(shape: str) -> _Spelling | None:
    if len(shape) > _LONGEST or not (parts := _NUMBER.fullmatch(shape)):
        return None
    signs = parts["sign"] + parts["inner"] + (parts["closed"] or "") + parts["after"]
    power = _POWERS.get(parts["multiple"], "") + ("e-2" if parts["unit"] == "%" else "") + (parts["exponent"] or "")
    if signs not in ("", "+", "()", *_MINUS) or power.lower().count("e") > 1:
        return None
    templates = {
        mark: f"{'' if signs in '+' else '-'}{'9' * body['whole'].count('9')}.{body['part'] or ''}{power}"
        for mark, pattern in _BODY.items()
        if (body := pattern.fullmatch(parts["body"]))
    }
    if not templates:
        return None
    unit = parts["currency"] or parts["unit"] or ""
    may_be_flag = f" {unit}" in shape and bool(_FLAG.fullmatch(unit)) and unit not in _UNITS_LIKE_FLAGS
    return _Spelling(templates, unit, parts["bound"] or "", bool(parts["footnote"]), may_be_flag)


def is_number(cell: str) -> bool:
    return _spelling(shape_of(unicodedata.normalize("NFKC", cell).strip())) is not None


def read_numbers(shapes: list[Shape], decimal: str | None, likely: str, unit: str = "") -> Numbers:
    """Cells like 1,286 take the given decimal mark, or that of the column's other cells, or else the likely one.

    If a `unit` is given, a cell in any other is no number.
    """
    spelled = [(shape, spelling) for shape in shapes if (spelling := _spelling(shape.text))]
    votes, is_doubtful, leans_to_thousands = _decimal_votes(spelled)
    is_guess = is_doubtful and not decimal and not votes
    decimal = decimal or (votes.most_common(1)[0][0] if votes else likely if is_doubtful else None)
    flags = _flags([spelling for _, spelling in spelled]) - {unit}
    values, is_marked = np.full(len(shapes[0].cells), np.nan), np.zeros(len(shapes[0].cells), bool)
    for shape, spelling in spelled:
        if unit and spelling.unit not in ("", unit, *flags):
            continue
        numbers = _fill(spelling.templates.get(decimal or ".") or next(iter(spelling.templates.values())), shape)
        if spelling.bound.startswith(("<", "≤")):
            numbers = np.where(numbers > 0, numbers * _BELOW_A_LIMIT, numbers)
        values[shape.rows] = numbers
        is_marked[shape.rows] = bool(spelling.bound) or spelling.has_footnote or spelling.unit in flags
    units = sorted({spelling.unit for _, spelling in spelled} - {"", *flags})
    return Numbers(values, decimal, is_guess, units, np.flatnonzero(is_marked), leans_to_thousands)


def _decimal_votes(spelled: list[tuple[Shape, _Spelling]]) -> tuple[Counter[str], bool, bool]:
    """The cells that show each decimal mark, whether any could take both, and whether points look like thousands."""
    votes: Counter[str] = Counter()
    doubtful = bare = 0
    for shape, (templates, unit, *_) in spelled:
        if len(templates) == 1:
            votes[next(iter(templates))] += len(shape.rows)
        elif templates["."] == templates[","]:
            bare += len(shape.rows)
        else:
            doubtful += len(shape.rows)
            as_decimal, as_thousands = sorted(templates, key=lambda mark: templates[mark].index("."))
            zeros = int((shape.digits()[:, 0] == ord("0")).sum())
            if zeros:  # 0,435 has no thousands
                votes[as_decimal] += zeros
            elif re.fullmatch(_CURRENCY, unit) and "99." in templates[as_decimal]:
                votes[as_thousands] += 1  # €55.800 is no price to a tenth of a cent
    # Fixed decimals would show in every cell, and trimmed ones would vary. But programs write 1.125 beside 3.
    looks_like_thousands = not votes and doubtful >= 5 and bare >= 2
    if looks_like_thousands and as_thousands == ".":
        votes["."] += 1
    return votes, bool(doubtful), looks_like_thousands and not votes


def _flags(spellings: list[_Spelling]) -> set[str]:
    """The letters after the numbers, if they are flags. A unit is the same in every cell."""
    endings = {spelling.unit for spelling in spellings}
    if len(endings) < 2 and endings != {"p"}:
        return set()
    is_all_flags = all(spelling.may_be_flag for spelling in spellings if spelling.unit)
    return endings - {""} if is_all_flags and endings != {"s", "d"} else set()


def _fill(template: str, shape: Shape) -> np.ndarray:
    pattern = np.frombuffer(template.encode(), np.uint8)
    text = np.tile(pattern, (len(shape.rows), 1))
    text[:, pattern == ord("9")] = shape.digits()[:, : template.count("9")]
    cells = pa.Array.from_buffers(pa.binary(len(pattern)), len(text), [None, pa.py_buffer(text)])
    return cells.cast(pa.large_binary()).cast(pa.float64()).to_numpy()
