"""What it takes to label new rows, as plain data."""

from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from covey.analysis.answer import Answer
from covey.analysis.aside import SET_ASIDE
from covey.analysis.numbering import renumbered
from covey.analysis.profiles import profile_rows
from covey.analysis.rows import ids_of
from covey.data.cells.text import as_text
from covey.data.encoder import Encoder
from covey.data.encoding import LevelEncoding, NumberEncoding
from covey.data.large import Large
from covey.data.matrix import sample_rows
from covey.data.prepare import encode_table
from covey.data.reading import Reading
from covey.data.sources import File
from covey.data.table import Table, distinct_names
from covey.errors import CoveyError
from covey.kernels.tree import build_tree
from covey.methods.base import Rule
from covey.methods.neighbours import nearest_of, neighbours
from covey.metrics.centres import residuals
from covey.wording import counted, listed

_KNOWN_ROWS = 5000
_ENOUGH_TO_TELL = 20  # rows, for a wholly blank column to be a fault of the file
_UNUSUAL = 1.5  # times as far from any known row as nearly all known rows are from each other


class Labelled(NamedTuple):
    labels: np.ndarray
    is_unusual: np.ndarray | None = None  # unlike any clustered row
    filled: int = 0  # blank cells


@dataclass(frozen=True, eq=False)
class Labeller:
    encodings: list[NumberEncoding | LevelEncoding]
    reading: Reading  # how the original was read
    points: np.ndarray  # centres or exemplars, times `weights`
    numbers: np.ndarray  # of their clusters
    weights: np.ndarray
    reach: float  # beyond it a row is noise; 0 for no limit
    known: np.ndarray  # a sample of the clustered rows
    usual_gap: float
    digest: str  # of the original's prepared rows
    labels: np.ndarray  # of the original's rows
    id_column: str | None
    pinned: dict[str, int]  # by ID: linked rows

    @property
    def rule(self) -> Rule:
        return Rule(self.points, self.numbers, self.weights, self.reach or np.inf)

    def read(self, file: File | Large) -> Table:
        """Where the new file leaves a doubt, the original's conventions settle it."""
        table = file.load(Reading())
        decimal = {name: mark for name, mark in self.reading.decimal.items() if name in table.guessed}
        day_first = {name: first for name, first in self.reading.day_first.items() if name in table.guessed}
        sheet = self.reading.sheet if self.reading.sheet in table.sheets else table.reading.sheet
        wanted = Reading(sheet=sheet, decimal=decimal, day_first=day_first)
        return file.load(wanted) if decimal or day_first or sheet != table.reading.sheet else table

    def notes(self, table: Table) -> list[str]:
        """What was made up for in a table that `assign` has taken."""
        notes = [*table.doubts, *table.notes]
        if blanks := {each.name: count for each in self.encodings if (count := int(table.blanks[each.name]))}:
            notes.append(f"Filled {counted(sum(blanks.values()), 'blank cell')} in {listed(list(blanks))}.")
        for each in self.encodings:
            if isinstance(each, LevelEncoding) and (unseen := each.unseen(table.frame[each.name])):
                notes.append(f"“{each.name}” has values that the clusters never saw: {listed(unseen)}.")
        return notes

    def check(self, table: Table) -> None:
        """Refuse a table whose features are missing, of another kind or blank."""
        numbers = [each for each in self.encodings if isinstance(each, NumberEncoding) or each.name not in table.frame]
        if numbers:
            encode_table(numbers, table.frame.iloc[sample_rows(len(table), _KNOWN_ROWS)])
        empty = [f"“{each.name}”" for each in self.encodings if table.blanks[each.name] == len(table)]
        if empty and len(table) >= _ENOUGH_TO_TELL:
            raise CoveyError(f"Every cell of {listed(empty)} is blank, so the rows cannot be placed.")

    def assign(self, table: Table) -> Labelled:
        self.check(table)
        X, found = self.label(table.cells, table.reading, flags=True)
        return found._replace(labels=self.labels) if sha256(X.data).hexdigest() == self.digest else found

    def label(self, cells: pa.Table, reading: Reading, flags: bool = False) -> tuple[np.ndarray, Labelled]:
        """Any batch of a table that passed `check`: its matrix, and its labels."""
        values = Encoder(self.encodings, reading).values(cells)
        X, names = encode_table(self.encodings, values), distinct_names(cells.column_names)
        labels, blanks = self.rule.label(X), sum(column.isna().to_numpy() for _, column in values.items())
        if self.pinned and self.id_column in names:
            ids = as_text(cells.column(names.index(self.id_column))).to_pandas().str.strip()
            labels = np.where(ids.isin(self.pinned), ids.map(self.pinned).fillna(0).to_numpy(np.int32), labels)
        # Filling makes a row that is mostly blank look average.
        is_unusual = self._is_far(X) | (blanks > len(self.encodings) / 2) if flags else None
        return X, Labelled(labels, is_unusual, int(np.sum(blanks)))

    def _is_far(self, X: np.ndarray) -> np.ndarray:
        """A few known rows vouch for most new ones, which spares them the search among all."""
        limit, few = _UNUSUAL * self.usual_gap, self.known[sample_rows(len(self.known), 128)]
        is_far = residuals(X, few, nearest_of(few, X)) > limit**2 if len(few) else np.ones(len(X), bool)
        is_far[is_far] = nearest_of(self.known, X[is_far], limit) < 0
        return is_far


def labeller_of(answer: Answer) -> Labeller:
    prepared, model = answer.result.prepared, answer.result.model
    encodings, (points, clusters, weights, reach) = prepared.preparation.encodings_, model.rule()
    clustered = np.flatnonzero(answer.labels >= 0)
    known = prepared.X[clustered[sample_rows(len(clustered), _KNOWN_ROWS)]]
    gaps = (
        neighbours(build_tree(distinct := np.unique(known, axis=0)), min(2, len(distinct)))[1][:, -1]
        if len(known)
        else np.zeros(1)
    )
    linked = [row for link in answer.result.recipe.links for row in link.rows] if prepared.column_with("id") else []
    whole = prepared.X if prepared.whole is prepared.table else encode_table(encodings, prepared.whole.frame)
    numbers = renumbered(clusters, answer.numbers)
    if prepared.whole is not prepared.table:  # rows like those set aside must be set aside too
        rows = profile_rows(answer.all_labels() - SET_ASIDE)
        points, numbers = whole[rows] * weights, answer.all_labels()[rows]
    return Labeller(
        encodings,
        prepared.whole.reading,
        points,
        numbers,
        weights,
        0.0 if reach == np.inf else float(reach),
        known,
        float(np.quantile(gaps, 0.998)),
        sha256(whole.data).hexdigest(),
        answer.all_labels(),
        prepared.column_with("id"),
        dict(zip(ids_of(prepared, linked), answer.labels[linked].tolist(), strict=True)),
    )
