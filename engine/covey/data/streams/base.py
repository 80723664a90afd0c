"""What every stream can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from covey.data.files.formats import Cells
from covey.data.limits import check_shape
from covey.data.streams.extremes import Extremes
from covey.threads import ahead

type BatchWork[Outcome] = Callable[[pa.Table, int], Outcome]  # on a batch of cells, and the number of its first row
type Draw = tuple[pa.Table, np.ndarray, np.ndarray]  # cells, the numbers of their rows, and their tickets


class Stream(ABC):
    head: Cells  # the first rows, and how the file is read
    row_bytes: float  # roughly
    rows: int | None = None  # known for text only once it has been read through

    @abstractmethod
    def batches(self, step: str) -> Iterator[pa.Table]:
        """Every row once, in order. Progress is reported under the name `step`."""

    def columns(self, places: list[int], step: str) -> Iterator[pa.Table]:
        """The batches with only some of their columns."""
        return (cells.select(places) for cells in self.batches(step))

    def map[Outcome](self, work: BatchWork[Outcome], step: str) -> Iterator[Outcome]:
        start = 0
        for cells in ahead(self.batches(step)):
            yield work(cells, start)
            start += len(cells)

    def beside[Outcome](self, work: BatchWork[Outcome], step: str) -> Iterator[tuple[pa.Table, Outcome]]:
        return self.map(lambda cells, start: (cells, work(cells, start)), step)

    def sample(self, size: int, seed: int, with_far_rows: bool = False) -> tuple[pa.Table, np.ndarray]:
        """Rows in their order, and their numbers: those that draw the lowest tickets.

        A ticket depends only on the seed and the row's number, so batches can be read anywhere and in any size.
        """
        bound = (size + 10 * np.sqrt(size) + 100) / self.rows if self.rows else 1.0

        extremes = Extremes(self.head.table if with_far_rows else pa.table({}))
        watcher = extremes.watcher

        def draw(cells: pa.Table, start: int) -> tuple[Draw, tuple[pa.Table, np.ndarray]]:
            tickets = np.random.Generator(np.random.PCG64([seed, 1]).advance(start)).random(len(cells))
            rows, extreme = np.flatnonzero(tickets <= bound), watcher.extreme_rows(cells)
            return (cells.take(rows), start + rows, tickets[rows]), (cells.take(extreme), start + extreme)

        drawn = []
        for found, extreme in self.map(draw, "Drawing a random sample"):
            extremes.add(*extreme)
            drawn.append(found)
            if sum(len(rows) for _, rows, _ in drawn) > 1.5 * size:
                drawn = [_lowest(drawn, size)]
                bound = drawn[0][2].max()
        cells, rows, _ = _lowest(drawn, size)
        check_shape(*cells.shape)
        return extremes.joined_to(cells, rows)


def _lowest(drawn: list[Draw], size: int) -> Draw:
    cells, rows, tickets = zip(*drawn, strict=True)
    kept = np.sort(np.argsort(np.concatenate(tickets))[:size])
    return pa.concat_tables(cells).take(kept), np.concatenate(rows)[kept], np.concatenate(tickets)[kept]
