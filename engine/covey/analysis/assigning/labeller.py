"""What it takes to label new rows, as plain data."""

from collections import Counter
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from covey.analysis.describing.profiles import profile_rows
from covey.analysis.describing.rows import ids_of
from covey.analysis.work.answer import Answer
from covey.analysis.work.aside import SET_ASIDE
from covey.analysis.work.numbering import renumbered
from covey.data.cells.text import as_text
from covey.data.inputs import cells_by_name
from covey.data.matrix import sample_rows
from covey.data.names import matched_names
from covey.data.preparing.audit import ENOUGH_TO_TELL, Anomalies, audit, check_readable, check_usable, notes_on, shifts
from covey.data.preparing.encoder import Encoder
from covey.data.preparing.roles import counts_rows
from covey.data.reading import Reading
from covey.data.sources.catalogue import File
from covey.data.sources.large import Large
from covey.data.steps.keep import Keep
from covey.data.steps.summary import Summary
from covey.data.table import Table
from covey.errors import CoveyError
from covey.kernels.tree import build_tree
from covey.methods.base import Prototypes
from covey.methods.confidence import Confidence
from covey.methods.neighbours.search import nearest_of, neighbours
from covey.metrics.centres import residuals
from covey.wording import listed, quoted

_KNOWN_ROWS = 5000
_UNUSUAL = 1.5  # times as far from any known row as nearly all known rows are from each other


class Labelled(NamedTuple):
    labels: np.ndarray
    is_unusual: np.ndarray | None = None  # unlike any clustered row
    findings: Anomalies | None = None
    sureness: Confidence | None = None


@dataclass(frozen=True, eq=False)
class Labeller:
    encoder: Encoder
    reading: Reading  # how the original was read
    corrections: Reading  # the part of that which the user gave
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
    pinned_digests: dict[
        str, str
    ]  # where the ID only counts rows, or they change by the month: of each one's prepared values
    keep: tuple[Keep, ...] = ()
    summary: Summary | None = None  # that makes its rows from a log
    span: float = 0.0  # the days that the original log covered

    @property
    def prototypes(self) -> Prototypes:
        return Prototypes(self.points, self.numbers, self.weights, self.reach or np.inf)

    def read(self, file: File | Large) -> Table:
        """In the first way that finds the features: as the user corrected it, as it looks, or as the original was."""
        tables, refusal = [], None
        for reading in self._readings():
            try:
                table = file.load(reading)
            except CoveyError as error:
                refusal = refusal if reading != Reading() else error
                continue
            if self.has_features(table) or len(matched_names(self._wanted, table.frame)) == len(self._wanted):
                return self._in_its_encoding(table, file, reading)
            tables.append(table)
        if tables:
            return max(tables, key=lambda table: len(matched_names(self._wanted, table.frame)))
        raise refusal or CoveyError(f"{file.name} cannot be read.")

    def for_table(self, table: Table) -> tuple[Labeller, list[str]]:
        """Ready for the table's batches, with what the user should check. Features that are unfit are refused."""
        encoder = self.encoder.for_table(table)
        cells = cells_by_name(table.meant.take(sample_rows(len(table), _KNOWN_ROWS)))
        columns = encoder.read(cells)
        check_readable(encoder, cells, columns)
        own_names = matched_names(encoder.formats, table.frame)
        empty = [quoted(name) for name, own in own_names.items() if table.blanks[own] == len(table)]
        if empty and len(table) >= ENOUGH_TO_TELL:
            raise CoveyError(f"Every cell of {listed(empty)} is blank, so the rows cannot be placed.")
        values = encoder.values(columns)
        if len(table) >= ENOUGH_TO_TELL:
            check_usable(encoder, columns, values)
        units = {name: table.formats[own].unit if own in table.formats else "" for name, own in own_names.items()}
        notes = [
            *table.file_doubts,
            *self._unsettled(table, own_names),
            *table.notes,
            *shifts(encoder, units, values),
        ]
        return replace(self, encoder=encoder), notes

    def assign(self, table: Table) -> tuple[Labelled, list[str]]:
        """With notes on what was made up for."""
        labeller, notes = self.for_table(table)
        X, found = labeller.label(table.meant, flags=True)
        if sha256(X.data).hexdigest() == self.digest:
            found = found._replace(labels=self.labels)
        return found, notes + notes_on(found.findings or Counter(), self.encoder.formats)

    def label(self, batch: pa.Table, flags: bool = False) -> tuple[np.ndarray, Labelled]:
        """Any batch of cells: its matrix, and its labels."""
        cells = cells_by_name(batch)
        columns = self.encoder.read(cells)
        values = self.encoder.values(columns)
        X = self.encoder.encode(values)
        labels, is_unusual = self.prototypes.label(X), None
        for own_name in matched_names([self.id_column or ""], cells).values() if self.pinned else ():
            self._pin(labels, cells[own_name], X)
        if flags:  # filling makes a row that is mostly blank look average
            blanks = np.sum([each.isna().to_numpy() for each in values.values()], axis=0)
            is_unusual = self._is_far(X) | (blanks > len(values) / 2)
        return X, Labelled(labels, is_unusual, audit(self.encoder, cells, columns, values))

    def _unsettled(self, table: Table, own_names: dict[str, str]) -> list[str]:
        """Doubts about conventions that the original does not settle either."""
        formats = self.encoder.formats
        unknown = [
            own for name, own in own_names.items() if not formats[name].decimal and formats[name].day_first is None
        ]
        return [table.column_doubts[own] for own in unknown if own in table.guessed and own in table.column_doubts]

    def _readings(self) -> list[Reading]:
        layouts = [
            Reading(each.sheet, None, each.separator, each.header_row) for each in (self.corrections, self.reading)
        ]
        readings = [layouts[0], Reading(self.reading.sheet), Reading(), layouts[1], replace(layouts[1], sheet=None)]
        readings.append(replace(layouts[1], encoding=self.reading.encoding))
        return [each for place, each in enumerate(readings) if each not in readings[:place]]

    @property
    def _wanted(self) -> list[str]:
        """The columns of a new file."""
        return self.summary.columns() if self.summary else list(self.encoder.formats)

    def has_features(self, table: Table) -> bool:
        return len(matched_names(self.encoder.formats, table.frame)) == len(self.encoder.formats)

    def _in_its_encoding(self, table: Table, file: File | Large, reading: Reading) -> Table:
        """Unicode shows itself. Any other encoding is a guess, and the original's is the better one."""
        found, original = table.reading.encoding, self.reading.encoding
        if found == original or any(not each or each.startswith(("utf", "ascii")) for each in (found, original)):
            return table
        try:
            return file.load(replace(reading, encoding=original))
        except CoveyError:
            return table

    def _pin(self, labels: np.ndarray, id_cells: pa.ChunkedArray, X: np.ndarray) -> None:
        """Row 7 of another file is another row, so a mere counter holds only where the values are the same too."""
        ids = as_text(id_cells).to_pandas().str.strip()
        for row in np.flatnonzero(ids.isin(self.pinned)).tolist():
            if not self.pinned_digests or self.pinned_digests.get(ids[row]) == row_digest(X[row]):
                labels[row] = self.pinned[ids[row]]

    def _is_far(self, X: np.ndarray) -> np.ndarray:
        """A few known rows vouch for most new ones, which spares them the search among all."""
        limit, few = _UNUSUAL * self.usual_gap, self.known[sample_rows(len(self.known), 128)]
        is_far = residuals(X, few, nearest_of(few, X)) > limit**2 if len(few) else np.ones(len(X), bool)
        is_far[is_far] = nearest_of(self.known, X[is_far], limit) < 0
        return is_far


def row_digest(row: np.ndarray) -> str:
    return sha256(row.astype("<f4").data).hexdigest()[:16]


def is_row_counter(table: Table, id_column: str | None) -> bool:
    return id_column in table.frame and counts_rows(table.frame[id_column], table.thinning)


def labeller_of(answer: Answer) -> Labeller:
    if saved := answer.result.saved:
        return saved
    prepared, model = answer.result.prepared, answer.result.model
    encoder, (points, clusters, weights, reach) = prepared.preparation.encoder_, model.prototypes()
    clustered = np.flatnonzero(answer.labels >= 0)
    known = prepared.X[clustered[sample_rows(len(clustered), _KNOWN_ROWS)]]
    distinct = np.unique(known, axis=0)
    gaps = neighbours(build_tree(distinct), min(2, len(distinct)))[1][:, -1] if len(known) else np.zeros(1)
    id_column = prepared.column_with("id")
    linked = [row for link in answer.result.recipe.links for row in link.rows] if id_column else []
    ids = ids_of(prepared, linked)
    digests = zip(ids, map(row_digest, prepared.X[linked]), strict=True)
    whole = prepared.X if prepared.whole is prepared.table else encoder.matrix(prepared.whole.meant)
    numbers = renumbered(clusters, answer.numbers)
    units, kept = prepared.units, np.flatnonzero(prepared.units.is_kept)
    if len(kept) > len(prepared.rows):  # rows like those set aside by hand must be set aside too
        rows = kept[profile_rows(answer.all_labels()[kept] - SET_ASIDE)]
        points, numbers = whole[rows] * weights, answer.all_labels()[rows]
    return Labeller(
        encoder,
        prepared.file.reading,
        answer.result.recipe.reading,
        points,
        numbers,
        weights,
        0.0 if reach == np.inf else float(reach),
        known,
        float(np.quantile(gaps, 0.998)),
        sha256(whole.data).hexdigest(),
        answer.all_labels(),
        id_column,
        dict(zip(ids, answer.labels[linked].tolist(), strict=True)),
        dict(digests) if units.summary or is_row_counter(prepared.whole, id_column) else {},
        units.keep,
        units.summary,
        units.span,
    )
