"""Cluster and label every row of a large file."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import IO

import numpy as np
import pyarrow as pa

from covey.analysis.answer import Answer
from covey.analysis.labeller import Labeller, labeller_of
from covey.analysis.recipe import Recipe
from covey.analysis.run import Result, model_for, prepare, result_of, run
from covey.data.audit import Findings
from covey.data.large import Large
from covey.data.streams.base import Stream
from covey.data.table import Table
from covey.errors import CoveyError
from covey.export.labels import Labelled, write_batches
from covey.methods.blocks import Blocks
from covey.threads import ahead, parallel_map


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
        self.findings.update(found.findings)


def fit_whole(source: Large, recipe: Recipe, stream: Stream) -> Result:
    prepared = prepare(source, recipe)
    if not model_for(recipe).uses_blocks:
        return run(source, recipe)
    encoder = prepared.preparation.encoder_
    blocks = Blocks(
        lambda work, step: stream.map(lambda cells, _: work(encoder.matrix(cells)), step), source.spread or parallel_map
    )
    return result_of(
        f"whole {source.key}{recipe.key()}", prepared, recipe, model_for(recipe).fit_blocks(prepared.X, blocks)
    )


def write_whole(answer: Answer, stream: Stream, file: IO[bytes], format: str, names: Mapping[int, str] | None) -> Tally:
    """Sampled rows keep the labels that they were shown with."""
    prepared, labeller = answer.result.prepared, labeller_of(answer)
    sampled, known = prepared.whole.sampled_rows, answer.all_labels()
    assert sampled is not None

    def label(cells: pa.Table, start: int) -> Labelled:
        _, found = labeller.label(cells)
        own = slice(*np.searchsorted(sampled, [start, start + len(cells)]))
        found.labels[sampled[own] - start] = known[own]
        return found

    return _write(prepared.whole, stream, label, file, format, names)


def assign_whole(
    labeller: Labeller, sample: Table, stream: Stream, file: IO[bytes], format: str, names: Mapping[int, str]
) -> Tally:
    """`labeller` is ready for the file's table."""
    light = replace(labeller, labels=labeller.labels[:0])
    return _write(sample, stream, lambda cells, _: light.label(cells, flags=True)[1], file, format, names)


def _write(
    sample: Table,
    stream: Stream,
    label: Callable[[pa.Table, int], Labelled],
    file: IO[bytes],
    format: str,
    names: Mapping[int, str] | None,
) -> Tally:
    tally = Tally()

    def batches() -> Iterator[tuple[pa.Table, Labelled]]:
        for cells, found in ahead(stream.beside(label, "Labelling every row")):
            tally.add(found)
            yield cells, found
        if tally.rows != sample.whole_rows:
            raise CoveyError(f"{sample.name} changed while Covey was reading it. Start again.")

    all_cells = stream.batches("Checking the columns' types")
    tally.guarded = write_batches(sample, batches(), all_cells, file, format, names)
    return tally
