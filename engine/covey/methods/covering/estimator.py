"""The covering k-means estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from covey.data.matrix import affordable_rows
from covey.docstrings import with_settings
from covey.methods.base import CentreClusterer
from covey.methods.centres import indices
from covey.methods.centres.blocks import Blocks, lloyd_over
from covey.methods.centres.kmeans import capped_note, optional_cluster_count
from covey.methods.centres.lloyd import Partition, largest_first, lloyd, nearest
from covey.methods.covering.covers import cover
from covey.methods.covering.steps import Step, merge_one, settle, split_one
from covey.metrics.many import distance_scores
from covey.parameters import parameter
from covey.progress import report

_ROWS = 5000
_MOST_CLUSTERS = 100
_PATIENCE = 8
_LEAST_IS_BEST = ("Davies-Bouldin", "SD")


@with_settings
@dataclass(eq=False, repr=False)
class CoveringKMeans(CentreClusterer):
    """Start k-means from balls that cover the rows, and split and merge along a path of k.

    Davies-Bouldin, Dunn, the silhouette and SD choose k, unless `n_clusters` fixes it. The search runs on at most 5,000
    rows, and Lloyd's phase on all. It never answers 1. Source: Zhang et al., Complexity, 2018.

    Attributes
    ----------
    covers_
        The balls that cover the searched rows.
    path_ : list
        Each split and merge, in order.
    ks_, indices_
        The numbers of clusters on the path, and each validity index at those.
    seeds_ : array
        The centres from which Lloyd's phase started.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> model = covey.CoveringKMeans(random_state=0).fit(X)
    >>> model.n_clusters_
    4
    """

    title = "Covering k-means"
    purpose = "finds k"
    summary = (
        "k-means that finds its own start and its own k, by covering, splitting and merging. "
        "The tabs below the chart replay those steps. From Zhang et al., 2018."
    )
    uses_blocks = True

    n_clusters: int = optional_cluster_count()
    _: KW_ONLY
    split_threshold: float = parameter(
        0.02,
        "Split threshold",
        "A cluster can split only if its widest column has this share of the table's spread. Higher gives fewer.",
        step=0.01,
    )
    min_cluster_size: int = parameter(
        5,
        "Merge first under",
        "Clusters with fewer rows are merged first. It orders the merges, and sets no least size for the result.",
        low=1,
        high=200,
        open_ended=True,
        counts_rows=True,
    )
    search_k: bool = parameter(
        True,
        "Search for k",
        "Split and merge while the indices improve. The paper makes the set numbers of splits and merges below.",
        published=False,
        rare=True,
    )
    cover_all: bool = parameter(
        False, "Cover all rows", "As the paper does. Otherwise a sample of 5,000 is covered.", published=True, rare=True
    )
    n_splits: int = parameter(1, "Splits", "Used without the search.", high=40, open_ended=True, rare=True)
    n_merges: int = parameter(3, "Merges", "Used without the search.", high=40, open_ended=True, rare=True)
    random_state: Any = None

    def support_sentence(self) -> str:
        if self.n_clusters or not self.search_k or not len(self.ks_):
            return ""
        agreeing = sum(self.ks_[np.argmax(each)] == self.n_clusters_ for each in self._merits())
        return f"{agreeing} of 4 indices agree{'s' if agreeing == 1 else ''}."

    def _survey(self, X: np.ndarray) -> None:
        self.rows_ = affordable_rows(X, _ROWS, self._random())
        sample = X[self.rows_]
        self.covers_ = cover((self._blocks or Blocks.of(X)) if self.cover_all else Blocks.of(sample))
        fits = self._walk(sample, max(1, round(self.min_cluster_size * len(sample) / len(X))))
        last = len(self.path_[-1].centres)
        self.ks_ = np.array(sorted(fits.keys() - {1}), int)
        scored = [fits[k] for k in self.ks_]
        self.indices_ = {}
        if scored:
            self.indices_ = {
                "Davies-Bouldin": indices.davies_bouldin(sample, scored),
                "Dunn": indices.dunn(sample, scored, 1000),
                "Silhouette": distance_scores(sample, [fit.labels for fit in scored]).silhouettes.mean(axis=1),
                "SD": indices.sd_index(sample, scored),
            }
        k = last
        if self.n_clusters:
            k = min(fits, key=lambda each: abs(each - self.n_clusters))
        elif self.search_k and scored:
            merits = self._merits()  # Dunn and SD swing on a single pair, so the silhouette draws up the shortlist
            k = self.ks_[np.argmax(np.where(merits[2] >= merits[2].max() - 0.05, merits.sum(axis=0), -np.inf))]
        self.seeds_ = largest_first(fits[k].centres, np.bincount(fits[k].labels))
        self._partition = lloyd(X, self.seeds_, step="Labelling every row")
        if self._blocks:
            centres, cost, rounds = lloyd_over(self._blocks, self._partition.centres)
            used, labels = np.unique(nearest(X, centres), return_inverse=True)
            self._partition = Partition(centres[used], labels.astype(np.int32), cost, rounds)

    def _merits(self) -> np.ndarray:
        """Each index as a share of its best value."""
        merits = [
            1 / values.clip(1e-12) if name in _LEAST_IS_BEST else values for name, values in self.indices_.items()
        ]
        merits = [np.nan_to_num(each, nan=np.nanmax(each, initial=1e-12)) for each in merits]
        return np.array([each / max(each.max(), 1e-12) for each in merits])

    def _walk(self, X: np.ndarray, smallest: int) -> dict[int, Partition]:
        """The tightest fit met at each k, splitting first and then merging."""
        searching, wanted = self.search_k, self.n_clusters
        fits: dict[int, Partition] = {}
        self.path_: list[Step] = []

        def step(action: str, centres: np.ndarray) -> Partition:
            report("Splitting and merging", len(self.path_) / (len(self.path_) + 40))
            fit = settle(X, centres) if searching else lloyd(X, centres, 1)
            k = len(fit.centres)
            fits[k] = min(fits.get(k, fit), fit, key=lambda each: each.inertia)
            self.path_.append(Step(action, fit.centres, fit.inertia))
            return fit

        fit = step("Cover", self.covers_.means)
        best = (np.inf, len(fit.centres))
        for done in range(max(_MOST_CLUSTERS, 2 * wanted)):
            k = len(fit.centres)
            if searching and not wanted and k > 1:
                best = min(best, (indices.davies_bouldin(X, [fit])[0], k))
            if searching:
                goes_on = k < (wanted * 1.25 + 2 if wanted else min(best[1] * 1.5 + _PATIENCE, np.sqrt(len(X)) * 1.5))
            else:
                goes_on = k < wanted if wanted else done < self.n_splits
            limits = (0.0, 1) if k < wanted else (self.split_threshold, smallest)
            centres = split_one(X, fit, *limits, searching or k < wanted) if goes_on else None
            if centres is None:
                break
            fit = step("Split", centres)
        lowest = wanted or (2 if searching else max(1, len(fit.centres) - self.n_merges))
        while len(fit.centres) > lowest:
            fit = step("Merge", merge_one(X, fit, smallest, searching))
        is_allowed = {
            k: wanted or not searching or np.bincount(each.labels).min() >= smallest for k, each in fits.items()
        }
        return {k: each for k, each in fits.items() if is_allowed[k]} or {len(fit.centres): fit}

    def _conclude(self, X: np.ndarray) -> None:
        self._adopt(self._partition)
        self.notes_ += capped_note(self.n_clusters, len(self.cluster_centers_))
