"""The RSPCE estimator."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.docstrings import with_settings
from covey.methods.base import CentreClusterer
from covey.methods.centres.lloyd import lloyd
from covey.methods.rspce.balls import Balls, Ensemble, balls_of, merge_balls
from covey.methods.rspce.blocks import LARGEST_SHARE, draw_blocks
from covey.methods.rspce.inice import cluster_block
from covey.parameters import parameter
from covey.threads import parallel_map


@with_settings
@dataclass(eq=False, repr=False, kw_only=True)
class RSPCE(CentreClusterer):
    """Find the number of clusters from random blocks of rows, then label all rows by k-means.

    Each block's density peaks become cluster balls. Balls that overlap are one cluster, and a cluster counts if enough
    blocks found it. The search takes the same time on any number of rows, and grows with the square of `block_size`. It
    suits round clusters; rings and bands are cut up or missed. Without valleys in the density the answer is one
    cluster. Source: Mahmud et al., Journal of Big Data 10:40, 2023.

    Attributes
    ----------
    blocks_ : array
        The row numbers of each block, a block per line.
    block_k_ : array of int
        How many clusters each block found.
    blocks_overlap_ : bool
        Whether the table was too small for the blocks to have rows of their own.
    balls_, ensemble_
        The blocks' cluster balls, and the clusters that they merge into.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=20_000, k=4, separation=10)
    >>> model = covey.RSPCE(random_state=0).fit(X)
    >>> model.n_clusters_
    4
    """

    title = "RSPCE"
    purpose = "samples vote on k"
    summary = (
        "Finds the number of clusters by a vote of random samples, called blocks. Best for round groups, at any size. "
        "The tabs below the chart show each block's clusters as balls, and its vote. From Mahmud et al., 2023."
    )
    uses_blocks = True

    block_size: int = parameter(
        5000,
        "Rows per block",
        "The size of each random sample (the paper's n). Larger blocks see smaller clusters, and take longer.",
        low=20,
        high=20_000,
        step=10,
        counts_rows=True,
        share_of_rows=LARGEST_SHARE,
        published=5000,
    )
    n_blocks: int = parameter(
        10, "Number of blocks", "How many random samples vote (the ensemble size b).", low=1, high=50, open_ended=True
    )
    ball_threshold: float = parameter(
        0.5,
        "Ball threshold",
        "Two cluster balls are one cluster if their centres are within this share of their summed radii "
        "(the paper's ½-ball intersection). Higher merges more.",
        low=0.05,
        high=3.0,
        step=0.05,
        open_ended=True,
        published=0.5,
        costly=False,
    )
    support: float = parameter(
        0.4,
        "Support",
        "The share of the blocks that must find a cluster for it to count. The paper keeps every cluster (0).",
        step=0.05,
        published=0.0,
        costly=False,
    )
    trim_balls: bool = parameter(
        True,
        "Trim crowded balls",
        "Shrink a ball so that it stops halfway to its block's next centre. With many columns, untrimmed balls "
        "swallow their neighbours. The paper does not trim.",
        published=False,
        costly=False,
        rare=True,
    )
    random_state: Any = None

    def merge(self, balls: Balls) -> Ensemble:
        return merge_balls(balls, self.ball_threshold, self.support, self.trim_balls)

    def rows_wanted(self) -> int:
        return self.block_size * self.n_blocks

    def support_sentence(self) -> str:
        agreeing, blocks = int((self.block_k_ == self.n_clusters_).sum()), len(self.block_k_)
        return f"{agreeing} of {blocks} blocks agree{'s' if agreeing == 1 else ''}." if blocks > 1 else ""

    def _survey(self, X: np.ndarray) -> None:
        random = self._random()
        self.blocks_ = draw_blocks(len(X), self.block_size, self.n_blocks, random)
        self.blocks_overlap_ = self.blocks_.size > len(X)
        tasks = list(zip(X[self.blocks_], random.spawn(self.n_blocks), range(self.n_blocks), strict=True))
        found = (self._blocks.spread if self._blocks else parallel_map)(_survey_block, tasks, "Clustering the blocks")
        self.balls_ = Balls(*(np.concatenate(arrays) for arrays in zip(*found, strict=True)))
        self.block_k_ = np.bincount(self.balls_.blocks)

    def _conclude(self, X: np.ndarray) -> None:
        self.ensemble_ = self.merge(self.balls_)
        self._adopt(lloyd(X, self.ensemble_.centres, step="Labelling every row"))
        if self.blocks_overlap_:
            self.notes_.append(
                f"The blocks are random samples of {self.blocks_.shape[1]:,} rows. In a table this small they overlap, "
                "which makes it easier for them to agree."
            )


def _survey_block(task: tuple[np.ndarray, np.random.Generator, int]) -> Balls:
    block, random, number = task
    return balls_of(block, cluster_block(block, random), number)
