"""Cells of any type, as the text that a user would see."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    try:
        text = _durations(cells) if pa.types.is_duration(cells.type) else cells.cast(pa.large_string())
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:  # lists, structs and bytes
        text = _text_of([None if cell is None else str(cell) for cell in cells.to_pylist()])
    if pa.types.is_temporal(cells.type) and not pa.types.is_date(cells.type):
        text = pc.replace_substring_regex(text, r"(?:\.0+|(\.\d*[1-9])0+)($|[-+Z])", r"\1\2")
    elif pa.types.is_decimal(cells.type) and pc.any(pc.match_substring(text, "E")).as_py():
        text = _text_of([None if cell is None else f"{cell:f}" for cell in cells.to_pylist()])
    return text.fill_null("") if text.null_count else text


def _text_of(cells: list[str | None]) -> pa.ChunkedArray:
    return pa.chunked_array([cells], pa.large_string())


def _durations(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """As Excel shows them, with hours that go past 24."""
    ticks = cells.cast(pa.int64()).fill_null(0).to_numpy()
    hours, rest = np.divmod(np.abs(ticks), 3600 * TICKS_PER_SECOND[cells.type.unit])
    clock = pa.array(rest, pa.timestamp(cells.type.unit)).cast(pa.string())
    minutes_on = pc.utf8_slice_codeunits(clock, len("1970-01-01 00"))
    sign = pc.if_else(pa.array(ticks < 0), "-", "")
    text = pc.binary_join_element_wise(sign, pa.array(hours).cast(pa.string()), minutes_on, "")
    return pc.if_else(cells.is_valid(), text, None).cast(pa.large_string())
