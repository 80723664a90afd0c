"""Write a file whole, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import IO

from covey.errors import CoveyError


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    path = path.resolve()
    draft = _draft_of(path)
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        if draft.parent.is_dir():
            draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """It never replaces one that holds anything."""
    path = path.resolve()
    draft = _draft_of(path)
    try:
        if path.exists() and any(path.iterdir()):
            raise CoveyError(f"{path} is not empty. Name a new folder.")
        draft.mkdir()
        yield draft
        draft.replace(path)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{token_hex(4)}.part")


def _cannot_write(path: Path, error: OSError) -> CoveyError:
    return CoveyError(f"Cannot write {path}: {error.strerror or error}.")
