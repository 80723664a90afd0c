"""A Parquet file, or a folder of them, as a stream of pieces that any machine can read by itself."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import dataset

from covey.data.files.formats import Cells
from covey.data.files.parquet import INT96_UNIT, in_schema, open_parquet, without_views
from covey.data.limits import check_shape
from covey.data.reading import Reading
from covey.data.streams.base import BatchWork, Stream
from covey.data.streams.folders import folder_columns, refuse_table_formats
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
    constants: dict[str, pa.Scalar]  # from folders named column=value
    stored: list[str] | None = None  # the columns to read, unless all

    def batches(self) -> Iterator[tuple[pa.Table, int]]:
        start = self.start
        # Without a buffer, a whole row group would be read at once.
        with _reading(self.path), open_parquet(self.path, buffer_size=1 << 20, pre_buffer=False) as file:
            for batch in file.iter_batches(self.batch_rows, self.groups, self.stored):
                cells = pa.table(batch)
                if cells.column_names != self.schema.names:
                    columns = {name: pa.repeat(value, len(cells)) for name, value in self.constants.items()}
                    columns.update(zip(cells.column_names, cells.columns, strict=True))
                    cells = pa.table({name: columns[name] for name in self.schema.names})
                yield in_schema(cells, self.schema), start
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
        return self._batches_of(self.pieces, step)

    def columns(self, places: list[int], step: str) -> Iterator[pa.Table]:
        """The others are not even read."""
        schema = pa.schema([self.head.table.schema.field(place) for place in places])
        pieces = [piece._replace(schema=schema, stored=schema.names) for piece in self.pieces]
        return self._batches_of(pieces, step)

    def _batches_of(self, pieces: list[Piece], step: str) -> Iterator[pa.Table]:
        for piece in pieces:
            for cells, start in piece.batches():
                report(step, start / (self.rows or 1))
                yield cells

    def map[Outcome](self, work: BatchWork[Outcome], step: str) -> Iterator[Outcome]:
        if not self._spread:
            return super().map(work, step)
        found = self._spread(lambda piece: [work(*each) for each in piece.batches()], self.pieces, step)
        return (outcome for outcomes in found for outcome in outcomes)

    def beside[Outcome](self, work: BatchWork[Outcome], step: str) -> Iterator[tuple[pa.Table, Outcome]]:
        return (
            zip(self.batches(step), self.map(work, step), strict=True) if self._spread else super().beside(work, step)
        )

    def sample(self, size: int, seed: int, with_far_rows: bool = False) -> tuple[pa.Table, np.ndarray]:
        """Of a partition, only as many blocks as it takes are read."""
        if not self._is_partition:
            return super().sample(size, seed, with_far_rows)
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
    except OSError, ValueError, LookupError, TypeError:
        return False
    return {each.name for each in path.iterdir() if each.name[0] not in "._"} <= blocks


def _pieces_of(path: Path) -> list[Piece]:
    """In the order of the files' names, where part-2 comes before part-10."""
    path = path.resolve()
    format = dataset.ParquetFileFormat(coerce_int96_timestamp_unit=INT96_UNIT)
    found = dataset.dataset(path, pa.schema([]), format)
    files = sorted(
        found.get_fragments(), key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(30), file.path)
    )
    if not files:
        return []
    paths = [Path(file.path) for file in files]
    if path.is_dir():
        refuse_table_formats(paths)
    schemas = [without_views(file.physical_schema) for file in files]
    keys = folder_columns(path, paths)
    for file, own in zip(files, schemas, strict=True):
        if odd := set(own.names).symmetric_difference(schemas[0].names).difference(keys):
            raise CoveyError(f"Only one of {files[0].path} and {file.path} has the column “{min(odd)}”.")
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    for name, values in keys.items():
        if name not in schema.names:  # a key that the files store too is read from them
            schema = schema.append(pa.field(name, values.type))
    check_shape(1, len(schema))
    pieces, start = [], 0
    for place, file in enumerate(files):
        constants, groups, rows = {name: values[place] for name, values in keys.items()}, list[int](), 0
        size = sum(group.total_byte_size for group in file.row_groups) / max(1, file.metadata.num_rows)
        batch_rows = int(min(_BATCH_CELLS / len(schema), _BATCH_BYTES / max(1, size))) + 1
        for group in file.row_groups:
            groups, rows = [*groups, group.id], rows + group.num_rows
            if rows >= batch_rows or (rows and group.id == file.num_row_groups - 1):
                pieces.append(Piece(file.path, groups, start, rows, batch_rows, size, schema, constants))
                groups, rows, start = [], 0, start + rows
    return pieces
