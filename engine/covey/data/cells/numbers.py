"""Numbers as people write them."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from covey.data.cells.shapes import Shape, shape_of
from covey.wording import singular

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
MULTIPLES = {  # as powers of ten
    "k": 3,
    **dict.fromkeys(("m", "mm", "mn", "mio", "million"), 6),
    **dict.fromkeys(("b", "bn", "billion"), 9),
    "tn": 12,
}
_ALWAYS_MULTIPLES = ("bn", "million", "billion")  # the others may be units, as m is
_LONGEST = 60
# Statistical offices flag a figure with these letters (p is provisional), and laboratories with the capitals.
_FLAG = re.compile(r"[bcdefinpruz][bcdefinprsuz]{0,2}|s|[BEJPRU]{1,2}")
_UNITS_LIKE_FLAGS = {"in", "ns", "us", "pcs", "pc", "bps", "fps", "psi", "rps", "db", "eur"}
_BELOW_DETECTION = re.compile(r"(<|below) ?(l?lo[dq]|m?dl)|bdl|blq|not detected|non-?detect", re.IGNORECASE)
_NOT_DETECTED = re.compile(r"n\.?d\.?", re.IGNORECASE)
_BELOW_A_LIMIT = 0.5  # of the limit: the usual stand-in for a reading too small to detect


class _Spelling(NamedTuple):
    templates: dict[str, str]  # by decimal mark: the shape as a plain number, if that mark can be read into it
    unit: str
    bound: str  # "<", ">" or "~" before the number
    has_footnote: bool
    may_be_flag: bool  # what stands as its unit
    invites_multiples: bool  # beside $5 or 800k, 5m is five million


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where a cell is no number
    decimal: str | None  # None if it makes no difference
    is_guess: bool  # the column itself does not say which mark is its decimal
    units: list[str]
    marked: np.ndarray  # the rows whose number has a bound, a flag or a footnote
    leans_to_thousands: bool = False  # of a guess: its points are more like thousands than decimals
    has_multiples: bool = False
    lowest_limited: float | None = None  # of the numbers like <0.05
    with_and_without_unit: tuple[int, ...] = ()  # a row of each, if there are both


@lru_cache(4096)
def _spelling(shape: str, has_multiples: bool = False) -> _Spelling | None:
    parts = _NUMBER.fullmatch(shape) if len(shape) <= _LONGEST else None
    if not parts:
        return None
    signs = parts["sign"] + parts["inner"] + (parts["closed"] or "") + parts["after"]
    currency, multiple, suffix = parts["currency"] or "", parts["multiple"] or "", parts["unit"] or ""
    is_flag = f" {suffix}" in shape and bool(_FLAG.fullmatch(suffix)) and suffix not in _UNITS_LIKE_FLAGS
    may_multiply = currency or (has_multiples and not is_flag) or suffix.lower() in _ALWAYS_MULTIPLES
    if not multiple and suffix.lower() in MULTIPLES and may_multiply:
        multiple, suffix = suffix, ""
    power = f"e{MULTIPLES[multiple.lower()]}" if multiple else ""
    power += ("e-2" if suffix == "%" else "") + (parts["exponent"] or "")
    if signs not in ("", "+", "()", *_MINUS) or power.lower().count("e") > 1:
        return None
    templates = {
        mark: f"{'' if signs in '+' else '-'}{'9' * body['whole'].count('9')}.{body['part'] or ''}{power}"
        for mark, pattern in _BODY.items()
        if (body := pattern.fullmatch(parts["body"]))
    }
    if not templates:
        return None
    adds_nothing = currency and (is_flag or re.fullmatch(_CURRENCY, suffix))
    unit = currency if adds_nothing else f"{currency} {suffix}".strip()
    may_be_flag = is_flag and unit == suffix
    return _Spelling(
        templates, unit, parts["bound"] or "", bool(parts["footnote"]), may_be_flag, bool(currency or multiple)
    )


def is_number(cell: str) -> bool:
    return _spelling(shape_of(unicodedata.normalize("NFKC", cell).strip())) is not None


def read_numbers(
    shapes: list[Shape], decimal: str | None, likely: str, unit: str = "", has_multiples: bool | None = None
) -> Numbers:
    """Cells like 1,286 take the given decimal mark, or that of the column's other cells, or else the likely one.

    If a `unit` is given, a cell in any other is no number.
    """
    if has_multiples is None:
        has_multiples = any(spelling.invites_multiples for shape in shapes if (spelling := _spelling(shape.text)))
    spelled = [(shape, spelling) for shape in shapes if (spelling := _spelling(shape.text, has_multiples))]
    votes, is_doubtful, leans_to_thousands = _decimal_votes(spelled)
    is_guess = is_doubtful and not decimal and not votes
    decimal = decimal or (votes.most_common(1)[0][0] if votes else likely if is_doubtful else None)
    flags = _flags([spelling for _, spelling in spelled]) - {unit}
    values, is_marked = np.full(len(shapes[0].cells), np.nan), np.zeros(len(shapes[0].cells), bool)
    for shape, spelling in spelled:
        if unit and singular(spelling.unit) not in ("", singular(unit)) and spelling.unit not in flags:
            continue
        numbers = _fill(spelling.templates.get(decimal or ".") or next(iter(spelling.templates.values())), shape)
        if spelling.bound.startswith(("<", "≤")):
            numbers = np.where(numbers > 0, numbers * _BELOW_A_LIMIT, numbers)
        values[shape.rows] = numbers
        is_marked[shape.rows] = bool(spelling.bound) or spelling.has_footnote or spelling.unit in flags
    units = sorted({spelling.unit for _, spelling in spelled} - {"", *flags})
    units = sorted({singular(each): each for each in units}.values())  # 1 star and 2 stars
    limited = [values[shape.rows].min() for shape, spelling in spelled if spelling.bound.startswith(("<", "≤"))]
    return Numbers(
        values,
        decimal,
        is_guess,
        units,
        np.flatnonzero(is_marked),
        leans_to_thousands,
        has_multiples,
        float(min(limited)) if limited else None,
        _with_and_without_unit(spelled, units, values),
    )


def undetected_rows(shapes: list[Shape], beside_limits: bool) -> np.ndarray:
    """Those too low to measure. ND is "not detected" beside cells like <0.05, but may be "no data" elsewhere."""
    rows = [shape.rows for shape in shapes if is_undetected(shape.text, beside_limits)]
    return np.concatenate([np.zeros(0, int), *rows])


def is_undetected(cell: str, beside_limits: bool) -> bool:
    return bool(_BELOW_DETECTION.fullmatch(cell) or (beside_limits and _NOT_DETECTED.fullmatch(cell)))


def undetected_value(numbers: Numbers) -> float | None:
    """As the lowest stated limit counts. Without one, the lowest reading stands in for the limit."""
    if numbers.lowest_limited is not None:
        return numbers.lowest_limited
    readings = numbers.values[numbers.values > 0]
    return float(readings.min()) * _BELOW_A_LIMIT if len(readings) else None


def _with_and_without_unit(
    spelled: list[tuple[Shape, _Spelling]], units: list[str], values: np.ndarray
) -> tuple[int, ...]:
    """A bare 1.2 beside 500 g may be in kilograms. A bare 0 or a bare price is the same in any case."""
    measures = [unit for unit in units if not re.fullmatch(_CURRENCY, unit)]
    with_unit = [shape.rows[0] for shape, spelling in spelled if spelling.unit in measures]
    if not with_unit:
        return ()
    bare = [row for shape, spelling in spelled if not spelling.unit for row in shape.rows[values[shape.rows] != 0][:1]]
    return (int(min(with_unit)), int(min(bare))) if bare else ()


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
    digits = shape.digits()[:, : template.count("9")]
    text[:, np.flatnonzero(pattern == ord("9"))[: digits.shape[1]]] = digits  # the 9 of a billion's e9 stays
    cells = pa.Array.from_buffers(pa.binary(len(pattern)), len(text), [None, pa.py_buffer(text)])
    return cells.cast(pa.large_binary()).cast(pa.float64()).to_numpy()
