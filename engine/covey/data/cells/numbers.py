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
    rf"'?(?P<sign>[{_MINUS}+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<inner>[{_MINUS}(]?)"
    rf"(?P<body>[.,]?9(?:[9.,'’ ]*9)?\.?)(?P<exponent>[eE][+-]?9{{1,3}})?(?P<multiple>[kKM](?!\w))?(?P<closed>\))?"
    rf" ?(?P<unit>{_CURRENCY}|%|°?[^\W\d_]{{1,7}}9?(?:/[^\W\d_]{{1,3}}9?)?|°)?(?P<after>[{_MINUS})]?)"
)
_BODY = {
    mark: re.compile(
        rf"(?P<whole>9{{1,3}}(?P<group>[{other}'’ ])(?:9{{2,3}}(?P=group))*999|9*)(?:[{mark}](?P<part>9*))?"
    )
    for mark, other in (".,", ",.")
}
_POWERS = {"k": "e3", "K": "e3", "M": "e6", "%": "e-2"}
_LONGEST = 60


class _Spelling(NamedTuple):
    templates: dict[str, str]  # by decimal mark: the shape as a plain number, if that mark can be read into it
    unit: str


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where a cell is no number
    decimal: str | None  # None if it makes no difference
    is_guess: bool  # the column itself does not say which mark is its decimal
    units: list[str]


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
    return _Spelling(templates, parts["currency"] or parts["unit"] or "") if templates else None


def is_number(cell: str) -> bool:
    return _spelling(shape_of(unicodedata.normalize("NFKC", cell).strip())) is not None


def read_numbers(shapes: list[Shape], decimal: str | None, likely: str) -> Numbers:
    """Cells like 1,286 take the given decimal mark, or that of the column's other cells, or else the likely one."""
    spelled = [(shape, spelling) for shape in shapes if (spelling := _spelling(shape.text))]
    votes: Counter[str] = Counter()
    doubtful = bare = 0
    for shape, (templates, unit) in spelled:
        if len(templates) == 1:
            votes[next(iter(templates))] += len(shape.rows)
        elif templates["."] == templates[","]:
            bare += len(shape.rows)
        else:
            doubtful += len(shape.rows)
            as_decimal, as_thousands = sorted(templates, key=lambda mark: templates[mark].index("."))
            if zeros := int((shape.digits()[:, 0] == ord("0")).sum()):  # 0,435 has no thousands
                votes[as_decimal] += zeros
            elif (
                re.fullmatch(_CURRENCY, unit) and "99." in templates[as_decimal]
            ):  # €55.800 is no price to a tenth of a cent
                votes[as_thousands] += 1
    if (
        not votes and doubtful >= 5 and bare >= 2
    ):  # fixed decimals would show in every cell, and trimmed ones would vary
        votes[as_thousands] += 1
    is_guess = bool(doubtful) and not decimal and not votes
    decimal = decimal or (votes.most_common(1)[0][0] if votes else likely if doubtful else None)
    values = np.full(len(shapes[0].cells), np.nan)
    for shape, (templates, _) in spelled:
        values[shape.rows] = _fill(templates.get(decimal or ".") or next(iter(templates.values())), shape)
    return Numbers(values, decimal, is_guess, sorted({spelling.unit for _, spelling in spelled} - {""}))


def _fill(template: str, shape: Shape) -> np.ndarray:
    pattern = np.frombuffer(template.encode(), np.uint8)
    text = np.tile(pattern, (len(shape.rows), 1))
    text[:, pattern == ord("9")] = shape.digits()[:, : template.count("9")]
    cells = pa.Array.from_buffers(pa.binary(len(pattern)), len(text), [None, pa.py_buffer(text)])
    return cells.cast(pa.large_binary()).cast(pa.float64()).to_numpy()
