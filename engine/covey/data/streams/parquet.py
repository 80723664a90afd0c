"""A Parquet file, or a folder of them, as a stream of pieces that any machine can read by itself."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import dataset, parquet

from covey.data.files.formats import Cells
from covey.data.limits import check_shape
from covey.data.reading import Reading
from covey.data.streams.base import Outcome, Stream, Work
from covey.errors import CoveyError
from covey.progress import report
from covey.threads import Spread

MANIFEST = "_partition.json"  # marks a folder whose every file is a random sample
_BATCH_CELLS = 2_500_000
_BATCH_BYTES = 32_000_000


class Piece(NamedTuple):
    path: str
    groups: list[int]
    start: int
    rows: int
    batch_rows: int
    row_bytes: float
    schema: pa.Schema
    constants: dict[str, object]  # from folders named column=value

    def batches(self) -> Iterator[tuple[pa.Table, int]]:
        start = self.start
        # Without a buffer, a whole row group would be read at once.
        with _reading(self.path), parquet.ParquetFile(self.path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(self.batch_rows, self.groups):
                columns = [
                    batch[name] if name in batch.schema.names else pa.repeat(self.constants.get(name), len(batch))
                    for name in self.schema.names
                ]
                yield pa.Table.from_arrays(columns, self.schema.names).cast(self.schema), start
                start += len(batch)


class ParquetStream(Stream):
    def __init__(self, path: Path, reading: Reading, spread: Spread | None = None) -> None:
        self._spread, self._is_partition = spread, _is_partition(path)
        with _reading(path):
            self.pieces = _pieces_of(path)
        if not self.pieces:
            raise CoveyError(f"{path} holds no rows of Parquet.")
        self.rows = sum(piece.rows for piece in self.pieces)
        self.row_bytes = max(piece.row_bytes for piece in self.pieces)
        self.head = Cells(self.pieces[0].schema.empty_table(), "Parquet", reading, [], [], [])

    def batches(self, step: str) -> Iterator[pa.Table]:
        for piece in self.pieces:
            for cells, start in piece.batches():
                report(step, start / (self.rows or 1))
                yield cells

    def map(self, work: Work[Outcome], step: str) -> Iterator[Outcome]:
        if not self._spread:
            return super().map(work, step)
        found = self._spread(lambda piece: [work(*each) for each in piece.batches()], self.pieces, step)
        return (outcome for outcomes in found for outcome in outcomes)

    def beside(self, work: Work[Outcome], step: str) -> Iterator[tuple[pa.Table, Outcome]]:
        return (
            zip(self.batches(step), self.map(work, step), strict=True) if self._spread else super().beside(work, step)
        )

    def sample(self, size: int, seed: int) -> tuple[pa.Table, np.ndarray]:
        """Of a partition, only as many blocks as it takes are read."""
        if not self._is_partition:
            return super().sample(size, seed)
        order = np.random.default_rng(seed).permutation(len(self.pieces))
        enough = np.searchsorted(np.cumsum([self.pieces[place].rows for place in order]), size) + 1
        cells, starts = zip(
            *(each for place in sorted(order[:enough]) for each in self.pieces[place].batches()), strict=True
        )
        rows = np.concatenate([start + np.arange(len(each)) for each, start in zip(cells, starts, strict=True)])
        return pa.concat_tables(cells)[:size], rows[:size]


@contextmanager
def _reading(path: object) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise CoveyError(f"Cannot read {path} as Parquet. {str(error).splitlines()[0][:300]}") from None


def _is_partition(path: Path) -> bool:
    """Not if anyone has since put other files among the blocks."""
    try:
        blocks = set(json.loads((path / MANIFEST).read_bytes())["blocks"])
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return {each.name for each in path.iterdir() if each.name[0] not in "._"} <= blocks


def _pieces_of(path: Path) -> list[Piece]:
    """In the order of the files' names, where part-2 comes before part-10."""
    found = dataset.dataset(path.resolve(), format="parquet", partitioning="hive" if path.is_dir() else None)
    files = sorted(
        found.get_fragments(), key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(30), file.path)
    )
    if not files:
        return []
    for file in files:
        if odd := set(file.physical_schema.names) ^ set(files[0].physical_schema.names):
            raise CoveyError(f"Only one of {files[0].path} and {file.path} has the column “{min(odd)}”.")
    schemas = [found.schema, *(file.physical_schema for file in files)]
    schema = pa.unify_schemas(schemas, promote_options="permissive").remove_metadata()
    check_shape(1, len(schema))
    pieces, start = [], 0
    for file in files:
        constants, groups, rows = dataset.get_partition_keys(file.partition_expression), list[int](), 0
        size = sum(group.total_byte_size for group in file.row_groups) / max(1, file.metadata.num_rows)
        batch_rows = int(min(_BATCH_CELLS / len(schema), _BATCH_BYTES / max(1, size))) + 1
        for group in file.row_groups:
            groups, rows = [*groups, group.id], rows + group.num_rows
            if rows >= batch_rows or (rows and group.id == file.num_row_groups - 1):
                pieces.append(Piece(file.path, groups, start, rows, batch_rows, size, schema, constants))
                groups, rows, start = [], 0, start + rows
    return pieces
