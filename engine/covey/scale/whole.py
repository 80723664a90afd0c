"""Cluster and label every row of a file, however large."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import IO

import numpy as np
import pyarrow as pa

from covey.analysis.answer import Answer
from covey.analysis.aside import SET_ASIDE
from covey.analysis.assignment import lasting_conditions
from covey.analysis.labeller import Labeller, labeller_of
from covey.analysis.recipe import Recipe
from covey.analysis.run import Result, model_for, prepare, result_of, run
from covey.data.audit import Findings
from covey.data.large import Large
from covey.data.steps.lines import Lines, Log
from covey.data.steps.units import Units
from covey.data.streams.base import Stream
from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.labels import Labelled, write_batches
from covey.methods.blocks import Blocks
from covey.threads import ahead, parallel_map

_STEP = "Labelling every row"


@dataclass
class Tally:
    """What a pass found in all the rows."""

    rows: int = 0
    noise: int = 0
    unusual: int = 0
    guarded: int = 0  # cells that got an apostrophe
    findings: Findings = field(default_factory=Counter)

    def add(self, found: Labelled) -> None:
        self.rows += len(found.labels)
        self.noise += int(np.count_nonzero(found.labels == -1))
        self.unusual += 0 if found.is_unusual is None else int(found.is_unusual.sum())
        self.findings.update(found.findings or {})


def fit_whole(source: Large, recipe: Recipe, stream: Stream) -> Result:
    prepared = prepare(source, recipe)
    if prepared.units.summary or recipe.keep or not model_for(recipe).uses_blocks:
        return run(source, recipe)
    encoder = prepared.preparation.encoder_
    blocks = Blocks(
        lambda work, step: stream.map(lambda cells, _: work(encoder.matrix(cells)), step), source.spread or parallel_map
    )
    return result_of(
        f"whole {source.key}{recipe.key()}", prepared, recipe, model_for(recipe).fit_blocks(prepared.X, blocks)
    )


def write_answer(
    answer: Answer, stream: Stream | None, file: IO[bytes], format: str, names: Mapping[int, str] | None
) -> Tally:
    """Every row of the file. There is a `stream` where the table that was read is only a sample."""
    prepared = answer.result.prepared
    if stream is None or prepared.units.summary:
        return write_units(prepared.units, Labelled(answer.all_labels()), stream, file, format, names)
    labeller, sampled, known = labeller_of(answer), prepared.whole.sampled_rows, answer.all_labels()
    assert sampled is not None
    log = Log(prepared.file.only(np.arange(0)))

    def label(cells: pa.Table, start: int) -> Labelled:
        """Sampled rows keep the labels that they were shown with."""
        _, found = labeller.label(cells)
        found.labels[~Lines(log, cells).pass_all(labeller.keep)] = SET_ASIDE
        own = slice(*np.searchsorted(sampled, [start, start + len(cells)]))
        found.labels[sampled[own] - start] = known[own]
        return found

    return _write(prepared.whole, stream, stream.beside(label, _STEP), file, format, names)


def write_units(
    units: Units, found: Labelled, stream: Stream | None, file: IO[bytes], format: str, names: Mapping[int, str] | None
) -> Tally:
    """Each row of the file with the label of its unit."""

    def label(lines: Lines) -> tuple[pa.Table, Labelled]:
        unusual = None if found.is_unusual is None else units.of_lines(found.is_unusual, lines, False)
        return lines.cells, Labelled(units.of_lines(found.labels, lines, SET_ASIDE), unusual)

    table = units.log.table
    if stream is None:
        return _write(table, None, iter([(table.cells, label(units.log.lines())[1])]), file, format, names)
    return _write(
        table, stream, (label(Lines(units.log, cells)) for cells in stream.batches(_STEP)), file, format, names
    )


def assign_whole(
    labeller: Labeller, sample: Table, stream: Stream, file: IO[bytes], format: str, names: Mapping[int, str]
) -> Tally:
    """`labeller` is ready for the file's table."""
    light, keep = replace(labeller, labels=labeller.labels[:0]), lasting_conditions(labeller, sample)
    log = Log(sample.only(np.arange(0)))

    def label(cells: pa.Table, start: int) -> Labelled:
        _, found = light.label(cells, flags=True)
        found.labels[~Lines(log, cells).pass_all(keep)] = SET_ASIDE
        return found

    return _write(sample, stream, stream.beside(label, _STEP), file, format, names)


def _write(
    sample: Table,
    stream: Stream | None,
    labelled: Iterator[tuple[pa.Table, Labelled]],
    file: IO[bytes],
    format: str,
    names: Mapping[int, str] | None,
) -> Tally:
    tally = Tally()

    def batches() -> Iterator[tuple[pa.Table, Labelled]]:
        for cells, found in ahead(labelled):
            tally.add(found)
            yield cells, found
        if tally.rows != sample.whole_rows:
            raise CoveyError(f"{sample.name} changed while Covey was reading it. Start again.")

    all_cells = stream.batches("Checking the columns' types") if stream else [sample.cells]
    tally.guarded = write_batches(sample, batches(), all_cells, file, format, names)
    return tally
