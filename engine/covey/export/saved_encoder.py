"""An encoder as plain data, and back."""

from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from covey.data.cells.formats import CellFormat
from covey.data.cells.values import TYPES
from covey.data.kinds.registry import SAVED_KINDS
from covey.data.preparing.encoder import Encoder

LARGEST = 1e150  # its square is still finite
_TRIAL_CELLS = ["", "1", "2000-01-01"]


def plain_encoder(encoder: Encoder) -> dict[str, Any]:
    kinds = [
        {"kind": kind.key, "weight": weight} | asdict(kind)
        for kind, weight in zip(encoder.kinds, encoder.weights, strict=True)
    ]
    return {"kinds": kinds, "formats": {name: asdict(each) for name, each in encoder.formats.items()}}


def encoder_from(plain: dict[str, Any]) -> Encoder:
    """From JSON that anyone may have written. It is tried on a few rows, which shows whether its parts fit."""
    encoder = Encoder(
        tuple(msgspec.convert(each, SAVED_KINDS[each["kind"]]) for each in plain["kinds"]),
        tuple(float(each["weight"]) for each in plain["kinds"]),
        msgspec.convert(plain["formats"], dict[str, CellFormat]),
    )
    if any(each.type not in TYPES for each in encoder.formats.values()):
        raise ValueError
    with np.errstate(all="ignore"):
        trial = encoder.matrix(pa.table(dict.fromkeys(encoder.formats, pa.array(_TRIAL_CELLS))))
    if not (np.abs(trial) < LARGEST).all():
        raise ValueError
    return encoder
