"""A set of rows as text that a recipe or a name can hold: a bit per row, compressed."""

import base64
import zlib

import numpy as np


def marked_rows(text: str, count: int) -> np.ndarray:
    packed = zlib.decompressobj().decompress(base64.b64decode(text), count // 8 + 1)
    return np.unpackbits(np.frombuffer(packed.ljust(1, b"\0"), np.uint8), count=count).astype(bool)


def rows_text(is_marked: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(np.packbits(is_marked).tobytes())).decode()


def kept_rows(aside: str, count: int) -> np.ndarray:
    if not aside:
        return np.arange(count)
    return np.flatnonzero(~marked_rows(aside, count))
