"""The Auto estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from covey.constraints.colouring import least_k
from covey.constraints.links import Links
from covey.data.copies import without_copies
from covey.data.matrix import canonical_rows
from covey.errors import CoveyError
from covey.methods.auto.choice import ALTERNATIVES, Alternative, after_a_vote, alternatives_to, backers_of, best_of
from covey.methods.auto.features import features_of
from covey.methods.auto.pool import MOST_K, Pool, build_pool, in_order_of_appearance
from covey.methods.auto.scorer import log_odds
from covey.methods.auto.segments import second_opinion
from covey.methods.auto.steering import AGREEMENT_ROWS, Candidates, questions, second_looks, unexplained, with_evidence
from covey.methods.auto.strays import far_rows, with_far_groups, with_noise, without_slivers
from covey.methods.base import ExemplarClusterer, Rule, Steerable
from covey.methods.carry import carry_links
from covey.methods.graph import sample_of
from covey.methods.kmeans import KMeans, capped_note, optional_cluster_count
from covey.methods.lloyd import nearest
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


@dataclass(eq=False, repr=False)
class Auto(Steerable, ExemplarClusterer):
    """The right clusters with no settings, and the right question to ask next.

    It builds about a hundred partitions of a sample of 3,000 rows, by unlike methods and at every plausible k, and a
    small learned scorer picks one. Where no groups show, related columns are cut into segments, and anything else is
    one cluster. Rows apart from everything are noise. The rows' order plays no part. Links reweigh the candidates and
    make new ones, and every link holds. All settings and links reuse the pool.

    Fitted: `alternatives_` (labels of `exemplars_`, the best first), `relations_` (of each to the best: "best",
    "coarser", "finer" or "other") and `doubted_` (links that others outvote).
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
    random_state: Any = None

    def support_sentence(self) -> str:
        if self.n_clusters_ < 2 or len(self._backers) < 2:
            return ""
        return f"Auto's own runs of {listed(self._backers)}, asked for {self.n_clusters_}, draw the same groups."

    def rule(self) -> Rule:
        return self._rule or super().rule()

    def suggest_pairs(self, count: int = 5) -> list[tuple[int, int]]:
        """Pairs of rows whose answer would tell most, the most useful first. None follows from the links so far."""
        if self._pool is None:
            return []
        links, points = self.links_, self._point_of_row(self.links_.rows)
        settled = points[np.vstack([links.must_places, links.cannot_places])]
        groups, apart = (
            dict(zip(links.rows.tolist(), links.groups.tolist(), strict=True)),
            set(map(tuple, links.apart.tolist())),
        )
        row_of, found = np.empty(len(self._sample.points), int), []
        row_of[self._sample.of_row] = np.arange(len(self._sample.of_row))
        row_of[self._sample.of_row[self._sample.rows]] = self._sample.rows
        is_must = np.arange(len(links)) < len(links.must)
        # In many columns classes overlap, so surprises are usual and not worth a question each.
        checks = second_looks(self._pool, self._prior, settled, is_must) if self._pool.is_flat else []
        for pair in checks + questions(
            self._pool, self._candidates, self._current, settled, 2 * (count + len(links)) + 20
        ):
            a, b = sorted(row_of[self._owners[list(pair)]].tolist())
            low, high = sorted((groups.get(a, -1 - a), groups.get(b, -1 - b)))
            if low != high and (low, high) not in apart and (a, b) not in found:
                found.append((a, b))
        return found[:count]

    def _point_of_row(self, rows: np.ndarray) -> np.ndarray:
        return self._places[self._sample.of_row[rows]]

    def _survey(self, X: np.ndarray) -> None:
        random = self._random()
        size = _sample_size(*X.shape)
        self._sample = sample = sample_of(X, canonical_rows(X, size, random if size < len(X) else 0))
        pooled = without_copies(X, sample.rows)
        self._owners = sample.of_row[pooled]  # by row of the pool: its point of the sample
        self._places = np.empty(len(sample.points), int)
        self._places[self._owners] = np.arange(len(self._owners))
        self._pool = None
        if len(self._owners) >= _FEWEST_ROWS and len(sample.points) > 1:
            self._pool = pool = build_pool(X[pooled], random)
            self._prior = _scored(pool)
            self._far = far_rows(X, sample, pool.graph.distances[self._places, -1], pool.views.is_coarse)
            if len(pooled) <= len(sample.rows) / 2:  # one odd row's copies are no group
                self._far = self._far._replace(groups=[])

    def _conclude(self, X: np.ndarray) -> None:
        low, high = (self.n_clusters,) * 2 if self.n_clusters else (self.min_clusters, self.max_clusters)
        if low > high:
            raise CoveyError(f"The fewest clusters ({low}) cannot be more than the most ({high}).")
        self._backers: list[str] = []
        self._rule: Rule | None = None
        self.doubted_ = np.empty((0, 2), int)
        ranked = self._ranked(low, high)
        self.alternatives_ = [each.labels[self._places] for each in ranked]
        self.relations_ = [each.relation for each in ranked]
        if not ranked:
            self._slice(X, low, high)
            return
        self._current = self._carried(ranked[min(self.alternative, len(ranked) - 1)].labels)
        if low > 1 or high < MOST_K:
            self._label_within(X, low, high)
        else:
            self._label_freely(X)

    def _ranked(self, low: int, high: int) -> list[Alternative]:
        """The best candidate with an allowed k, given the links, and its alternatives. Empty if there is none."""
        if self._pool is None:
            return []
        candidates, links, points = self._prior, self.links_, self._point_of_row(self.links_.rows)
        if len(links):
            candidates = with_evidence(self._pool, candidates, points[links.must_places], points[links.cannot_places])
        self._candidates, self._current = candidates, candidates.labels[0]
        is_allowed = (candidates.ks >= low) & (candidates.ks <= high)
        if not is_allowed.any():
            return []
        self._candidates = candidates._replace(scores=np.where(is_allowed, candidates.scores, -np.inf))
        return alternatives_to(best_of(self._candidates), self._candidates, self._pool.X)

    def _label_within(self, X: np.ndarray, low: int, high: int) -> None:
        """The user has bounded k, so no row is noise and no group is added."""
        labels, k = self._current[self._places], self._current.max() + 1
        if not low <= k <= high or self.links_.broken(labels[self._sample.of_row]):
            self._slice(X, low, high, k)
        else:
            self._label(X, labels)

    def _label_freely(self, X: np.ndarray) -> None:
        assert self._pool is not None
        labels, linked = self._current, self._point_of_row(self.links_.rows)
        if len(self._sample.rows) < len(X) or not self._pool.is_flat:  # in a whole picture, every mark is meant
            labels = without_slivers(labels, self._pool.graph, linked)
        self._label(X, with_noise(labels, self._pool.graph, linked)[self._places])
        self._add_far_groups(X)

    def _label(self, X: np.ndarray, labels: np.ndarray) -> None:
        """From the labels of the sample's points."""
        assert self._pool is not None
        self._adopt(self._sample, labels)
        if self.exemplar_labels_.max() == self._current.max():
            self._backers = backers_of(self._current, self._pool)
        self._use_centres(X, _OFF_CENTRE if self._pool.is_flat else _OFF_CENTRE_IN_A_TABLE)

    def _use_centres(self, X: np.ndarray, off_centre: float) -> None:
        """Where the clusters' means give the sample its labels, they label the rest faster and more truly."""
        points, labels = self.exemplars_, self.exemplar_labels_
        if len(self._sample.rows) == len(X) or labels.min() < 0 or len(points) < _FEWEST_SAMPLED:
            return
        sizes = np.bincount(labels)
        centres = cluster_means(points, labels, sizes)
        misses = np.bincount(labels, nearest(points, centres) != labels)
        if misses.sum() <= off_centre * len(labels) and (misses <= (off_centre + 0.05) * sizes).all():
            found = nearest(X, centres)
            if not self.links_.broken(found):
                self._rule, self.labels_ = Rule(centres, np.arange(len(centres)), np.ones(X.shape[1])), found

    def _add_far_groups(self, X: np.ndarray) -> None:
        unlinked = [each for each in self._far.groups if not np.isin(self.links_.rows, each.rows).any()]
        rule = with_far_groups(self.rule(), super().rule(), X, unlinked)
        if rule.labels.max() > self.exemplar_labels_.max():
            self._rule, self._backers, self.labels_ = rule, [], self.labels_.copy()
            self.labels_[self._far.suspects] = rule.label(X[self._far.suspects])

    def _carried(self, labels: np.ndarray) -> np.ndarray:
        """Split and join where links still point, except for those that other links outvote."""
        assert self._pool is not None
        links, points = self.links_, self._point_of_row(self.links_.rows)
        if not len(links):
            return labels
        is_doubted = unexplained(labels, links, points)
        self.doubted_ = np.vstack([links.must, links.cannot])[is_doubted]
        trusted = Links(
            len(self._sample.of_row),
            links.must[~is_doubted[: len(links.must)]],
            links.cannot[~is_doubted[len(links.must) :]],
        )
        return in_order_of_appearance(carry_links(self._pool.graph, labels, trusted, self._point_of_row(trusted.rows)))

    def _slice(self, X: np.ndarray, low: int, high: int, wish: int = 1) -> None:
        """k-means, where no candidate has an allowed k and keeps the links."""
        links = self.links_
        k = int(np.clip(max(wish, least_k(links)), low, high))
        model = KMeans(k, random_state=self._random()).fit(X, None, links.must, links.cannot)
        self.exemplars_, self.exemplar_labels_ = model.cluster_centers_, np.arange(model.n_clusters_, dtype=np.int32)
        self.labels_, self.alternatives_, self.relations_ = model.labels_, [], []
        self.notes_ += capped_note(k, model.n_clusters_)


def _sample_size(rows: int, columns: int) -> int:
    size = _ROWS if rows > _ALL_ROWS_UP_TO else rows
    return min(size, max(_FEWEST_SAMPLED, _SAMPLE_CELLS // columns))


def _scored(pool: Pool) -> Candidates:
    agreement = agreement_matrix(pool.labels[:, :AGREEMENT_ROWS])
    features = features_of(pool, agreement)
    candidates = Candidates(pool.labels, pool.families, log_odds(features, pool.is_flat), agreement)
    if candidates.ks[best_of(candidates)] == 1:
        return second_opinion(candidates, pool, features["silhouette"])
    return candidates if pool.is_flat else after_a_vote(candidates)
