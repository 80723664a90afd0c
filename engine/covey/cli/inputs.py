"""Open a command's FILE: whole, as a stream, or on Spark."""

import argparse
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from pyarrow import parquet

from covey.data.files.paths import reading_path
from covey.data.names import distinct_names
from covey.data.reading import Reading
from covey.data.sources.catalogue import File, Source, source_at
from covey.data.sources.large import Large
from covey.data.streams.base import Stream
from covey.data.streams.parquet import ParquetStream
from covey.errors import CoveyError
from covey.scale.executors import on_executors, session


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a table of any size, or a folder of Parquet files")
    parser.add_argument("--spark", metavar="MASTER", help="work on Spark's executors: local[4], spark://HOST:7077, …")


@contextmanager
def opened(options: argparse.Namespace, seed: int = 0, least_rows: int = 0) -> Iterator[File | Large]:
    with spooled(options.file) as path:
        if not options.spark:
            yield source_at(path, seed, least_rows)
            return
        with session(options.spark) as spark:
            yield Large(path, seed, least_rows, on_executors(spark))


@contextmanager
def spooled(path: Path) -> Iterator[Path]:
    """The path, or a copy of it if it is a pipe, since a file of any size is read more than once."""
    with reading_path(path):
        is_pipe = path.is_fifo()
    if not is_pipe:
        yield path
        return
    with ExitStack() as stack:
        try:
            copy = Path(stack.enter_context(TemporaryDirectory(prefix="covey-"))) / path.name
            with path.open("rb") as pipe, copy.open("wb") as file:
                shutil.copyfileobj(pipe, file)
        except OSError as error:
            raise CoveyError(
                f"Cannot copy {path} to {gettempdir()}: {error.strerror}. Give a file, or set TMPDIR to another folder."
            ) from None
        yield copy


@contextmanager
def streaming(source: Source, reading: Reading, scratch: Path) -> Iterator[Stream | None]:
    """Executors cannot each start in the middle of a text file, so they get a copy of its cells as Parquet."""
    stream = source.stream(reading)
    if not stream or not source.executors() or isinstance(stream, ParquetStream):
        yield stream
        return
    names = distinct_names(stream.head.table.column_names)
    try:
        with TemporaryDirectory(dir=scratch, prefix=".covey-") as folder:
            for place, cells in enumerate(stream.batches("Copying the rows for Spark")):
                parquet.write_table(cells.rename_columns(names), Path(folder) / f"{place}.parquet")
            yield ParquetStream(Path(folder), reading, source.executors())
    except OSError as error:
        raise CoveyError(f"Cannot write in {scratch}: {error.strerror}.") from None
