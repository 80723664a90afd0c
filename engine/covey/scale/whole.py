"""Cluster and label every row of a file, however large."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from covey.analysis.assigning.assignment import lasting_conditions
from covey.analysis.assigning.labeller import Labeller, labeller_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import Result, model_for, prepare, result_of, run
from covey.analysis.work.answer import Answer
from covey.analysis.work.aside import SET_ASIDE
from covey.data.preparing.audit import Anomalies
from covey.data.sources.catalogue import Source
from covey.data.steps.lines import Lines, Log
from covey.data.steps.units import Units
from covey.data.streams.base import Stream
from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.labels import Labelled, write_batches
from covey.export.sheets import sheets_of
from covey.export.workbook import Sheet
from covey.methods.centres.blocks import Blocks
from covey.methods.confidence import Confidence, confidence_model
from covey.threads import ahead, parallel_map

_STEP = "Labelling every row"


@dataclass
class Tally:
    """What a pass found in all the rows."""

    rows: int = 0
    noise: int = 0
    unusual: int = 0
    guarded: int = 0  # cells that got an apostrophe
    findings: Anomalies = field(default_factory=Counter)

    def add(self, found: Labelled) -> None:
        self.rows += len(found.labels)
        self.noise += int(np.count_nonzero(found.labels == -1))
        self.unusual += 0 if found.is_unusual is None else int(found.is_unusual.sum())
        self.findings.update(found.findings or {})


def fit_whole(source: Source, recipe: Recipe, stream: Stream) -> Result:
    prepared = prepare(source, recipe)
    if prepared.units.summary or recipe.keep or not model_for(recipe).uses_blocks:
        return run(source, recipe)
    encoder = prepared.preparation.encoder_
    blocks = Blocks(
        lambda work, step: stream.map(lambda cells, _: work(encoder.matrix(cells)), step),
        source.executors() or parallel_map,
    )
    return result_of(
        f"whole {source.key}{recipe.key()}", prepared, recipe, model_for(recipe).fit_blocks(prepared.X, blocks)
    )


class Output(NamedTuple):
    file: IO[bytes]
    format: str
    names: Mapping[int, str] | None = None  # for a column of them
    sheets: Callable[[], list[Sheet]] = list  # further ones, of a workbook


def write_answer(answer: Answer, stream: Stream | None, output: Output, with_confidence: bool = False) -> Tally:
    """Every row of the file. There is a `stream` where the table that was read is only a sample."""
    prepared, output = answer.result.prepared, output._replace(sheets=partial(sheets_of, answer))
    if stream is None or prepared.units.summary:
        return write_units(prepared.units, labelled_units(answer, with_confidence), stream, output)
    labeller, sampled, known = labeller_of(answer), prepared.whole.sampled_rows, answer.all_labels()
    assert sampled is not None
    log, judge = (
        Log(prepared.file.only(np.arange(0))),
        confidence_model(prepared.X, answer.labels) if with_confidence else None,
    )

    def label(cells: pa.Table, start: int) -> Labelled:
        """Sampled rows keep the labels that they were shown with."""
        X, found = labeller.label(cells)
        found.labels[~Lines(log, cells).pass_all(labeller.keep)] = SET_ASIDE
        own = slice(*np.searchsorted(sampled, [start, start + len(cells)]))
        found.labels[sampled[own] - start] = known[own]
        return found._replace(sureness=judge.of(X, found.labels)) if judge else found

    return _write(prepared.whole, stream, stream.beside(label, _STEP), output)


def write_summary(answer: Answer, output: Output, with_confidence: bool = False) -> Tally:
    """Of a log: a row for each customer or the like."""
    output = output._replace(sheets=partial(sheets_of, answer))
    return write_table(answer.result.prepared.whole, labelled_units(answer, with_confidence), output)


def labelled_units(answer: Answer, with_confidence: bool) -> Labelled:
    labels, prepared = answer.all_labels(), answer.result.prepared
    if not with_confidence:
        return Labelled(labels)
    sureness = Confidence(np.full(len(labels), np.nan), np.full(len(labels), -1, np.int32))
    own = confidence_model(prepared.X, answer.labels).of(prepared.X, answer.labels)
    sureness.confidence[prepared.rows], sureness.second[prepared.rows] = own
    return Labelled(labels, sureness=sureness)


def write_table(table: Table, found: Labelled, output: Output) -> Tally:
    return _write(table, None, iter([(table.cells, found)]), output)


def write_units(units: Units, found: Labelled, stream: Stream | None, output: Output) -> Tally:
    """Each row of the file with the label of its unit."""
    if not units.summary:
        return write_table(units.table, found, output)

    def label(lines: Lines) -> Labelled:
        places = units.places(lines)

        def by_line(by_unit: np.ndarray, otherwise: object) -> np.ndarray:
            return np.append(by_unit, np.array(otherwise, by_unit.dtype))[places]

        unusual = None if found.is_unusual is None else by_line(found.is_unusual, False)
        sureness = found.sureness and Confidence(
            by_line(found.sureness.confidence, np.nan), by_line(found.sureness.second, -1)
        )
        return Labelled(by_line(found.labels, SET_ASIDE), unusual, sureness=sureness)

    if stream is None:
        return write_table(units.log.table, label(units.log.lines()), output)
    labelled = ((cells, label(Lines(units.log, cells))) for cells in stream.batches(_STEP))
    return _write(units.log.table, stream, labelled, output)


def assign_whole(labeller: Labeller, sample: Table, stream: Stream, output: Output) -> Tally:
    """`labeller` is ready for the file's table."""
    light, keep = replace(labeller, labels=labeller.labels[:0]), lasting_conditions(labeller, sample)
    log = Log(sample.only(np.arange(0)))

    def label(cells: pa.Table, start: int) -> Labelled:
        _, found = light.label(cells, flags=True)
        found.labels[~Lines(log, cells).pass_all(keep)] = SET_ASIDE
        return found

    return _write(sample, stream, stream.beside(label, _STEP), output)


def _write(
    sample: Table, stream: Stream | None, labelled: Iterator[tuple[pa.Table, Labelled]], output: Output
) -> Tally:
    tally = Tally()

    def batches() -> Iterator[tuple[pa.Table, Labelled]]:
        for cells, found in ahead(labelled):
            tally.add(found)
            yield cells, found
        if tally.rows != sample.whole_rows:
            raise CoveyError(f"{sample.name} changed while Covey was reading it. Start again.")

    all_cells = stream.batches("Checking the columns' types") if stream else [sample.cells]
    tally.guarded = write_batches(sample, batches(), all_cells, *output)
    return tally
