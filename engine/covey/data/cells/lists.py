"""Cells that hold several numbers: a vector, or the codes of ticked options."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_FLOAT = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_BETWEEN = r"[,;\s]+"
_VECTOR = rf"^[\[({{]?\s*{_FLOAT}(?:{_BETWEEN}{_FLOAT})*\s*[\])}}]?$"
_BRACKETS = "[](){} \t\r\n"
_CODES = re.compile(r"[1-9]\d?(, ?[1-9]\d?)*")


def are_vectors(sample: list[str]) -> bool:
    """Lists of one length. Without brackets, only fractions tell them from a number in groups or a list of codes."""
    if not sample or not re.match(_VECTOR, sample[0]) or not re.search(_BETWEEN, sample[0]):
        return False
    lists = read_vectors(pa.chunked_array([sample]))
    lengths = pc.list_value_length(lists).drop_null().to_pylist()
    if len(lengths) < 0.8 * len(sample) or len(set(lengths)) > 1 or lengths[0] < 2:
        return False
    return sample[0][0] in "[({" or (
        sum(cell.count(".") >= max(2, lengths[0] / 2) for cell in sample) > len(sample) / 2
        and not _has_thousands(sample)
    )


def _has_thousands(sample: list[str]) -> bool:
    return all(re.fullmatch(r"-?\d{1,3}(\.\d{3})*(,\d+)?", cell) for cell in sample)


def read_vectors(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """A cell that is no list of numbers is null."""
    tidy = pc.utf8_trim_whitespace(cells)
    inside = pc.utf8_trim(pc.if_else(pc.match_substring_regex(tidy, _VECTOR), tidy, None), _BRACKETS)
    spaced = pc.replace_substring(pc.replace_substring(inside, ",", " "), ";", " ")
    return pc.ascii_split_whitespace(spaced).cast(pa.large_list(pa.float64()))


def are_ticked_codes(sample: list[str]) -> bool:
    """1,4 beside 2 and 3. A measure with a decimal comma is seldom whole, and would soon show 2,2 or 3,9."""
    if not any("," in cell for cell in sample) or not all(map(_CODES.fullmatch, sample)):
        return False
    ticked = [list(map(int, cell.split(","))) for cell in sample]
    if any(len(set(codes)) < len(codes) for codes in ticked):
        return False
    if any(len(codes) > 2 for codes in ticked):
        return True
    seconds = {codes[1] for codes in ticked if len(codes) == 2}
    single_share = sum(len(codes) == 1 for codes in ticked) / len(ticked)
    is_one_range = max(seconds) <= max(codes[0] for codes in ticked) + 1
    return len(ticked) >= 20 and len(seconds) >= 2 and single_share >= 0.2 and is_one_range
