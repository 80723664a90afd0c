"""The bytes at a path, which may be a pipe."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from covey.data.limits import check_bytes
from covey.errors import CoveyError

_CHUNK = 1 << 24


@contextmanager
def reading_path(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CoveyError(f"Cannot read {path}: {error.strerror}.") from None


def file_bytes(path: Path) -> bytes:
    chunks: list[bytes] = []
    with reading_path(path), path.open("rb") as file:
        size = path.stat().st_size
        check_bytes(size)
        while chunk := file.read(max(size, _CHUNK)):
            chunks.append(chunk)
            check_bytes(sum(map(len, chunks)))  # a pipe states no size
    return b"".join(chunks)
