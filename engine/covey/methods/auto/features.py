"""What the scorer sees of each candidate. After a change here, run benchmarks/train_auto.py."""

import numpy as np

from covey.data.matrix import sample_rows
from covey.kernels.borders import border_scores
from covey.methods.auto.pool import Pool
from covey.methods.hills import Hills
from covey.metrics.centres import cluster_means, residuals
from covey.metrics.many import distance_scores
from covey.threads import parallel_map

_SILHOUETTE_ROWS = 800


def features_of(pool: Pool, agreement: np.ndarray) -> np.ndarray:
    """Candidates by features."""
    rows, ks = len(pool.X), pool.labels.max(axis=1) + 1
    drawn = sample_rows(rows, _SILHOUETTE_ROWS)
    few = pool.labels[:, drawn]
    silhouettes = distance_scores(pool.X[drawn], list(few)).silhouettes
    near = np.ascontiguousarray(pool.graph.near[:, 1:10])
    peaks = [_peaks(each) for each in pool.hills]
    own = np.array(
        parallel_map(
            lambda place: _own(pool, place, near, peaks, few[place], silhouettes[place]),
            range(len(ks)),
            "Scoring candidates",
        )
    )
    own[:, 0] = _squashed((own[:, 0] - own[:, 0].min()) / rows * 10)
    own[:, 1] = _squashed((own[:, 1] - own[:, 1].min()) / rows * 10)
    others = agreement - np.eye(len(ks)) * 2
    closest = np.column_stack([others[:, made].max(axis=1, initial=0) for made in pool.families.T[1:]])
    closest = np.maximum(closest, pool.families[:, 1:])
    same_k = ks[:, None] == ks
    at_k = np.column_stack(
        [(agreement * same_k)[:, made].max(axis=1, initial=0) for made in pool.families.T[[1, 2, 4, 5, 7]]]
    )
    support = np.column_stack([closest.mean(axis=1), at_k.mean(axis=1), np.log((agreement.clip(0) ** 8).sum(axis=1))])
    drops = np.pad(-np.diff(np.log([fit.inertia + 1e-9 * rows for fit in pool.path])), (1, 200))
    bend = np.column_stack(
        [drops[ks - 1] * ks, drops[ks] * ks, np.log((drops[ks - 1] + 0.01) / (drops[ks] + 0.01).clip(1e-3) + 1e-3)]
    )
    depths = [np.pad(np.log1p(each.depths[::-1].clip(0, 30)), (1, 200)) for each in pool.hills]
    jumps = np.column_stack([each[ks - 1] - each[ks] for each in depths])
    varying = np.column_stack([own, support, bend.clip(-8, 8), jumps])
    is_split = ks > 1
    relative = varying[:, [2, 3, 4, 5, -10, -9, -5]] - varying[is_split][:, [2, 3, 4, 5, -10, -9, -5]].max(
        axis=0, initial=0
    )
    spreads = np.sort(pool.X.var(axis=0))[::-1]
    context = [
        np.log(rows),
        np.log(pool.dimension),
        np.log(pool.X.shape[1]),
        pool.is_flat,
        pool.coarseness,
        spreads[0] / (spreads.sum() or 1),
        np.log(spreads.sum() ** 2 / ((spreads**2).sum() or 1) + 1e-9),
        own[:, 2].max(),
        own[0, 0],
        own[0, 1],
        _squashed(np.median((pool.X**3).mean(axis=0) ** 2 / (pool.X.var(axis=0) ** 3 + 1e-9))),
        support[is_split, 0].max(initial=0),
        *(each[1] for each in depths),
        *evenness(pool.graph.distances),
    ]
    parts = [varying, relative, closest, at_k, *(each[ks] for each in depths), np.log(ks), ks == 2, pool.families]
    return np.nan_to_num(np.column_stack([*parts, np.tile(np.array(context), (len(ks), 1))]), posinf=0, neginf=0)


def evenness(distances: np.ndarray) -> list[float]:
    """Points on a grid or placed by hand keep their distance, so a shallow valley among them is no accident."""
    ratios = np.log(distances[:, 1] / distances[:, 5].clip(1e-12) + 1e-3)
    return [ratios.mean(), ratios.std(), np.log(distances[:, 5] + 1e-9).std()]


def _squashed(value: np.ndarray) -> np.ndarray:
    return np.sign(value) * np.log1p(np.abs(value))


def _peaks(hills: Hills) -> np.ndarray:
    """The densest points of the basins on both sides of each saddle."""
    order = np.argsort(hills.density)
    tops = np.empty(hills.basins.max() + 1, int)
    tops[hills.basins[order]] = order
    return tops[hills.saddles]


def _own(
    pool: Pool, place: int, near: np.ndarray, peaks: list[np.ndarray], few: np.ndarray, silhouettes: np.ndarray
) -> list[float]:
    labels, X = pool.labels[place], pool.X
    sizes, shown = np.bincount(labels), np.bincount(few)
    k, shares = len(sizes), sizes / len(X)
    gaps = residuals(X, cluster_means(X, labels, sizes), labels)
    left = gaps.sum() / (pool.path[0].inertia or 1) + 1e-9
    free, alike = pool.mixtures.fit(labels, 8.0, 1), pool.mixtures.fit(labels, 1e9, 1)
    by_cluster, radii = (
        np.bincount(few, silhouettes)[shown > 0] / shown[shown > 0],
        np.log(np.bincount(labels, gaps) / sizes + 1e-3),
    )
    values = [
        free.bic,
        alike.bic,
        silhouettes.mean(),
        np.log1p(max(0, 1 - left) / left / max(1, k - 1)),
        by_cluster.min(),
        by_cluster.mean(),
        (silhouettes < 0).mean(),
        np.log(left) + np.log(k) * 2 / pool.dimension,
        np.log(left * pool.path[0].inertia / (pool.path[min(k, len(pool.path)) - 1].inertia + 1e-6) + 1e-3).clip(-1, 4),
        np.log(free.doubt + 1e-3),
        np.log((free.labels != labels).mean() + 1e-3),
        np.log(sizes.min()),
        np.log(shares.min() * k),
        shares.max(),
        -(shares @ np.log(shares)) - np.log(k),
        radii.std(),
    ]
    borders = np.empty(9)
    for scale in (1, 3):
        border_scores(labels, near, pool.hills[scale].density, borders)
        values += [*np.log(borders[:4] + np.array([2e-3, 1e-3, 0.02, 2e-3]))] if scale == 1 else []
        values += [*_squashed(borders[4:])]
    for hills, ends in zip(pool.hills, peaks, strict=True):
        is_inside, depths = labels[ends[:, 0]] == labels[ends[:, 1]], np.log1p(hills.depths.clip(0, 30))
        values += [
            depths[is_inside].max(initial=0),
            depths[~is_inside].min(initial=3.5),
            _squashed((~is_inside).sum() / max(1, k - 1)),
        ]
    return values
