"""The Auto estimator, which runs these stages in turn.

Once, in `_survey`: `views` scales a sample, `pool` partitions it in many ways, `features` describes each candidate,
and `scorer` gives its odds. For each setting or link, in `_conclude`: `choice` picks a candidate and its runners-up,
`segments` steps in where no groups show, `strays` finds noise and far groups, and `steering` applies the links.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import KW_ONLY, dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from covey.constraints.colouring import least_k
from covey.data.matrix import canonical_rows, sample_rows
from covey.data.preparing.copies import without_copies
from covey.docstrings import with_settings
from covey.errors import CoveyError
from covey.methods.auto.candidates import AGREEMENT_ROWS, Candidates
from covey.methods.auto.choice import ALTERNATIVES, Alternative, after_a_vote, alternatives_to, backers_of, best_of
from covey.methods.auto.features import features_of
from covey.methods.auto.pool import MOST_K, Pool, build_pool
from covey.methods.auto.scorer import log_odds
from covey.methods.auto.segments import handy_split, needs_a_handy_split, second_opinion
from covey.methods.auto.steering.affinity import Affinity
from covey.methods.auto.steering.course import Course, Labelling, Unsteered
from covey.methods.auto.steering.other_view import broken_links, signature, with_evidence
from covey.methods.auto.strays import far_rows, with_far_groups, with_noise, without_slivers
from covey.methods.base import ExemplarClusterer, Prototypes, Steerable
from covey.methods.centres.kmeans import KMeans, capped_note, optional_cluster_count
from covey.methods.centres.lloyd import nearest
from covey.methods.neighbours.graph import subsample_of
from covey.metrics.centres import cluster_means
from covey.metrics.many import agreement_matrix
from covey.parameters import parameter
from covey.wording import listed

_ROWS = 3000
_ALL_ROWS_UP_TO = 4500  # a sample would save little, and cost the other rows their say
_SAMPLE_CELLS = 3_000_000
_FEWEST_SAMPLED = 1000
_FEWEST_ROWS = 8
_OFF_CENTRE = 0.005  # the share of a picture's sample that may lie nearer to another cluster's mean
_OFF_CENTRE_IN_A_TABLE = 0.015  # there, the nearest sampled row is itself a noisy guide
_OFF_CENTRE_IN_ONE_CLUSTER = 0.05  # how much more of a single cluster may
_LINKS_FOR_A_VIEW = 2  # it must keep so many more of them than the present start does
_ANOTHER_VIEW = 0.9  # the ARI with the present result below which it is worth offering


class _Started(NamedTuple):
    key: object
    unsteered: Unsteered
    backers: list[str]
    notes: list[str]


@with_settings
@dataclass(eq=False, repr=False)
class Auto(Steerable, ExemplarClusterer):
    """The right clusters with no settings, and the right question to ask next.

    It builds about a hundred partitions of a sample of 3,000 rows, by unlike methods and at every plausible k, and a
    small learned scorer picks one. Where no groups show, related columns are cut into segments, and anything else is
    one cluster. Rows apart from everything are noise. The rows' order plays no part.

    A link changes only the clusters of its rows, and every link holds. All settings and links reuse the pool.

    Attributes
    ----------
    alternatives_ : list of array
        The best partition of `exemplars_` and its runners-up, before any link.
    relations_ : list of str
        How each of those relates to the best: "best", "coarser", "finer" or "other".
    doubted_ : array of shape (n, 2)
        The links that the other links speak against.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> model = covey.Auto(random_state=0).fit(X)
    >>> model.n_clusters_
    4
    >>> model.steer(must_link=[(0, int((truth != truth[0]).argmax()))]).n_clusters_
    3
    """

    title = "Auto"
    summary = "Tries many methods and numbers of clusters, and picks the best. Follows your links."

    n_clusters: int = optional_cluster_count(costly=False)
    _: KW_ONLY
    min_clusters: int = parameter(
        1, "Fewest clusters", "The smallest k to consider.", low=1, high=60, open_ended=True, costly=False, rare=True
    )
    max_clusters: int = parameter(
        MOST_K,
        "Most clusters",
        "The largest k to consider.",
        low=1,
        high=MOST_K,
        open_ended=True,
        costly=False,
        rare=True,
    )
    alternative: int = parameter(
        0,
        "Runner-up",
        "Use a runner-up in place of the best (0).",
        high=ALTERNATIVES,
        zero="The best",
        costly=False,
        rare=True,
    )
    handy: str = parameter(
        "no",
        "Handy segments",
        "Whether to start from 3 to 7 clusters, which is as many as a business can treat differently.",
        options={"no": "No", "rather": "Where no groups are plain", "always": "Always"},
        costly=False,
        has_control=False,
    )
    view: int = parameter(
        0,
        "Another view",
        "Start from the partition that `suggest_view` offers.",
        high=2**31,
        costly=False,
        has_control=False,
    )
    random_state: Any = None

    def support_sentence(self) -> str:
        if self.n_clusters_ < 2 or len(self._backers) < 2:
            return ""
        return f"Auto's own runs of {listed(self._backers)}, asked for {self.n_clusters_}, draw the same groups."

    def has_runners_up(self) -> bool:
        return len(self.alternatives_) > 1

    def prototypes(self) -> Prototypes:
        return self._prototypes or super().prototypes()

    def suggest_pairs(self, count: int = 5) -> list[tuple[int, int]]:
        """Pairs of rows whose answer would tell most, the most useful first. None follows from the links so far."""
        course = self._steered()
        return list(islice(course.pairs_to_ask(), count)) if course else []

    def suggest_rows(self, count: int = 5) -> list[int]:
        """Rows whose name would tell most: a typical one of each unnamed cluster, and then the doubtful ones."""
        course = self._steered()
        return list(islice(course.rows_to_ask(), count)) if course else []

    def suggest_view(self) -> int:
        """A value for `view`, if the links as a whole point to another of the pool's partitions, or else 0."""
        if self._course is None:
            return 0
        must, cannot = self._course.linked_points()
        candidates = with_evidence(self._prior.with_k_between(*self._bounds()), must, cannot)
        best = candidates.labels[best_of(candidates)]
        before, after = broken_links(np.array([self._course.start, best]), must, cannot)
        if before - after < _LINKS_FOR_A_VIEW:
            return 0
        offered = copy(self).steer(*self._pairs, view=signature(best))
        rows = sample_rows(len(self.labels_), AGREEMENT_ROWS)
        agreement = agreement_matrix([each.labels_[rows] + 1 for each in (self, offered)])[0, 1]
        return signature(best) if agreement < _ANOTHER_VIEW else 0

    def column_weights(self) -> np.ndarray:
        """By column of X: how much more it counts than usual in borders that the links and named rows have drawn."""
        return self._course.column_weights() if self._course else np.ones(self.n_features_in_)

    def _steered(self) -> Course | None:
        """Without links it is made only when a question is wanted."""
        if self._course or not self.alternatives_:
            return self._course
        return Course(self._unsteered, self.links_)

    def _survey(self, X: np.ndarray) -> None:
        random = self._random()
        size = _sample_size(*X.shape)
        self._sample = sample = subsample_of(X, canonical_rows(X, size, random if size < len(X) else 0))
        pooled = without_copies(X, sample.rows)
        self._owners = sample.of_row[pooled]  # by row of the pool: its point of the sample
        self._places = np.empty(len(sample.points), int)
        self._places[self._owners] = np.arange(len(self._owners))
        self._pool = None
        self._last_start: dict[str, Any] = {}  # shared by the model's copies, so that a click does not label it again
        if len(self._owners) >= _FEWEST_ROWS and len(sample.points) > 1:
            self._pool = pool = build_pool(X[pooled], random)
            self._prior, self._silhouettes = _scored(pool)
            self._affinity = Affinity(pool, self._prior)
            self._far = far_rows(X, sample, pool.graph.distances[self._places, -1], pool.views.is_coarse)
            if len(pooled) <= len(sample.rows) / 2:  # one odd row's copies are no group
                self._far = self._far._replace(groups=[])

    def _bounds(self) -> tuple[int, int]:
        if self.n_clusters:
            return self.n_clusters, self.n_clusters
        low, high = self.min_clusters, self.max_clusters
        if low > high:
            raise CoveyError(f"The fewest clusters ({low}) cannot be more than the most ({high}).")
        return low, high

    def _is_k_free(self) -> bool:
        low, high = self._bounds()
        return low == 1 and high >= MOST_K

    def _conclude(self, X: np.ndarray) -> None:
        low, high = self._bounds()
        self._course: Course | None = None
        self._prototypes: Prototypes | None = None
        self.doubted_ = np.empty((0, 2), int)
        ranked = self._ranked(low, high)
        self.alternatives_ = [each.labels[self._places] for each in ranked]
        self.relations_ = [each.relation for each in ranked]
        if not ranked:
            self._slice(X, low, high)
            return
        chosen = self._chosen(ranked)
        if self._is_k_free():
            self._follow(X, chosen, is_free=True)
            return
        # The user has bounded k, so no row is noise and no group is added. Links may need another start to keep it.
        for labels in chain([chosen], self._other_starts(low, high)):
            self._follow(X, labels, is_free=False)
            if low <= self.labels_.max() + 1 <= high and not self.links_.broken(self.labels_):
                return
        self._slice(X, low, high, chosen.max() + 1)

    def _ranked(self, low: int, high: int) -> list[Alternative]:
        """The best candidate with an allowed k, and its alternatives. Empty if there is none."""
        if self._pool is None:
            return []
        candidates = self._prior.with_k_between(low, high)
        if not np.isfinite(candidates.scores).any():
            return []
        best = best_of(candidates)
        may_be_handy = self.handy != "no" and self._is_k_free()
        if may_be_handy and needs_a_handy_split(candidates, self._silhouettes, best, self.handy == "rather"):
            best = handy_split(candidates, self._silhouettes) or best
        return alternatives_to(best, candidates, self._pool.X)

    def _chosen(self, ranked: list[Alternative]) -> np.ndarray:
        """A view of another table is passed over."""
        for labels in self._prior.labels if self.view else ():
            if signature(labels) == self.view:
                return labels
        return ranked[min(self.alternative, len(ranked) - 1)].labels

    def _other_starts(self, low: int, high: int) -> Iterator[np.ndarray]:
        """The candidate of an allowed k that suits the links best, and then the best of any k."""
        if self._course:
            suited = with_evidence(self._prior.with_k_between(low, high), *self._course.linked_points())
            yield suited.labels[best_of(suited)]
            yield self._prior.labels[best_of(self._prior)]

    def _follow(self, X: np.ndarray, labels: np.ndarray, is_free: bool) -> None:
        """Label every row as the candidate does, and then change what the links ask for."""
        key, last = (labels.tobytes(), is_free), self._last_start.get("start")
        if last is None or last.key != key:
            self._last_start["start"] = last = self._started(X, labels, is_free, key)
        self._unsteered, self._backers, self.notes_ = last.unsteered, last.backers, list(last.notes)
        self.exemplars_, self.nearest_exemplars_ = self._sample.points, self._sample.of_row
        self.labels_, self.exemplar_labels_, self._prototypes = last.unsteered.labelling
        if len(self.links_.rows):
            self._course = course = Course(last.unsteered, self.links_)
            self.labels_, self.exemplar_labels_, self._prototypes = course.labelling()
            self.doubted_ = course.doubted
            if not np.array_equal(self.exemplar_labels_, last.unsteered.labelling.of_sample):
                self._backers = []

    def _started(self, X: np.ndarray, candidate: np.ndarray, is_free: bool, key: object) -> _Started:
        assert self._pool is not None
        graph, labels = self._pool.graph, candidate
        if is_free:
            if len(self._sample.rows) < len(X) or not self._pool.is_flat:  # in a whole picture, every mark is meant
                labels = without_slivers(labels, graph)
            labels = with_noise(labels, graph)
        self._prototypes, self.notes_ = None, []
        self._adopt(self._sample, labels[self._places])
        self._use_centres(X, _OFF_CENTRE if self._pool.is_flat else _OFF_CENTRE_IN_A_TABLE)
        if is_free:
            self._add_far_groups(X)
        backers = backers_of(candidate, self._pool) if self.prototypes().labels.max() == candidate.max() else []
        labelling = Labelling(self.labels_, self.exemplar_labels_, self.prototypes())
        unsteered = Unsteered(labelling, self._sample, self._owners, self._places, self._affinity)
        return _Started(key, unsteered, backers, self.notes_)

    def _use_centres(self, X: np.ndarray, off_centre: float) -> None:
        """Where the clusters' means give the sample its labels, they label the rest faster and more truly."""
        points, labels = self.exemplars_, self.exemplar_labels_
        if len(self._sample.rows) == len(X) or labels.min() < 0 or len(points) < _FEWEST_SAMPLED:
            return
        sizes = np.bincount(labels)
        centres = cluster_means(points, labels, sizes)
        misses = np.bincount(labels, nearest(points, centres) != labels)
        if (
            misses.sum() <= off_centre * len(labels)
            and (misses <= (off_centre + _OFF_CENTRE_IN_ONE_CLUSTER) * sizes).all()
        ):
            self._prototypes, self.labels_ = (
                Prototypes(centres, np.arange(len(centres)), np.ones(X.shape[1])),
                nearest(X, centres),
            )

    def _add_far_groups(self, X: np.ndarray) -> None:
        prototypes = with_far_groups(self.prototypes(), super().prototypes(), X, self._far.groups)
        if prototypes.labels.max() > self.exemplar_labels_.max():
            self._prototypes, self.labels_ = prototypes, self.labels_.copy()
            self.labels_[self._far.suspects] = prototypes.label(X[self._far.suspects])

    def _slice(self, X: np.ndarray, low: int, high: int, wish: int = 1) -> None:
        """k-means, where no candidate has an allowed k and keeps the links."""
        links = self.links_
        k = int(np.clip(max(wish, least_k(links)), low, high))
        model = KMeans(k, random_state=self._random()).fit(X, None, links.must, links.cannot)
        self.exemplars_, self.exemplar_labels_ = model.cluster_centers_, np.arange(model.n_clusters_, dtype=np.int32)
        self.labels_, self.alternatives_, self.relations_ = model.labels_, [], []
        self._prototypes, self._course, self._backers, self.notes_ = None, None, [], capped_note(k, model.n_clusters_)


def _sample_size(rows: int, columns: int) -> int:
    size = _ROWS if rows > _ALL_ROWS_UP_TO else rows
    return min(size, max(_FEWEST_SAMPLED, _SAMPLE_CELLS // columns))


def _scored(pool: Pool) -> tuple[Candidates, np.ndarray]:
    """With their silhouettes."""
    agreement = agreement_matrix(pool.labels[:, :AGREEMENT_ROWS])
    features = features_of(pool, agreement)
    candidates = Candidates(pool.labels, pool.families, log_odds(features, pool.is_flat), agreement)
    if candidates.ks[best_of(candidates)] == 1:
        candidates = second_opinion(candidates, pool, features["silhouette"])
    elif not pool.is_flat:
        candidates = after_a_vote(candidates)
    return candidates, features["silhouette"]
