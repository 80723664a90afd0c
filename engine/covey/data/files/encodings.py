"""The encoding of a text file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import chardet

from covey.errors import CoveyError
from covey.progress import checkpoint

_SURE_ENCODING = 0.1
# Those that spreadsheets and databases save. Among all that exist, a few accents fit too many.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)),
    *("gb18030", "big5hkscs", "euc-jp"),
)
_TELLING_BYTES = 200_000
_WORD = re.compile(rb"[^\s!-/:-?]+")  # it ends only at bytes that no encoding uses inside a letter
# A few accented words fit several encodings equally well. Common Western words beside them tip a tie to cp1252.
_CONTEXT = b" name de"


def find_encoding(content: IO[bytes], given: str | None) -> tuple[str, list[str]]:
    """With any doubt about it."""
    if given:
        return given, []
    found = chardet.detect(_telling_words(content), max_bytes=1 << 22, include_encodings=_ENCODINGS)
    encoding = found["encoding"]
    if encoding is None:
        raise CoveyError("The file is not text, a workbook or Parquet. Save the table as CSV and try again.")
    doubt = (
        f"The file has too few accented letters to show its encoding, and is read as {encoding}. If they look "
        "wrong, choose the encoding. Excel in Western Europe and the Americas saves cp1252."
    )
    return encoding, [doubt] if found["confidence"] < _SURE_ENCODING else []


def _telling_words(content: IO[bytes]) -> bytes:
    """Each word with other letters than ASCII, once, however far down it is.

    The detector knows prose. To it, a column that repeats one name looks like a script of two-byte letters.
    """
    chunk = content.read(_TELLING_BYTES) + content.readline(_TELLING_BYTES)
    if b"\0" in chunk or chunk.startswith((b"\xff\xfe", b"\xfe\xff")):
        return chunk  # UTF-16 cannot be cut into words as bytes
    words: dict[bytes, None] = {}
    seen = 0
    while chunk and seen < _TELLING_BYTES:
        checkpoint()
        if not chunk.isascii():
            lines = b"\n".join(line for line in chunk.splitlines() if not line.isascii())
            words.update((word, None) for word in _WORD.findall(lines) if not word.isascii())
            seen += len(lines)
        chunk = content.read(1 << 20) + content.readline(1 << 20)
    return b" ".join(words) + _CONTEXT


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except LookupError:
        raise CoveyError(f"There is no encoding named {encoding!r}.") from None
    except UnicodeError:
        raise CoveyError(f"The file is not {encoding} text. Choose its encoding, or save it as UTF-8.") from None
