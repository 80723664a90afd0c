"""Cells of any type, as the text that a user would see."""

import pyarrow as pa


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        text = cells.cast(pa.large_string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, structs and bytes
        text = pa.chunked_array(
            [[None if cell is None else str(cell) for cell in cells.to_pylist()]], pa.large_string()
        )
    return text.fill_null("") if text.null_count else text
