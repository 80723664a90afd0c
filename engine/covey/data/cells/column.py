"""Decide what a column holds, and read it as that."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.dates import is_date, read_dates
from covey.data.cells.numbers import is_number, read_numbers
from covey.data.cells.shapes import Shape, shapes_of
from covey.data.cells.text import as_text
from covey.data.matrix import sample_rows
from covey.wording import counted, listed

_BLANK_TEXT = ["", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n", "?", "-", "--", "–", "—"]
_BLANK_VALUE = [
    *_BLANK_TEXT,
    *(
        "none",
        "nil",
        "nat",
        "n.a.",
        "missing",
        "unknown",
        ".",
        "..",
        "...",
        "inf",
        "-inf",
        "+inf",
        "infinity",
        "-infinity",
    ),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
]
_BOOLEANS = {"true": True, "yes": True, "y": True, "t": True, "false": False, "no": False, "n": False, "f": False}
_SAMPLE = 300
_READABLE = 0.8  # the share of filled cells that makes a column numbers or dates
_FEW_LEVELS = 12


class Conventions(NamedTuple):
    decimal: str | None = None
    day_first: bool | None = None


class Column(NamedTuple):
    values: pd.Series
    conventions: Conventions = Conventions()  # those that mattered
    is_guess: bool = False  # its cells did not settle them
    note: str = ""
    unit: str = ""


_UNSET, _USUAL = Conventions(), Conventions(".", True)


def kind_of_cell(cell: str) -> str:
    if cell.lower() in _BLANK_VALUE:
        return "blank"
    return "date" if is_date(cell) else "number" if is_number(cell) else "text"


def kind_of(values: pd.Series) -> str:
    """Of a column that has been read: "number", "date", "boolean", "category" or "text"."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "category"
    return {"b": "boolean", "M": "date", "i": "number", "u": "number", "f": "number"}.get(values.dtype.kind, "text")


def read_column(cells: pa.ChunkedArray, given: Conventions = _UNSET, likely: Conventions = _USUAL) -> Column:
    """`given` conventions are obeyed. `likely` ones apply only where the cells leave a doubt."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if (typed := _already_typed(cells)) is not None:
        return Column(typed)
    cells = as_text(cells)
    sample = [cell.strip() for cell in cells.take(sample_rows(len(cells), _SAMPLE)).to_pylist()]
    kinds = [kind for cell in sample if (kind := kind_of_cell(cell)) != "blank"]
    if kinds.count("text") > len(kinds) / 2:
        return Column(_read_text(cells))
    if given.decimal != "," and (plain := _read_plain(cells, sample)) is not None:
        return plain
    tidy, shapes = _filled_shapes(cells)
    if not shapes:
        return Column(_read_text(cells))
    if kinds.count("date") > kinds.count("number"):
        dates = read_dates(shapes, given.day_first, bool(likely.day_first))
        column = Column(pd.Series(dates.values), Conventions(day_first=dates.day_first), dates.is_guess)
    else:
        numbers = read_numbers(shapes, given.decimal, likely.decimal or ".")
        if len(numbers.units) > 1:
            note = f"mixes the units {listed(numbers.units)}, so it is read as text"
            return Column(_read_text(cells), note=note if len(numbers.units) < 5 else "")
        if numbers.decimal is None and are_codes(tidy):
            return Column(_read_text(cells))
        column = Column(
            _whole_if_possible(numbers.values),
            Conventions(numbers.decimal),
            numbers.is_guess,
            unit="".join(numbers.units),
        )
    filled = np.concatenate([shape.rows for shape in shapes])
    unread = np.sort(filled[column.values.isna().to_numpy()[filled]])
    if not len(unread):
        return column
    # Levels like 1, 2, 3, "4+" are categories: blanking the last would merge it with the rest.
    is_levels = (
        column.values.nunique() <= _FEW_LEVELS and pc.count_distinct(tidy.take(unread)).as_py() < len(unread) / 2
    )
    if is_levels or len(unread) > max(1, (1 - _READABLE) * len(filled)) or len(unread) == len(filled):
        return Column(_read_text(cells))
    example = f"“{tidy[unread[0]].as_py()[:40]}” in data row {unread[0] + 1:,}"
    what = f"{counted(len(unread), 'cell')} that cannot be read as a {kind_of(column.values)}"
    return column._replace(note=f"has {what}, such as {example}. They count as blank")


def read_as(cells: pa.ChunkedArray, kind: str, conventions: Conventions, levels: list[str]) -> pd.Series:
    """As a known kind, whatever these cells look like. What cannot be read as that is blank."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if (typed := _already_typed(cells)) is not None:
        return typed
    cells = as_text(cells)
    if kind in ("category", "boolean"):
        codes, names = _spellings(cells, "NA" in levels)
        if kind == "boolean":
            return level_keys(names).map(_BOOLEANS).astype("boolean").take(codes).reset_index(drop=True)
        return names.astype("category").take(codes).reset_index(drop=True)
    if kind == "number" and conventions.decimal != ",":
        with suppress(pa.ArrowInvalid):
            return plain_numbers(cells, pa.float64()).to_pandas()
    if not (shapes := _filled_shapes(cells)[1]):
        return pd.Series(np.full(len(cells), np.nan))
    if kind == "date":
        return pd.Series(read_dates(shapes, conventions.day_first is not False, True).values)
    return pd.Series(read_numbers(shapes, conventions.decimal or ".", ".").values)


def plain_numbers(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """Raises ArrowInvalid unless each cell is empty, or a number as programs write it."""
    is_empty = pc.equal(pc.binary_length(cells), 0)
    return (pc.if_else(is_empty, None, cells) if pc.any(is_empty).as_py() else cells).cast(kind)


def _filled_shapes(cells: pa.ChunkedArray) -> tuple[pa.Array, list[Shape]]:
    tidy = cells.combine_chunks()
    if not pc.all(pc.string_is_ascii(tidy)).as_py():
        tidy = pc.utf8_normalize(tidy, "NFKC")
    tidy = pc.utf8_trim(pc.utf8_trim_whitespace(tidy), "\u200b\u200e\u200f\ufeff")
    return tidy, [shape for shape in shapes_of(tidy) if shape.text.lower() not in _BLANK_VALUE]


def _already_typed(cells: pa.ChunkedArray) -> pd.Series | None:
    kind = cells.type
    if pa.types.is_boolean(kind):
        return cells.to_pandas().astype("boolean")
    if pa.types.is_integer(kind):
        return cells.to_pandas()
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return cells.cast(pa.float64(), safe=False).to_pandas()
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return cells.cast(pa.timestamp("s"), safe=False).to_pandas()
    if pa.types.is_duration(kind):
        return cells.to_pandas().dt.total_seconds()
    return None


def _read_plain(cells: pa.ChunkedArray, sample: list[str]) -> Column | None:
    """The fast way, for numbers as programs write them."""
    pointed = [cell for cell in sample if "." in cell]
    if pointed and all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in pointed):
        return None  # these may be thousands
    with suppress(pa.ArrowInvalid):
        values = plain_numbers(cells, pa.float64()).to_numpy()
        finite = np.isfinite(values)
        if finite.any() and (pointed or ((values[finite] % 1 == 0).all() and not are_codes(cells))):
            values = values if finite.all() else np.where(finite, values, np.nan)
            return Column(_whole_if_possible(values), Conventions("." if pointed else None))
    return None


def are_codes(cells: pa.ChunkedArray) -> bool:
    """Leading zeros, or more digits than a float keeps."""
    suspects = cells.filter(pc.or_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 15)))
    return bool(pc.any(pc.match_substring_regex(suspects, r"^(0\d{2,}|\d{16,})$")).as_py())


def _whole_if_possible(values: np.ndarray) -> pd.Series:
    is_whole = all(((part == np.rint(part)) & (np.abs(part) < 2**53)).all() for part in (values[:100], values))
    return pd.Series(values.astype(np.int64) if is_whole else values, copy=False)


def _spellings(cells: pa.ChunkedArray, na_is_code: bool | None = None) -> tuple[np.ndarray, pd.Series]:
    """Each cell's code, and each code's trimmed text or blank. "NA" may be North America, or Namibia."""
    encoded = pc.dictionary_encode(cells.combine_chunks())
    codes = encoded.indices.to_numpy()
    spellings = pc.utf8_trim_whitespace(encoded.dictionary)
    if not pc.all(pc.string_is_ascii(spellings)).as_py():
        spellings = pc.utf8_normalize(spellings, "NFC")
    names = spellings.to_pandas()
    is_blank = names.str.lower().isin(_BLANK_TEXT)
    if na_is_code is None:
        na_is_code = (names == "NA").any() and (~is_blank).any() and names[~is_blank].str.fullmatch("[A-Z]{2,5}").all()
    return codes, names.mask(is_blank & (names != "NA") if na_is_code else is_blank)


def _read_text(cells: pa.ChunkedArray) -> pd.Series:
    """Booleans, categories whose spellings are merged, or else trimmed text."""
    codes, names = _spellings(cells)
    if len(names) > max(1000, 0.9 * len(codes)):
        return names.take(codes).reset_index(drop=True)
    keys = level_keys(names)
    if keys.notna().any() and keys.dropna().isin(_BOOLEANS).all() and set(keys.dropna()) not in ({"f"}, {"n", "t"}):
        return keys.map(_BOOLEANS).astype("boolean").take(codes).reset_index(drop=True)
    levels, _ = pd.factorize(keys, sort=True)
    commonest_first = np.argsort(-np.bincount(codes), kind="stable")
    found, first = np.unique(levels[commonest_first], return_index=True)
    if len(found) > max(_FEW_LEVELS, 0.7 * len(codes)):
        return names.take(codes).reset_index(drop=True)
    return pd.Series(pd.Categorical.from_codes(levels[codes], names.iloc[commonest_first[first[found >= 0]]]))


def level_keys(names: pd.Series) -> pd.Series:
    """What spellings of one category have in common."""
    return (
        names.str.normalize("NFKC").str.replace(r"[\s\x00]+", " ", regex=True).str.strip().str.rstrip(".").str.lower()
    )
