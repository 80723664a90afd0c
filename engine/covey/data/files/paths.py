"""The bytes at a path, which may be a pipe."""

import io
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
    content = io.BytesIO()
    with reading_path(path), path.open("rb") as file:
        check_bytes(path.stat().st_size)
        while chunk := file.read(_CHUNK):
            check_bytes(content.tell() + len(chunk))  # a pipe states no size
            content.write(chunk)
    return content.getvalue()
