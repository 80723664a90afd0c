"""Random sample blocks (the paper's Algorithm 1), drawn only as needed."""

import numpy as np

LARGEST_SHARE = 0.8  # blocks of a small table must still differ from each other
_FEWEST_ROWS = 30


def draw_blocks(rows: int, size: int, count: int, random: np.random.Generator) -> np.ndarray:
    """Row numbers, a block per line. Blocks are disjoint if the table has the rows, and else overlap evenly."""
    if size * count > rows:
        size = min(size, rows, max(_FEWEST_ROWS, int(rows * LARGEST_SHARE)))
    per_round = min(count, rows // size)
    rounds = [random.choice(rows, (per_round, size), replace=False) for _ in range(-(-count // per_round))]
    return np.concatenate(rounds)[:count]
