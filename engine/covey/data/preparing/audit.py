"""What new rows hold that the fitted table did not: blanks, unreadable cells, other units and unseen levels."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from covey.data.cells.formats import CellFormat, Column, arrow_of
from covey.data.cells.text import as_text
from covey.data.cells.values import TYPES, WORDS
from covey.data.cells.words import BLANK_VALUE
from covey.data.inputs import ColumnCells
from covey.data.kinds.base import Values
from covey.data.preparing.encoder import Encoder
from covey.errors import CoveyError
from covey.wording import counted, figure, listed, quoted, shortened

_EXAMPLES = 8  # per batch and column, so that a stream's findings stay small
ENOUGH_TO_TELL = 20  # rows, for an oddity of a whole column to be a fault of the file
_ENOUGH_TO_COMPARE = 5


class Anomaly(NamedTuple):
    what: str  # "filled", "unreadable" or "unseen"
    column: str
    example: str = ""


Anomalies = Counter[Anomaly]  # of cells; those of batches add up


def audit(
    encoder: Encoder, cells: Mapping[str, ColumnCells], columns: Mapping[str, Column], values: Values
) -> Anomalies:
    findings: Anomalies = Counter()
    for name, own in encoder.own_cells(cells).items():
        _count(findings, "unreadable", name, _unreadable(own, columns[name]))
    for kind in encoder.kinds:
        _count(findings, "unseen", kind.name, kind.unseen(values))
        for name, is_blank in kind.blanks(values).items():
            findings[Anomaly("filled", name)] += int(is_blank.sum())
    return +findings


def notes_on(findings: Anomalies, formats: Mapping[str, CellFormat]) -> list[str]:
    grouped: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for (what, column, example), count in findings.items():
        grouped[what][column][example] += count
    notes = []
    if filled := grouped["filled"]:
        total = sum(each.total() for each in filled.values())
        notes.append(f"Filled {counted(total, 'blank cell')} in {listed(list(filled))}.")
    for name, examples in grouped["unreadable"].items():
        what = f"{counted(examples.total(), 'cell')} that cannot be read as {_expected(formats[name])}"
        notes.append(f"“{name}” has {what}, such as “{_commonest(examples)[0]}”. They count as blank.")
    for name, examples in grouped["unseen"].items():
        where = counted(examples.total(), "cell")
        notes.append(f"In {where}, “{name}” has values that the clusters never saw: {listed(_commonest(examples))}.")
    return notes


def check_readable(encoder: Encoder, cells: Mapping[str, ColumnCells], columns: Mapping[str, Column]) -> None:
    """Refuse a column that mostly holds something else. One "maybe" for yes or no is only a new answer."""
    for name, own in encoder.own_cells(cells).items():
        unreadable, format = Counter(_unreadable(own, columns[name])), encoder.formats[name]
        if not unreadable or (format.type == "boolean" and len(own) < ENOUGH_TO_TELL):
            continue
        if unreadable.total() > columns[name].values.count():
            example = _commonest(unreadable)[0]
            raise CoveyError(f"“{name}” should hold {_expected(format)}, but holds values like “{example}”.")


def check_usable(encoder: Encoder, columns: Mapping[str, Column], values: Values) -> None:
    """Refuse a feature that is filled and readable, but of no use: codes for a worded scale, say."""
    for kind in encoder.kinds:
        filled = columns[kind.columns[0]].values.dropna()
        if len(filled) >= _ENOUGH_TO_COMPARE and kind.is_unusable(values):
            name = next((name for name, rows in kind.blanks(values).items() if rows.all()), kind.columns[0])
            example = as_text(arrow_of(columns[name].values.dropna().iloc[:1])).to_pylist()
            like = f" It holds values like “{shortened(example[0], 40)}”." if example else ""
            raise CoveyError(
                f"No cell of “{name}” is like those that were clustered, so the rows cannot be placed.{like}"
            )


def shifts(encoder: Encoder, units: Mapping[str, str], values: Values) -> list[str]:
    """Notes on the columns whose values have left their old range. If a % sign came or went too, it is refused."""
    notes = []
    for kind in encoder.kinds:
        name = kind.columns[0]
        shift = kind.shift(values)
        if not shift:
            continue
        now, before = map(figure, shift)
        had_percent, has_percent = encoder.formats[name].unit == "%", units[name] == "%"
        if had_percent and not has_percent and abs(shift[0]) > 1:
            raise CoveyError(
                f"“{name}” had % signs, and here has values like {now} without. Add them, or divide by 100."
            )
        if has_percent and not had_percent:
            raise CoveyError(f"“{name}” had values like {before}, and here has % signs. Remove them.")
        if values[name].count() >= _ENOUGH_TO_COMPARE:
            where = f"Most values of {quoted(kind.name)} lie outside those that were clustered"
            notes.append(f"{where}: the median is {now}, and was {before}. Check that its unit is the same.")
    return notes


def _unreadable(cells: ColumnCells, column: Column) -> dict[str, int]:
    if column.format.type in WORDS or cells is column.values or not column.values.hasnans:
        return {}
    rows = np.flatnonzero(column.values.isna().to_numpy())
    typed = as_text((arrow_of(cells) if isinstance(cells, pd.Series) else cells).take(rows)).to_pandas().str.strip()
    return typed[~typed.str.lower().isin(BLANK_VALUE)].value_counts().to_dict()


def _count(findings: Anomalies, what: str, column: str, examples: Mapping[str, int]) -> None:
    for place, (example, count) in enumerate(Counter(examples).most_common()):
        findings[Anomaly(what, column, example[:40] if place < _EXAMPLES else "")] += count


def _commonest(examples: Counter[str]) -> list[str]:
    return [example for example, _ in examples.most_common() if example]


def _expected(format: CellFormat) -> str:
    return TYPES[format.type] + (f" in {format.unit}" if format.unit else "")
