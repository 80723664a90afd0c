"""Write a file whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import IO

from covey.errors import CoveyError


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise CoveyError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        if draft.parent.is_dir():
            draft.unlink(missing_ok=True)
