"""What it takes to label new rows, as plain data."""

from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from covey.analysis.answer import Answer
from covey.analysis.numbering import renumbered
from covey.analysis.rows import ids_of
from covey.data.cells.column import as_text
from covey.data.encoding import LevelEncoding, NumberEncoding
from covey.data.matrix import sample_rows
from covey.data.prepare import encode_table
from covey.data.reading import Reading
from covey.data.sources import File
from covey.data.table import Table
from covey.errors import CoveyError
from covey.kernels.tree import build_tree
from covey.methods.neighbours import nearest_of, neighbours
from covey.wording import counted, listed

_KNOWN_ROWS = 5000
_ENOUGH_TO_TELL = 20  # rows, for a wholly blank column to be a fault of the file
_UNUSUAL = 1.5  # times as far from any known row as nearly all known rows are from each other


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

    def read(self, file: File) -> Table:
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

    def assign(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Each row's cluster, and whether it is unlike any clustered row."""
        X = encode_table(self.encodings, table.frame)
        blanks = table.frame[[each.name for each in self.encodings]].isna()
        if len(table) >= _ENOUGH_TO_TELL and (empty := [f"“{name}”" for name in blanks if blanks[name].all()]):
            raise CoveyError(f"Every cell of {listed(empty)} is blank, so the rows cannot be placed.")
        is_unusual = nearest_of(self.known, X, _UNUSUAL * self.usual_gap, "Checking the rows") < 0
        is_unusual |= blanks.to_numpy().mean(axis=1) > 0.5  # filling made them look average
        if sha256(X.data).hexdigest() == self.digest:
            return self.labels, is_unusual
        labels = np.append(self.numbers, -1)[
            nearest_of(self.points, X * self.weights, self.reach or np.inf, "Labelling")
        ]
        if self.pinned and self.id_column in table.frame:
            ids = as_text(table.cells.column(table.frame.columns.get_loc(self.id_column))).to_pandas().str.strip()
            labels = np.where(ids.isin(self.pinned), ids.map(self.pinned).fillna(0).to_numpy(int), labels)
        return labels.astype(np.int32), is_unusual


def labeller_of(answer: Answer) -> Labeller:
    prepared, model = answer.result.prepared, answer.result.model
    encodings, (points, clusters, reach) = prepared.preparation.encodings_, model.exemplars()
    weights = getattr(model, "column_weights_", np.ones(prepared.X.shape[1]))
    clustered = np.flatnonzero(answer.labels >= 0)
    known = prepared.X[clustered[sample_rows(len(clustered), _KNOWN_ROWS)]]
    gaps = (
        neighbours(build_tree(distinct := np.unique(known, axis=0)), min(2, len(distinct)))[1][:, -1]
        if len(known)
        else np.zeros(1)
    )
    linked = [row for link in answer.result.recipe.links for row in link.rows] if prepared.column_with("id") else []
    whole = prepared.X if prepared.whole is prepared.table else encode_table(encodings, prepared.whole.frame)
    return Labeller(
        encodings,
        prepared.whole.reading,
        points * weights,
        renumbered(clusters, answer.numbers),
        weights,
        0.0 if reach == np.inf else float(reach),
        known,
        float(np.quantile(gaps, 0.998)),
        sha256(whole.data).hexdigest(),
        answer.all_labels(),
        prepared.column_with("id"),
        dict(zip(ids_of(prepared, linked), answer.labels[linked].tolist(), strict=True)),
    )
