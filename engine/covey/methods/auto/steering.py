"""Links as evidence: they reweigh the candidates, make new ones, and point to the next question."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import softmax

from covey.constraints.links import Links
from covey.kernels.disjoint_set import components
from covey.methods.auto.pool import FAMILIES, Pool, in_order_of_appearance
from covey.methods.lloyd import lloyd, plus_plus
from covey.metrics.centres import cluster_means
from covey.metrics.many import agreement_matrix

AGREEMENT_ROWS = 1000
_MISTAKE = 0.03  # the chance that the right clustering breaks a link
_LEADERS = 6
_UNLIKE = 5.0  # the log odds that a new candidate loses per unit of ARI from one that was scored
_UNSCORED = 2.0  # and for not having been scored itself
_JOIN = 0.7  # what a candidate loses for each join that a must-link makes in it
_SURPRISING = 0.06
_NEXT_DOOR = 12
_REGIONS = 100
_MAY_JOIN = 0.12
_OPEN_MIND = 8  # questions are chosen as if at least this many candidates were still in the running


class Candidates(NamedTuple):
    labels: np.ndarray
    families: np.ndarray
    scores: np.ndarray  # log odds
    agreement: np.ndarray

    @property
    def ks(self) -> np.ndarray:
        return self.labels.max(axis=1) + 1


def evidence(labels: np.ndarray, must: np.ndarray, cannot: np.ndarray) -> np.ndarray:
    """The log likelihood of the links under each labelling. A lasso's thousand pairs count as a few."""
    hubs = np.bincount(must[:, 0])[must[:, 0]]
    broken = (labels[:, must[:, 0]] != labels[:, must[:, 1]]) @ np.minimum(1, 8 / hubs)
    return (broken + (labels[:, cannot[:, 0]] == labels[:, cannot[:, 1]]).sum(axis=1)) * np.log(_MISTAKE)


def with_evidence(pool: Pool, prior: Candidates, must: np.ndarray, cannot: np.ndarray) -> Candidates:
    """Links are pairs of the pool's rows."""
    scores = prior.scores + evidence(prior.labels, must, cannot)
    leaders = np.argsort(-scores)[:_LEADERS]
    made = _reweighted(pool, prior.labels[leaders], must, cannot) if len(must) + len(cannot) >= 5 else []
    # Fine candidates rarely break a cannot-link, and must-links can join their pieces into any shape.
    fine = np.argsort(-(prior.scores + evidence(prior.labels, must[:0], cannot)))[: 2 * _LEADERS]
    sources = [(prior.labels[each], prior.scores[each]) for each in np.union1d(leaders, fine)]
    sources += [(each, -np.inf) for each in made]
    found = [(each, -np.inf) for each in made]
    for labels, score in sources:
        joined = components(labels.max() + 1, labels[must], labels[cannot][np.diff(labels[cannot]).ravel() != 0])
        found.append((joined[labels], score - _JOIN * (len(joined) - len(set(joined)))))
    inherited: dict[bytes, float] = {}
    for labels, score in found:
        key = in_order_of_appearance(labels).tobytes()
        inherited[key] = max(score, inherited.get(key, -np.inf))
    for place, labels in enumerate(prior.labels):
        if (score := inherited.pop(labels.tobytes(), -np.inf)) > prior.scores[place]:
            scores[place] += score - prior.scores[place]
    new = [np.frombuffer(key, np.int32) for key in inherited]
    if not new:
        return prior._replace(scores=scores)
    labels, count = np.vstack([prior.labels, new]), len(scores)
    agreement = agreement_matrix(labels[:, :AGREEMENT_ROWS], known=prior.agreement)
    likeness = prior.scores - _UNLIKE * (1 - agreement[count:, :count])
    own = np.maximum(likeness.max(axis=1) - _UNSCORED, list(inherited.values())) + evidence(
        labels[count:], must, cannot
    )
    return Candidates(
        labels,
        np.vstack([prior.families, np.zeros((len(new), len(FAMILIES)), bool)]),
        np.append(scores, own),
        agreement,
    )


def column_weights(X: np.ndarray, must: np.ndarray, cannot: np.ndarray) -> np.ndarray:
    """Large where rows that are apart differ, and rows that are together do not."""
    usual = 2 * X.var(axis=0) + 1e-12
    together, apart = (
        (((X[pairs[:, 0]] - X[pairs[:, 1]]) ** 2).sum(axis=0) + 2 * usual) / (len(pairs) + 2)
        for pairs in (must, cannot)
    )
    return (apart / together) ** 0.75


def _reweighted(pool: Pool, leaders: np.ndarray, must: np.ndarray, cannot: np.ndarray) -> list[np.ndarray]:
    """k-means on columns weighted by the links, at the leaders' k and a little above."""
    X, random = pool.views.columns * column_weights(pool.views.columns, must, cannot), np.random.default_rng(0)
    starts = [cluster_means(X, each, np.bincount(each)) for each in leaders[:3] if each.any()]
    k = int(leaders[0].max()) + 1
    starts += [plus_plus(X, each, random) for each in {max(2, k - 1), max(2, k), k + 1, k + 3} if each < len(X)]
    return [lloyd(X, start, 20, 1e-3).labels for start in starts]


def unexplained(labels: np.ndarray, links: Links, points: np.ndarray) -> np.ndarray:
    """The broken links that other links between the same clusters outvote: probably slips, or odd rows."""
    ends = np.sort(labels[points[np.vstack([links.must_places, links.cannot_places])]], axis=1)
    is_must, is_within = np.arange(len(ends)) < len(links.must), ends[:, 0] == ends[:, 1]
    pairs = np.unique(ends, axis=0, return_inverse=True)[1].ravel()
    is_broken = is_must != is_within
    against, backing = np.bincount(pairs, ~is_broken)[pairs], np.bincount(pairs, is_broken)[pairs]
    # A newer link between two clusters may simply overrule an older one, so it takes a majority to doubt it.
    return is_broken & (against > backing * np.where(is_within, 1.5, 1) - (len(ends) >= 6))


def second_looks(pool: Pool, prior: Candidates, settled: np.ndarray, is_must: np.ndarray) -> list[tuple[int, int]]:
    """An answer that nearly all candidates spoke against may be a slip, so it is asked again of the rows next door."""
    together = softmax(prior.scores) @ (prior.labels[:, settled[:, 0]] == prior.labels[:, settled[:, 1]])
    near, found = pool.graph.near[:, :_NEXT_DOOR], []
    for place in np.flatnonzero(np.where(is_must, together, 1 - together) < _SURPRISING)[-20:].tolist():
        first, second = (np.isin(settled, near[end]) for end in settled[place])
        alike = (first & second[:, ::-1]).any(axis=1)
        lead = 2 * (is_must[alike] == is_must[place]).sum() - alike.sum()
        a, b = (near[end][~np.isin(near[end], settled)] for end in settled[place])
        if alike.sum() < 3 and lead in (0, 1) and len(a) and len(b):
            found.append((int(a[0]), int(b[0])))
    return found


def questions(
    pool: Pool, candidates: Candidates, current: np.ndarray, settled: np.ndarray, count: int
) -> list[tuple[int, int]]:
    """Typical rows of large regions that the likely candidates dispute. `settled` holds pairs not to ask again."""
    order = np.argsort(-candidates.scores)
    distinct: list[int] = []
    for place in order[np.isfinite(candidates.scores[order])].tolist():
        if len(distinct) < 2 * _OPEN_MIND and (candidates.agreement[place, distinct] < 0.97).all():
            distinct.append(place)
    scores = candidates.scores[distinct]
    weights = softmax(scores / max(1.0, (scores[0] - scores[:_OPEN_MIND][-1]) / 2.5))
    labels, weights = np.vstack([current, candidates.labels[distinct]]), np.append(0.25, 0.75 * weights)
    codes = np.random.default_rng(0).integers(2**40, size=len(labels)) @ labels
    _, regions, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    interior = (regions[pool.graph.near[:, :15]] == regions[:, None]).mean(axis=1)
    typical = (
        interior + 0.05 * pool.hills[2].density - 0.3 * np.bincount(settled.ravel(), minlength=len(regions)).clip(0, 3)
    )
    tops = np.lexsort((typical, regions))[sizes.cumsum() - 1]
    largest = np.argsort(-sizes, kind="stable")[:_REGIONS]
    rows = tops[largest]
    if len(rows) < 8:  # everyone agrees, so check a spread of other rows
        rows = np.union1d(rows, np.random.default_rng(len(settled)).permutation(len(regions))[:30])
    together = np.tensordot(weights, labels[:, rows, None] == labels[:, None, rows], 1)
    # Whatever the pool thinks, the user may see two neighbouring clusters as one.
    own, gaps = current[rows], squareform(pdist(pool.X[rows]))
    nearest = np.where(own[:, None] != own, gaps, np.inf).min(axis=1).clip(1e-12)
    together = np.maximum(
        together,
        _MAY_JOIN * (np.minimum.outer(nearest, nearest) / gaps.clip(1e-12)).clip(0, 1) ** 2 * (own[:, None] != own),
    )
    mass = np.sqrt(sizes[regions[rows]]) * interior[rows]
    worth = np.triu((together * (1 - together) + 1e-4) * np.sqrt(np.outer(mass, mass)), 1)
    for groups, discount in ((regions, 0.4), (current, 0.6)):  # ask elsewhere before asking again
        for a, b in groups[settled].tolist():
            is_a, is_b = groups[rows] == a, groups[rows] == b
            worth[np.outer(is_a, is_b) | np.outer(is_b, is_a)] *= discount
    pairs, values = np.argwhere(worth > 0), worth[worth > 0]
    return [(int(rows[a]), int(rows[b])) for a, b in pairs[np.argsort(-values, kind="stable")[:count]]]
