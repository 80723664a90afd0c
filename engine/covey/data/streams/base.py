"""What every stream can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
import pyarrow as pa

from covey.data.files.formats import Cells
from covey.data.limits import check_shape

Outcome = TypeVar("Outcome")
Work = Callable[[pa.Table, int], Outcome]  # on a batch of cells, and the number of its first row


class Stream(ABC):
    head: Cells  # the first rows, and how the file is read
    row_bytes: float  # roughly
    rows: int | None = None  # known for text only once it has been read through

    @abstractmethod
    def batches(self, step: str) -> Iterator[pa.Table]:
        """Every row once, in order. Progress is reported under the name `step`."""

    def map(self, work: Work[Outcome], step: str) -> Iterator[Outcome]:
        start = 0
        for cells in self.batches(step):
            yield work(cells, start)
            start += len(cells)

    def beside(self, work: Work[Outcome], step: str) -> Iterator[tuple[pa.Table, Outcome]]:
        return self.map(lambda cells, start: (cells, work(cells, start)), step)

    def sample(self, size: int, seed: int) -> tuple[pa.Table, np.ndarray]:
        """Rows in their order, and their numbers: those that draw the lowest tickets.

        A ticket depends only on the seed and the row's number, so batches can be read anywhere and in any size.
        """
        bound = (size + 10 * np.sqrt(size) + 100) / self.rows if self.rows else 1.0

        def draw(cells: pa.Table, start: int) -> tuple[pa.Table, np.ndarray, np.ndarray]:
            tickets = np.random.Generator(np.random.PCG64([seed, 1]).advance(start)).random(len(cells))
            rows = np.flatnonzero(tickets <= bound)
            return cells.take(rows), start + rows, tickets[rows]

        drawn = []
        for found in self.map(draw, "Drawing a random sample"):
            drawn.append(found)
            if sum(len(rows) for _, rows, _ in drawn) > 1.5 * size:
                drawn = [_lowest(drawn, size)]
                bound = drawn[0][2].max()
        cells, rows, _ = _lowest(drawn, size)
        check_shape(*cells.shape)
        return cells, rows


def _lowest(drawn: list[tuple[pa.Table, np.ndarray, np.ndarray]], size: int) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    cells, rows, tickets = zip(*drawn, strict=True)
    kept = np.sort(np.argsort(np.concatenate(tickets))[:size])
    return pa.concat_tables(cells).take(kept), np.concatenate(rows)[kept], np.concatenate(tickets)[kept]
