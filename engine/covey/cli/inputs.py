"""Open a command's FILE: whole, as a stream, or on Spark."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pyarrow import parquet

from covey.data.large import Large
from covey.data.names import distinct_names
from covey.data.reading import Reading
from covey.data.sources import File, source_at
from covey.data.streams.base import Stream
from covey.data.streams.parquet import ParquetStream
from covey.errors import CoveyError
from covey.scale.executors import on_executors, session


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a table of any size, or a folder of Parquet files")
    parser.add_argument("--spark", metavar="MASTER", help="work on Spark's executors: local[4], spark://HOST:7077, …")


@contextmanager
def opened(options: argparse.Namespace, seed: int = 0, least_rows: int = 0) -> Iterator[File | Large]:
    if not options.spark:
        yield source_at(options.file, seed, least_rows)
        return
    with session(options.spark) as spark:
        yield Large(options.file, seed, least_rows, on_executors(spark))


@contextmanager
def streaming(source: Large, reading: Reading, scratch: Path) -> Iterator[Stream]:
    """Executors cannot each start in the middle of a text file, so they get a copy of its cells as Parquet."""
    stream = source.stream(reading)
    if not source.spread or isinstance(stream, ParquetStream):
        yield stream
        return
    names = distinct_names(stream.head.table.column_names)
    try:
        with TemporaryDirectory(dir=scratch, prefix=".covey-") as folder:
            for place, cells in enumerate(stream.batches("Copying the rows for Spark")):
                parquet.write_table(cells.rename_columns(names), Path(folder) / f"{place}.parquet")
            yield ParquetStream(Path(folder), reading, source.spread)
    except OSError as error:
        raise CoveyError(f"Cannot write in {scratch}: {error.strerror}.") from None
