"""Write a file whole, or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import IO

from covey.errors import CoveyError


@contextmanager
def writing_path(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CoveyError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    with writing_path(path):
        path = real_path(path)
        mode = _mode_to_keep(path)
        draft = _draft_beside(path)
        try:
            with draft.open("xb") as file:
                if mode is not None:
                    draft.chmod(mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            with suppress(OSError):  # it is in place by now, or could not be made
                draft.unlink()


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """It never replaces one that holds anything."""
    with writing_path(path):
        path = real_path(path)
        if path.exists() and any(path.iterdir()):
            raise CoveyError(f"{path} is not empty. Name a new folder.")
        draft = _draft_beside(path)
        try:
            draft.mkdir()
            yield draft
            if path.exists():
                path.rmdir()  # Windows renames nothing onto a folder, even an empty one
            draft.replace(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def real_path(path: Path) -> Path:
    """Unlike `resolve`, it leaves a loop of links to be reported when the path is used."""
    return Path(os.path.realpath(path))


def _mode_to_keep(path: Path) -> int | None:
    """Of the file that is there. A rename would replace even one that is read-only, so that is checked here."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return None
    if not path.is_file():
        raise OSError(errno.EINVAL, "It is a folder, a pipe or a device")
    if not mode & 0o222 or not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "It is read-only")
    return mode


def _draft_beside(path: Path) -> Path:
    """Its name is short, since the file's own may be as long as the system allows."""
    return path.parent / f".covey-{token_hex(8)}.part"
