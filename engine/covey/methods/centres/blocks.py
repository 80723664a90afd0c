"""All rows of a table as blocks, wherever they are. An algorithm maps a kernel over them, and adds up the outcomes."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from covey.kernels.centres import move_centres, reassign
from covey.metrics.centres import residuals
from covey.threads import Spread, parallel_map

_MOST_ROUNDS = 20
_WORTH_A_ROUND = 1e-3  # of the cost


class Blocks(NamedTuple):
    each: Callable[[Callable[[np.ndarray], Any], str], Iterable[Any]]  # work on every block, and the step's name
    spread: Spread = parallel_map  # for tasks that bring their own rows
    held: np.ndarray | None = None  # the one block, if it is in memory

    @classmethod
    def of(cls, X: np.ndarray) -> Blocks:
        return cls(lambda work, step: [work(X)], held=X)

    def narrowed(self, keep: Callable[[np.ndarray], np.ndarray]) -> Blocks:
        if self.held is not None:
            return Blocks.of(keep(self.held))
        return self._replace(each=lambda work, step: self.each(lambda block: work(keep(block)), step))

    def total(self, work: Callable[[np.ndarray], np.ndarray], step: str) -> np.ndarray:
        return sum(self.each(work, step), np.zeros(1))


def lloyd_over(blocks: Blocks, start: np.ndarray) -> tuple[np.ndarray, float, int]:
    """Lloyd's rounds over all blocks, until one saves under a thousandth of the cost. The centres, cost and rounds."""
    centres, origin, k = start.copy(), start[0].copy(), len(start)

    def totals_of(X: np.ndarray) -> np.ndarray:
        """Each cluster's sum and count, and then the cost."""
        labels, totals = np.full(len(X), k, np.int32), np.zeros((k, X.shape[1] + 1))
        reassign(X, centres, origin, np.zeros(k + 1), labels, np.zeros(len(X)), totals)
        return np.append(totals, residuals(X, centres, labels).sum())

    for rounds in range(1, _MOST_ROUNDS + 1):
        found, before = blocks.total(totals_of, f"Moving the centres, round {rounds}"), centres.copy()
        totals, cost = found[:-1].reshape(1, k, -1), found[-1]
        move_centres(totals, origin, centres, np.zeros(k + 1))
        saved = totals[0, :, -1] @ ((centres - before) ** 2).sum(axis=1)
        if saved <= _WORTH_A_ROUND * cost:
            break
    return centres, float(cost - saved), rounds
