"""Cells of words: blanks, yes and no, and the spellings of a category."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

BLANK_TEXT = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n", "?", "-", "--", "–", "—"])
BLANK_VALUE = BLANK_TEXT | {  # among numbers or dates
    *("none", "nil", "nat", "n.a.", "missing", "unknown", ".", "..", "...", ":", ": c", ": u", ": z"),
    *("inf", "-inf", "+inf", "infinity", "-infinity"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
BOOLEANS = {"true": True, "yes": True, "y": True, "t": True, "false": False, "no": False, "n": False, "f": False}
FEW_LEVELS = 12
_DIGITS = {"1": True, "1.0": True, "0": False, "0.0": False}


def read_words(cells: pa.ChunkedArray) -> pd.Series:
    """Booleans, categories whose spellings are merged, or else trimmed text."""
    codes, names = _spellings(cells)
    if len(names) > max(1000, 0.9 * len(codes)):
        return _by_row(names, codes)
    keys = level_keys(names)
    if keys.notna().any() and keys.dropna().isin(BOOLEANS).all() and set(keys.dropna()) not in ({"f"}, {"n", "t"}):
        return _by_row(keys.map(BOOLEANS).astype("boolean"), codes)
    levels, _ = pd.factorize(keys, sort=True)
    commonest_first = np.argsort(-np.bincount(codes), kind="stable")
    found, first = np.unique(levels[commonest_first], return_index=True)
    if len(found) > max(FEW_LEVELS, 0.7 * len(codes)):
        return _by_row(names, codes)
    return pd.Series(pd.Categorical.from_codes(levels[codes], names.iloc[commonest_first[first[found >= 0]]]))


def read_categories(cells: pa.ChunkedArray, na_is_code: bool) -> pd.Series:
    codes, names = _spellings(cells, na_is_code)
    return _by_row(names.astype("category"), codes)


def read_booleans(cells: pa.ChunkedArray) -> pd.Series:
    codes, names = _spellings(cells, False)
    return _by_row(level_keys(names).map(BOOLEANS | _DIGITS).astype("boolean"), codes)


def level_keys(names: pd.Series) -> pd.Series:
    """What spellings of one category have in common."""
    return (
        names.str.normalize("NFKC").str.replace(r"[\s\x00]+", " ", regex=True).str.strip().str.rstrip(".").str.lower()
    )


def _spellings(cells: pa.ChunkedArray, na_is_code: bool | None = None) -> tuple[np.ndarray, pd.Series]:
    """Each cell's code, and each code's trimmed text or blank. "NA" may be North America, or Namibia."""
    encoded = pc.dictionary_encode(cells.combine_chunks())
    codes = encoded.indices.to_numpy()
    spellings = pc.utf8_trim_whitespace(encoded.dictionary)
    if not pc.all(pc.string_is_ascii(spellings)).as_py():
        spellings = pc.utf8_normalize(spellings, "NFC")
    names = spellings.to_pandas()
    is_blank = names.str.lower().isin(BLANK_TEXT)
    if na_is_code is None:
        na_is_code = (names == "NA").any() and (~is_blank).any() and names[~is_blank].str.fullmatch("[A-Z]{2,5}").all()
    return codes, names.mask(is_blank & (names != "NA") if na_is_code else is_blank)


def _by_row(values: pd.Series, codes: np.ndarray) -> pd.Series:
    return values.take(codes).reset_index(drop=True)
