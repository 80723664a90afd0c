"""A file that is too large to hold. A random sample of it is the table."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pyarrow import ArrowException, parquet

from covey.data.files.formats import PARQUET, is_streamable
from covey.data.files.paths import reading_path
from covey.data.limits import check_shape
from covey.data.reading import Reading
from covey.data.sources.base import BaseSource
from covey.data.streams.base import Stream
from covey.data.streams.parquet import ParquetStream
from covey.data.streams.text import TextStream, unpacked
from covey.data.table import Table, with_values
from covey.errors import CoveyError
from covey.threads import Spread

LARGE_BYTES = 100_000_000
_LARGE_CELLS = 12_000_000
_START_BYTES = 16
_SAMPLE_ROWS = 200_000
_SAMPLE_CELLS = 10_000_000
_SAMPLE_BYTES = 150_000_000


def is_large(path: Path) -> bool:
    with reading_path(path):
        if not path.is_file():
            return path.is_dir()  # a pipe gives its bytes only once, so nothing may look at them first
    with unpacked(path) as (content, file):
        start = content.read(_START_BYTES)
        if not is_streamable(start):
            return False
        if path.stat().st_size > LARGE_BYTES:
            return True
        if content is not file:
            return content.seek(LARGE_BYTES) == LARGE_BYTES
    try:
        about = parquet.read_metadata(path)
    except ArrowException, OSError:
        return False  # it is text, or else reading it will say what is wrong
    return about.num_rows * about.num_columns > _LARGE_CELLS


def sample_size(columns: int, least: int = 0, row_bytes: float = 1) -> int:
    check_shape(least, columns)
    return max(least, min(_SAMPLE_ROWS, _SAMPLE_CELLS // columns, int(_SAMPLE_BYTES / max(1, row_bytes)) + 100))


@dataclass(frozen=True, eq=False)
class Large(BaseSource):
    path: Path
    seed: int = 0
    least_rows: int = 0  # in the sample
    spread: Spread | None = field(default=None, repr=False)  # where Parquet is read, if not here
    is_upload = True
    is_streamed = True

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @cached_property
    def key(self) -> str:
        return self._fingerprint()

    def stream(self, reading: Reading) -> Stream:
        if self.key != self._fingerprint():
            raise CoveyError(f"{self.name} has changed since Covey sampled it. Start again.")
        if self.path.is_file():
            with unpacked(self.path) as (content, _):
                start = content.read(_START_BYTES)
            if not is_streamable(start):
                raise CoveyError("This takes CSV or Parquet. Save the table as one of those.")
            if not start.startswith(PARQUET):
                return TextStream(self.path, reading)
        return ParquetStream(self.path, reading, self.spread)

    def executors(self) -> Spread | None:
        return self.spread

    def load(self, reading: Reading) -> Table:
        stream = self.stream(reading)
        size = sample_size(stream.head.table.num_columns, self.least_rows, stream.row_bytes)
        cells, rows = stream.sample(size, self.seed, with_far_rows=True)
        table = with_values(stream.head._replace(table=cells), self.name)
        return replace(table, sampled_rows=rows, file_rows=stream.rows)

    def _fingerprint(self) -> str:
        with reading_path(self.path):
            files = (
                [each for each in self.path.rglob("[!._]*") if each.is_file()] if self.path.is_dir() else [self.path]
            )
            stamps = [(str(each), each.stat().st_size, each.stat().st_mtime_ns) for each in sorted(files)]
        return f"{hash(tuple(stamps))} {self!r}"
