"""Work on the cells of many columns in few calls of Arrow, since a table may have 100,000 short ones."""

from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa

from covey.data.cells.text import as_text

_GROUP_CELLS = 20_000  # from here on, the cost of a call no longer counts


def stacks(columns: Sequence[pa.ChunkedArray]) -> Iterator[tuple[pa.Array, int]]:
    """Runs of equally long columns, each as one array of text, end to end, with the number of its columns."""
    size = _GROUP_CELLS // max(1, len(columns[0])) + 1 if columns else 1
    start = 0
    while start < len(columns):
        kind, end = columns[start].type, start + 1
        while end < min(start + size, len(columns)) and columns[end].type == kind:
            end += 1
        cells = pa.chunked_array([chunk for column in columns[start:end] for chunk in column.chunks], kind)
        yield as_text(cells).combine_chunks(), end - start
        start = end


def unstacked(cells: pa.Array, count: int) -> list[pa.Array]:
    rows = len(cells) // count
    return [cells.slice(place * rows, rows) for place in range(count)]


def map_text(work: Callable[[pa.Array], pa.Array], columns: Sequence[pa.ChunkedArray]) -> list[pa.Array]:
    """`work` treats each cell by itself."""
    return [column for cells, count in stacks(columns) for column in unstacked(work(cells), count)]
