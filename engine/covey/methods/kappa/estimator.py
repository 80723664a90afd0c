"""The Kappa subset ensemble."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from covey.docstrings import with_settings
from covey.errors import CoveyError
from covey.methods.base import ExemplarClusterer
from covey.methods.centres.kmeans import most_clusters
from covey.methods.kappa.members import ABSTAINING, PUBLISHED, TITLES, UNLIKE, member_labels
from covey.methods.kappa.search import quality, search
from covey.methods.neighbours.components import narrowed
from covey.methods.neighbours.graph import distinct_sample
from covey.metrics.agreement import cross_table
from covey.metrics.many import agreement_matrix
from covey.parameters import parameter

_ROWS = 1000
_NEAR_TIE = 0.05
_TWIN_POWER = 4
_TIE = 1e-9  # of equally good subsets, the largest wins


@with_settings
@dataclass(eq=False, repr=False, kw_only=True)
class KappaEnsemble(ExemplarClusterer):
    """Several methods cluster the rows at each k. The k where a subset of them agrees best wins, with its consensus.

    It tries k from 2 to the root of the rows, on a sample of 1,000. `threshold` and `members` only search the subsets
    again. Source: Odebode, Tucker, Arzoky and Swift, DATA 2022.

    Attributes
    ----------
    ks_ : array of int
        The numbers of clusters that were tried. The attributes below have an entry for each.
    agreements_
        The Kappa of each pair of members.
    subsets_, qualities_
        The members that agree best, and that subset's quality.
    mean_kappas_
        The mean Kappa of the pairs.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> model = covey.KappaEnsemble(random_state=0).fit(X)
    >>> model.n_clusters_
    4
    """

    title = "Kappa ensemble"
    purpose = "a vote on k"
    summary = (
        "Picks the number of clusters at which unlike methods agree best. "
        "The tabs below the chart show which agree with which, at every number. From Odebode et al., 2022."
    )

    threshold: float | str = parameter(
        0.8,
        "Kappa threshold",
        "The agreement that a pair of members must pass to add to a subset's quality.",
        step=0.05,
        options={"mean": "Mean", "median": "Median"},
        or_number=True,
        published="mean",
        costly=False,
    )
    members: tuple[str, ...] = parameter(
        UNLIKE, "Members", "The methods that vote.", options=TITLES, published=PUBLISHED, costly=False
    )
    max_clusters: int = most_clusters(31, rare=True)
    weigh_members: bool = parameter(
        True,
        "Weigh the members",
        "Count near twins as one, and choose k by summed quality. The paper counts all alike, and uses mean kappa.",
        published=False,
        costly=False,
        rare=True,
    )
    random_state: Any = None

    def support_sentence(self) -> str:
        if not len(self.ks_):
            return ""
        agreeing, kappa = self.subsets_[self.best_].sum(), self.mean_kappas_[self.best_]
        return f"{agreeing} of {len(self.members_)} methods agree, with kappa {kappa:.2f}."

    def _survey(self, X: np.ndarray) -> None:
        random = self._random()
        self._sample = sample = distinct_sample(X, _ROWS, random)
        counts = sample.weights.astype(int)
        self.ks_ = np.arange(2, min(self.max_clusters, len(counts), max(2, int(np.sqrt(counts.sum())))) + 1)
        if len(self.ks_):
            rows = np.repeat(narrowed(sample.points), counts, axis=0)
            labels = member_labels(rows, range(2, self.ks_[-1] + 1), random)
            self._labels = labels[:, :, counts.cumsum() - 1]
            votes = (labels.max(axis=2) + 1 == self.ks_[:, None]) | ~np.isin(list(TITLES), ABSTAINING)
            counted = (votes[:, :, None] & votes[:, None, :]) | np.eye(len(TITLES), dtype=bool)
            self._agreements = np.array([agreement_matrix(each) for each in labels]) * counted

    def _conclude(self, X: np.ndarray) -> None:
        self.members_ = [name for name in TITLES if name in self.members]
        if len(self.members_) < 2:
            raise CoveyError("The ensemble needs at least two members.")
        if not len(self.ks_):
            self._adopt(self._sample, np.zeros(1, int))
            return
        used = np.flatnonzero(np.isin(list(TITLES), self.members_))
        self.agreements_ = self._agreements[:, used][:, :, used]
        weights = np.ones(len(used))
        if self.weigh_members:
            weights = 1 / (self.agreements_.mean(axis=0).clip(0) ** _TWIN_POWER).sum(axis=1)
            weights /= weights.mean()
        found = [self._best_subset(kappas, weights) for kappas in self.agreements_]
        self.subsets_, self.qualities_, self.mean_kappas_ = (np.array(each) for each in zip(*found, strict=True))
        self.best_ = int(self.mean_kappas_.round(9).argmax())
        if self.weigh_members:  # a coarse split of real clusters is agreed on too, so the finest near tie wins
            top = self.qualities_.max()
            self.best_ = int(np.flatnonzero(self.qualities_ >= top - _NEAR_TIE * abs(top))[-1])
        self._adopt(self._sample, self._vote(self.best_))

    def consensus_at(self, k: int) -> np.ndarray:
        """The best subset's labels for all rows, at any of `ks_`."""
        return self._vote(k - 2)[self._sample.of_row]

    def _vote(self, place: int) -> np.ndarray:
        subset, used = self.subsets_[place], np.isin(list(TITLES), self.members_)
        leader = self.agreements_[place][np.ix_(subset, subset)].sum(axis=1).argmax()
        return _consensus(self._labels[place, used][subset], leader)

    def _best_subset(self, kappas: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float, float]:
        pairs = kappas[np.triu_indices(len(kappas), 1)]
        threshold = getattr(np, self.threshold)(pairs) if isinstance(self.threshold, str) else self.threshold
        gains = (kappas - threshold) * np.outer(weights, weights)
        subset = search(gains + _TIE)
        return subset, quality(gains, subset), quality(kappas, subset) / (subset.sum() * (subset.sum() - 1) / 2)


def _consensus(labellings: np.ndarray, leader: int) -> np.ndarray:
    """A vote, once each member's clusters are matched with the leader's. The leader breaks ties."""
    own, k = labellings[leader], labellings.max() + 1
    votes = np.zeros((len(own), k))
    votes[np.arange(len(own)), own] = 0.5
    for labels in labellings:
        overlap = cross_table(labels, own)
        matches = overlap.argmax(axis=1)
        theirs, ours = linear_sum_assignment(overlap, maximize=True)
        matches[theirs] = ours
        votes[np.arange(len(own)), matches[labels]] += 1
    winners = votes.argmax(axis=1)
    return winners if len(set(winners)) == len(set(own)) else own
