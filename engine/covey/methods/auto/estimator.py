"""The Auto estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from covey.constraints.colouring import least_k
from covey.constraints.links import Links
from covey.errors import CoveyError
from covey.methods.auto.features import features_of
from covey.methods.auto.pool import FAMILIES, MOST_K, build_pool, in_order_of_appearance
from covey.methods.auto.scorer import scores_of
from covey.methods.auto.steering import AGREEMENT_ROWS, Candidates, questions, second_looks, unexplained, with_evidence
from covey.methods.base import ExemplarClusterer, Rule, Steerable
from covey.methods.carry import carry_links
from covey.methods.graph import Graph, distinct_sample
from covey.methods.kmeans import KMeans, capped_note, optional_cluster_count
from covey.methods.lloyd import nearest
from covey.methods.neighbours import nearest_of
from covey.methods.ssmd.levels import without_small
from covey.methods.ssmd.rims import without_outliers
from covey.metrics.centres import cluster_means
from covey.metrics.many import agreement_matrix
from covey.parameters import parameter
from covey.wording import listed

_ROWS = 3000
_FEWEST_ROWS = 8
_FEWEST_IN_A_CLUSTER = 3
_RUNNERS_UP = 3
_CLEARLY_DIFFERENT = 0.8  # ARI
_SAME = 0.9
_SLIVER = 10  # sampled rows
_CLEAR_GAP = 3  # times the neighbouring cluster's usual k-distance
_OFF_CENTRE = 0.005  # the share of the sample that may lie nearer to another cluster's mean
_KINDS = {
    "k-means": ("round",),
    "mixtures": ("ellipses", "alike"),
    "Ward": ("ward",),
    "density": ("density", "levels"),
    "neighbour links": ("graph",),
}


@dataclass(eq=False, repr=False)
class Auto(Steerable, ExemplarClusterer):
    """The right clusters with no settings, and the right question to ask next.

    It builds about a hundred partitions of a sample of 3,000 rows, by unlike methods and at every plausible k, and a
    small learned scorer picks one. One cluster means "no natural clusters", and far outliers are noise. Links reweigh
    the candidates and make new ones, and every link holds. All settings and links reuse the pool.

    Fitted: `alternatives_` (labels of `exemplars_`, the best first) and `doubted_` (links that others outvote).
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
        high=_RUNNERS_UP,
        zero="The best",
        costly=False,
        rare=True,
    )
    random_state: Any = None

    def support_sentence(self) -> str:
        if self.n_clusters_ < 2 or self._backers is None:
            return ""
        if len(self._backers) < 2:
            return f"Best seen by {self._backers[0]}." if self._backers else "Shaped by the links."
        sentence = f"{listed(self._backers)} agree."
        return sentence if sentence.startswith("k-") else sentence[0].upper() + sentence[1:]

    def rule(self) -> Rule:
        rule = super().rule()
        return (
            rule if self._centres is None else rule._replace(points=self._centres, labels=np.arange(len(self._centres)))
        )

    def is_round(self) -> bool:
        return self.n_features_in_ > 3 or "k-means" in (self._backers or ["k-means"])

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
        self._sample = sample = distinct_sample(X, _ROWS, random)
        self._owners = random.permutation(np.repeat(np.arange(len(sample.points)), sample.weights.astype(int)))
        self._places = np.empty(len(sample.points), int)
        self._places[self._owners] = np.arange(len(self._owners))
        self._pool = None
        if len(self._owners) >= _FEWEST_ROWS and len(sample.points) > 1:
            self._pool = pool = build_pool(sample.points[self._owners], random)
            agreement = agreement_matrix(pool.labels[:, :AGREEMENT_ROWS])
            self._prior = Candidates(
                pool.labels, pool.families, scores_of(features_of(pool, agreement), pool.is_flat), agreement
            )

    def _conclude(self, X: np.ndarray) -> None:
        low, high = (self.n_clusters,) * 2 if self.n_clusters else (self.min_clusters, self.max_clusters)
        if low > high:
            raise CoveyError(f"The fewest clusters ({low}) cannot be more than the most ({high}).")
        self._backers: list[str] | None = None
        self._centres: np.ndarray | None = None
        self.alternatives_: list[np.ndarray] = []
        self.doubted_ = np.empty((0, 2), int)
        if (best := self._choose(low, high)) is None:
            return self._slice(X, low, high)
        links, points = self.links_, self._point_of_row(self.links_.rows)
        self._current = labels = self._carried(self._candidates.labels[best], links, points)
        is_bounded, k = low > 1 or high < MOST_K, labels.max() + 1
        if is_bounded and (not low <= k <= high or links.broken(labels[self._places][self._sample.of_row])):
            return self._slice(X, low, high, k)
        self._adopt(self._sample, (labels if is_bounded else self._without_strays(labels, points))[self._places])
        self._backers = self._backers_of(best)
        return self._use_centres(X)

    def _choose(self, low: int, high: int) -> int | None:
        """Weigh and rank the candidates. The place of the one to use, if any has an allowed k."""
        if self._pool is None:
            return None
        candidates, links, points = self._prior, self.links_, self._point_of_row(self.links_.rows)
        if len(links):
            candidates = with_evidence(self._pool, candidates, points[links.must_places], points[links.cannot_places])
        self._candidates, self._current = candidates, candidates.labels[0]
        if not (is_allowed := (candidates.ks >= low) & (candidates.ks <= high)).any():
            return None
        self._candidates = candidates._replace(scores=np.where(is_allowed, candidates.scores, -np.inf))
        ranked = _ranked(self._candidates)
        self.alternatives_ = [candidates.labels[place, self._places] for place in ranked]
        return ranked[min(self.alternative, len(ranked) - 1)]

    def _without_strays(self, labels: np.ndarray, linked: np.ndarray) -> np.ndarray:
        assert self._pool is not None
        if not labels.any():
            return labels
        graph = self._pool.graph
        if len(self._sample.rows) < len(self._sample.of_row):
            labels = _without_slivers(labels, graph, linked)
        kept = without_small(
            without_outliers(labels, graph.k_distances(6)), graph.weights, _FEWEST_IN_A_CLUSTER, linked
        )
        return np.where(np.isin(np.arange(len(labels)), linked), labels, kept)

    def _backers_of(self, best: int) -> list[str]:
        candidates = self._candidates
        if len(self.links_) and self.labels_.max() + 1 != candidates.ks[best]:
            return []
        is_same = (candidates.agreement[best] >= _SAME) & (candidates.ks == candidates.ks[best])
        made = {FAMILIES[place] for place in np.flatnonzero(candidates.families[is_same].any(axis=0))}
        return [kind for kind, families in _KINDS.items() if made.intersection(families)]

    def _use_centres(self, X: np.ndarray) -> None:
        """Where the clusters' means give the sample its labels, they label the rest faster and more truly."""
        points, labels = self.exemplars_, self.exemplar_labels_
        if len(self._sample.rows) == len(X) or labels.min() < 0 or len(points) < _ROWS // 2:
            return
        centres = cluster_means(points, labels, sizes := np.bincount(labels))
        misses = np.bincount(labels, nearest(points, centres) != labels)
        if misses.sum() <= _OFF_CENTRE * len(labels) and (misses <= 10 * _OFF_CENTRE * sizes).all():
            found = nearest(X, centres)
            if not self.links_.broken(found):
                self._centres, self.labels_ = centres, found

    def _carried(self, labels: np.ndarray, links: Links, points: np.ndarray) -> np.ndarray:
        """Split and join where links still point, except for those that other links outvote."""
        assert self._pool is not None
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
        self.labels_, self.alternatives_ = model.labels_, []
        self.notes_ += capped_note(k, model.n_clusters_)


def _without_slivers(labels: np.ndarray, graph: Graph, linked: np.ndarray) -> np.ndarray:
    """A handful of sampled rows at the edge of a cluster is the luck of the draw. A handful far from all stays."""
    is_tiny = (np.bincount(labels)[labels] < _SLIVER) & ~np.isin(labels, labels[linked])
    hosts, labels = np.flatnonzero(~is_tiny), labels.copy()
    for cluster in np.unique(labels[is_tiny]) if len(hosts) else ():
        own = graph.points[labels == cluster]
        near = hosts[nearest_of(graph.points[hosts], own)]
        gaps = np.linalg.norm(own - graph.points[near], axis=1)
        host = labels[near[gaps.argmin()]]
        if gaps.min() < _CLEAR_GAP * np.median(graph.k_distances(_SLIVER)[labels == host]):
            labels[labels == cluster] = host
    return labels


def _ranked(candidates: Candidates) -> list[int]:
    """The candidate that agrees best with the likely ones, and then a few that differ clearly."""
    chances, ks = softmax(candidates.scores), candidates.ks
    worth = candidates.agreement @ chances + 0.05 * (ks[:, None] == ks) @ chances + 0.05 * chances
    ranked = [int(np.argmax(np.where(np.isfinite(candidates.scores), worth, -np.inf)))]
    for place in np.argsort(-candidates.scores)[: np.isfinite(candidates.scores).sum()].tolist():
        if (
            len(ranked) <= _RUNNERS_UP
            and ks[place] not in (1, *ks[ranked[1:]])
            and (candidates.agreement[place, ranked] < _CLEARLY_DIFFERENT).all()
        ):
            ranked.append(place)
    return ranked
