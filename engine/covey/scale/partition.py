"""The random sample partition (RSPCE's Algorithm 1): a shuffle on disk, cut into Parquet blocks."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from covey.data.names import distinct_names, free_name
from covey.data.streams.base import Stream
from covey.data.streams.parquet import MANIFEST
from covey.progress import report

BUCKET_BYTES = 200_000_000
_FAN_OUT = 64


def write_partition(stream: Stream, folder: Path, block_rows: int, seed: int) -> tuple[int, int]:
    """Every row once, as typed, with its place in the original. Returns the rows and the blocks."""
    names = distinct_names(stream.head.table.column_names)
    number = free_name("original_row_id", names)

    def numbered(cells: pa.Table, start: int) -> pa.Table:
        return cells.rename_columns(names).append_column(number, pa.array(start + 1 + np.arange(len(cells))))

    blocks, rows = list[str](), 0
    for block in _cut(
        _shuffled(stream.map(numbered, "Shuffling the rows"), folder, np.random.default_rng(seed)), block_rows
    ):
        report("Writing the blocks", rows / (stream.rows or 1))
        blocks.append(f"block-{len(blocks):05}.parquet")
        parquet.write_table(block, folder / blocks[-1], row_group_size=block_rows)
        rows += len(block)
    (folder / MANIFEST).write_text(json.dumps({"blocks": blocks, "rows": rows, "seed": seed}))
    return rows, len(blocks)


def _shuffled(batches: Iterable[pa.Table], scratch: Path, random: np.random.Generator) -> Iterator[pa.Table]:
    """Deal the rows into buckets at random, and shuffle each: in memory if it fits, and else in the same way."""
    with TemporaryDirectory(dir=scratch, prefix=".") as folder:
        paths = [Path(folder) / str(place) for place in range(_FAN_OUT)]
        with ExitStack() as files:
            writers: list[pa.ipc.RecordBatchStreamWriter] = []
            for cells in batches:
                writers = writers or [
                    files.enter_context(
                        pa.ipc.new_stream(files.enter_context(pa.OSFile(str(path), "wb")), cells.schema)
                    )
                    for path in paths
                ]
                buckets = random.integers(_FAN_OUT, size=len(cells), dtype=np.uint8)
                dealt, sizes = cells.take(np.argsort(buckets, kind="stable")), np.bincount(buckets, minlength=_FAN_OUT)
                for writer, end, size in zip(writers, sizes.cumsum(), sizes, strict=True):
                    writer.write_table(dealt[end - size : end])
        for path in paths:
            with pa.OSFile(str(path)) as file:
                reader = pa.ipc.open_stream(file)
                if file.size() > BUCKET_BYTES:
                    yield from _shuffled(_cut((pa.table(batch) for batch in reader), 100_000), scratch, random)
                else:
                    cells = reader.read_all()
                    yield cells.take(random.permutation(len(cells)))
            path.unlink()


def _cut(tables: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    left = None
    for table in tables:
        left = table if left is None else pa.concat_tables([left, table])
        while len(left) >= size:
            yield left[:size]
            left = left[size:]
    if left:
        yield left
