"""What the scorer sees of each candidate, by name. After a change here, run benchmarks/train_auto.py."""

import numpy as np

from covey.kernels.borders import border_scores
from covey.methods.auto.pool import FAMILIES, FREE, SHARED, Pool
from covey.methods.density.modes import DensityModes
from covey.methods.density.valleys import valleys_between
from covey.metrics.centres import cluster_means, residuals
from covey.metrics.many import distance_scores
from covey.threads import parallel_map

type Features = dict[str, np.ndarray]  # each has a value for every candidate

_SILHOUETTE_ROWS = 800
_VALLEY_ROWS = 1500
_BORDER_NEIGHBOURS = 10
_DEEPEST = 30  # valleys; any deeper is just a gap
_CUTS = {"cut of the nearest links": 2e-3, "cut": 1e-3, "widest border": 0.02, "worst leak": 2e-3}  # with their floors
_BORDERS = ("shallowest border", "shallowest saddle", "mean border depth", "most uneven density", "uneven density")
_FIT_SCORES = ("free BIC", "shared BIC", "diagonal BIC")
_SAME_K_FAMILIES = ("round", "ellipses", "ward", "density", "graph", "diagonal", "communities")
_RELATIVE = (
    *("silhouette", "Calinski-Harabasz", "worst silhouette", "mean of silhouettes", "support", "support at its k"),
    *("bend", "modularity", "narrowest gap", "mean gap"),
)


def features_of(pool: Pool, agreement: np.ndarray) -> Features:
    ks = pool.labels.max(axis=1) + 1
    features = _of_each_alone(pool) | _of_agreement(pool, agreement, ks) | _of_its_k(pool, ks)
    for name in _FIT_SCORES:
        features[name] = _squashed((features[name] - features[name].min()) / len(pool.X) * 10)
    for name in _RELATIVE:
        features[f"{name} against the best"] = features[name] - features[name][ks > 1].max(initial=0)
    features |= {f"made by {family}": made for family, made in zip(FAMILIES, pool.families.T, strict=True)}
    features |= {name: np.full(len(ks), value) for name, value in _of_the_table(pool, features, ks).items()}
    return {name: np.nan_to_num(values.astype(float), posinf=0, neginf=0) for name, values in features.items()}


def _of_each_alone(pool: Pool) -> Features:
    few = pool.labels[:, :_SILHOUETTE_ROWS]  # the rows are in random order
    silhouettes = distance_scores(pool.X[:_SILHOUETTE_ROWS], list(few)).silhouettes
    near = np.ascontiguousarray(pool.graph.near[:, 1:_BORDER_NEIGHBOURS])
    peaks = [_peaks(each) for each in pool.modes]

    def score(place: int) -> dict[str, float]:
        labels = pool.labels[place]
        parts = (_of_silhouettes(few[place], silhouettes[place]), _of_density(pool, labels, near, peaks))
        return _of_fit(pool, labels) | parts[0] | parts[1] | _of_valleys(pool, labels) | _of_ties(pool, labels)

    found = parallel_map(score, range(len(few)), "Scoring candidates")
    return {name: np.array([each[name] for each in found]) for name in found[0]}


def _of_fit(pool: Pool, labels: np.ndarray) -> dict[str, float]:
    X, sizes = pool.X, np.bincount(labels)
    k, shares = len(sizes), sizes / len(X)
    gaps = residuals(X, cluster_means(X, labels, sizes), labels)
    unexplained = gaps.sum() / (pool.path[0].inertia or 1) + 1e-9
    tightest = pool.path[min(k, len(pool.path)) - 1].inertia
    free = pool.mixtures.fit(labels, FREE, 1)
    return {
        "free BIC": free.bic,
        "shared BIC": pool.mixtures.fit(labels, SHARED, 1).bic,
        "diagonal BIC": pool.diagonal.fit(labels, 1).bic,
        "Calinski-Harabasz": np.log1p(max(0, 1 - unexplained) / unexplained / max(1, k - 1)),
        "inertia against an even cloud": np.log(unexplained) + np.log(k) * 2 / pool.dimension,
        "inertia against k-means": np.log(unexplained * pool.path[0].inertia / (tightest + 1e-6) + 1e-3).clip(-1, 4),
        "mixture's doubt": np.log(free.doubt + 1e-3),
        "mixture's dissent": np.log((free.labels != labels).mean() + 1e-3),
        "smallest size": np.log(sizes.min()),
        "smallest share": np.log(shares.min() * k),
        "largest share": shares.max(),
        "evenness of sizes": -(shares @ np.log(shares)) - np.log(k),
        "spread of radii": np.log(np.bincount(labels, gaps) / sizes + 1e-3).std(),
    }


def _of_silhouettes(labels: np.ndarray, silhouettes: np.ndarray) -> dict[str, float]:
    sizes = np.bincount(labels)
    by_cluster = np.bincount(labels, silhouettes)[sizes > 0] / sizes[sizes > 0]
    return {
        "silhouette": silhouettes.mean(),
        "worst silhouette": by_cluster.min(),
        "mean of silhouettes": by_cluster.mean(),
        "negative silhouettes": (silhouettes < 0).mean(),
    }


def _of_density(pool: Pool, labels: np.ndarray, near: np.ndarray, peaks: list[np.ndarray]) -> dict[str, float]:
    found, scores = dict[str, float](), np.empty(len(_CUTS) + len(_BORDERS))
    for scale in (1, 3):
        border_scores(labels, near, pool.modes[scale].density, scores)
        found |= {
            f"{name} {scale}": value for name, value in zip(_BORDERS, _squashed(scores[len(_CUTS) :]), strict=True)
        }
    found |= {name: np.log(score + floor) for (name, floor), score in zip(_CUTS.items(), scores, strict=False)}
    for scale, (modes, ends) in enumerate(zip(pool.modes, peaks, strict=True)):
        is_inside, depths = labels[ends[:, 0]] == labels[ends[:, 1]], _log_depths(modes)
        found[f"deepest valley inside {scale}"] = depths[is_inside].max(initial=0)
        found[f"shallowest valley between {scale}"] = depths[~is_inside].min(initial=np.log1p(_DEEPEST))
        found[f"valleys per border {scale}"] = np.log1p((~is_inside).sum() / max(1, labels.max()))
    return found


def _of_valleys(pool: Pool, labels: np.ndarray) -> dict[str, float]:
    """Between neighbouring clusters: how empty it is, and which columns make the difference."""
    few = np.unique(labels[:_VALLEY_ROWS], return_inverse=True)[1]
    floors, gaps, breadths, coarse = np.ones(1), np.ones(1), np.ones(1), np.zeros(1)
    if few.any():
        _, floors, gaps, offsets, _ = valleys_between(pool.views.blurred[:_VALLEY_ROWS], few)
        squares = (offsets @ pool.views.axes.T) ** 2 + 1e-12
        squares /= squares.sum(axis=1, keepdims=True)
        breadths, coarse = 1 / (squares**2).sum(axis=1), squares @ pool.views.is_coarse
    return {
        "highest valley floor": np.log(floors.max()),
        "mean valley floor": np.log(floors).mean(),
        "narrowest gap": np.log(gaps.min()),
        "mean gap": np.log(gaps).mean(),
        "fewest differing columns": np.log(breadths.min()),
        "differing columns": np.log(breadths).mean(),
        "share of differing columns": np.log(breadths / len(pool.views.axes)).mean(),
        "coarsest difference": coarse.max(),
        "coarse difference": coarse.mean(),
    }


def _of_ties(pool: Pool, labels: np.ndarray) -> dict[str, float]:
    starts, ends, weights = pool.ties
    own = labels[starts]
    volumes = np.bincount(own, weights, labels.max() + 1) + 1e-9
    inside = np.bincount(own, weights * (own == labels[ends]), labels.max() + 1)
    return {
        "modularity": (inside.sum() - volumes @ volumes / volumes.sum()) / volumes.sum(),
        "worst conductance": np.log((1 - inside / volumes).max() + 2e-3),
        "conductance": np.log(1 - inside.sum() / volumes.sum() + 1e-3),
    }


def _of_agreement(pool: Pool, agreement: np.ndarray, ks: np.ndarray) -> Features:
    """With the closest candidate of each family, at any k and at its own."""
    others, at_its_k = agreement - 2 * np.eye(len(ks)), agreement * (ks[:, None] == ks)
    made_by = dict(zip(FAMILIES, pool.families.T, strict=True))
    closest = {
        f"closest of {family}": np.maximum(others[:, made].max(axis=1, initial=0), made)
        for family, made in made_by.items()
        if family != "none"
    }
    same_k = {
        f"closest of {family} at its k": at_its_k[:, made_by[family]].max(axis=1, initial=0)
        for family in _SAME_K_FAMILIES
    }
    totals = {
        "support": np.mean(list(closest.values()), axis=0),
        "support at its k": np.mean(list(same_k.values()), axis=0),
        "near twins": np.log((agreement.clip(0) ** 8).sum(axis=1)),
        "mean agreement": agreement.mean(axis=1),
    }
    return closest | same_k | totals


def _of_its_k(pool: Pool, ks: np.ndarray) -> Features:
    """What k-means and the valleys say of that number of clusters."""
    inertias = np.array([fit.inertia for fit in pool.path]) + 1e-9 * len(pool.X)
    drops = np.pad(-np.diff(np.log(inertias)), (1, ks.max() + 1))
    before, after = drops[ks - 1], drops[ks]
    found = {
        "drop to its k": (before * ks).clip(-8, 8),
        "drop after its k": (after * ks).clip(-8, 8),
        "bend": np.log((before + 0.01) / (after + 0.01).clip(1e-3) + 1e-3).clip(-8, 8),
        "k": np.log(ks),
        "k is 2": ks == 2,
    }
    for scale, modes in enumerate(pool.modes):
        depths = np.pad(_log_depths(modes)[::-1], (1, ks.max() + 1))
        found |= {f"next valley {scale}": depths[ks], f"jump in valleys {scale}": depths[ks - 1] - depths[ks]}
    return found


def _of_the_table(pool: Pool, features: Features, ks: np.ndarray) -> dict[str, float]:
    """The same for every candidate. It tells the scorer how to read the rest."""
    X, distances = pool.X, pool.graph.distances
    spreads = np.sort(X.var(axis=0))[::-1] + 1e-12
    # Points on a grid or placed by hand keep their distance, so a shallow valley among them is no accident.
    spacing = np.log(distances[:, 1] / distances[:, 5].clip(1e-12) + 1e-3)
    found = {
        "rows": np.log(len(X)),
        "local dimension": np.log(pool.dimension),
        "components": np.log(X.shape[1]),
        "columns": np.log(len(pool.views.axes)),
        "coarseness": pool.views.coarseness,
        "first component's share": spreads[0] / spreads.sum(),
        "effective components": np.log(spreads.sum() ** 2 / (spreads**2).sum()),
        "skewness": np.log1p(np.median((X**3).mean(axis=0) ** 2 / (X.var(axis=0) ** 3 + 1e-9))),
        "best silhouette": features["silhouette"].max(),
        "best modularity": features["modularity"].max(),
        "best support": features["support"][ks > 1].max(initial=0),
        "spacing": spacing.mean(),
        "spread of spacing": spacing.std(),
        "spread of density": np.log(distances[:, 5] + 1e-9).std(),
    }
    found |= {f"one cluster's {name}": features[name][0] for name in _FIT_SCORES}
    return found | {
        f"deepest valley {scale}": _log_depths(each).max(initial=0) for scale, each in enumerate(pool.modes)
    }


def _log_depths(modes: DensityModes) -> np.ndarray:
    return np.log1p(modes.depths.clip(0, _DEEPEST))


def _squashed(value: np.ndarray) -> np.ndarray:
    return np.sign(value) * np.log1p(np.abs(value))


def _peaks(modes: DensityModes) -> np.ndarray:
    """The densest points of the basins on both sides of each saddle."""
    order = np.argsort(modes.density)
    tops = np.empty(modes.basins.max() + 1, int)
    tops[modes.basins[order]] = order
    return tops[modes.saddles]
