"""Put a prepared table on a plane."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import randomized_svd

from covey.analysis.cache import cache
from covey.analysis.run import Prepared
from covey.data.kinds.base import Axis
from covey.data.matrix import sample_rows
from covey.progress import report

DRAWN_ROWS = 10_000
TSNE_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Projection:
    """Two features, two principal components, or else (for t-SNE) the places of some of the rows."""

    key: str
    rows: np.ndarray  # those that are drawn
    titles: tuple[str, str]
    caption: str
    origin: np.ndarray
    components: np.ndarray | None = None  # columns by 2
    axes: tuple[Axis, ...] = ()  # where it shows features as they are, in their own units
    spans: tuple[tuple[float, float], ...] = ()  # the least and the most on each of those
    landmarks: tuple[np.ndarray, np.ndarray] | None = None  # rows of the matrix, and their places
    aspect: float | None = 1.0  # the length of a unit of y over that of x, if it is fixed

    def thinned(self, most: int) -> "Projection":
        return replace(self, rows=self.rows[sample_rows(len(self.rows), most)])

    def flatten(self, X: np.ndarray) -> np.ndarray:
        if self.landmarks is not None:
            return self.landmarks[1][cdist(X, self.landmarks[0]).argmin(axis=1)]
        if self.axes:
            flat = [axis.flatten(X) for axis in self.axes]
            return np.column_stack([*flat, np.zeros(len(X))][:2])
        return (X - self.origin) @ self.components

    def in_units(self, plane: np.ndarray) -> np.ndarray:
        shown = plane.copy()
        for place, axis in enumerate(self.axes):
            shown[:, place] = axis.decode(plane[:, place])
        return shown

    def place(self, X: np.ndarray) -> np.ndarray:
        return self.in_units(self.flatten(X))


def axes_of(prepared: Prepared) -> dict[str, Axis]:
    """What a chart can show as it is, by title. Each flattens the whole matrix."""

    def make() -> dict[str, Axis]:
        encoder = prepared.preparation.encoder_
        features = zip(encoder.kinds, encoder.blocks, encoder.weights, strict=True)
        return {axis.title: _placed(axis, block, weight) for kind, block, weight in features for axis in kind.axes()}

    return cache.get(("axes", prepared.key), make)


def is_flat(prepared: Prepared) -> bool:
    """Whether two axes show all that there is."""
    return len(axes_of(prepared)) <= 2 and all(kind.axes() for kind in prepared.preparation.encodings_)


def map_axes(prepared: Prepared) -> tuple[str, ...]:
    """The titles of the first place's longitude and latitude, if a place is among the features."""
    return tuple(title for title, axis in axes_of(prepared).items() if axis.is_bearing)[:2]


def project(prepared: Prepared, view: str = "", pair: tuple[str, ...] = ()) -> Projection:
    """`view` is "map", "pca", "pair" or "tsne"; by default the first that applies. A flat table is drawn as it is."""
    if is_flat(prepared):
        view, pair = "pair", tuple(axes_of(prepared))
    elif view in ("", "map"):
        pair = map_axes(prepared)
        view = "pair" if pair else "pca"
    key = f"{prepared.key} {view} {pair if view == 'pair' else ''}"
    makers = {"pca": _principal, "tsne": _tsne, "pair": lambda prepared, key: _pair(prepared, key, pair)}
    return cache.get(("projection", key), lambda: makers[view](prepared, key))


def _placed(axis: Axis, block: slice, weight: float) -> Axis:
    return axis._replace(
        flatten=lambda X: axis.flatten(X[:, block] / weight) * weight,
        decode=lambda flat: axis.decode(flat / weight),
        unit=axis.unit and axis.unit / weight,
    )


def _pair(prepared: Prepared, key: str, pair: tuple[str, ...]) -> Projection:
    X, axes = prepared.X, tuple(axes_of(prepared)[title] for title in pair)
    rows, caption, aspect = sample_rows(len(X), DRAWN_ROWS), "", None
    if not is_flat(prepared):
        shown = sum(axes_of(prepared)[title].flatten(X[rows]).var() for title in set(pair))
        hidden = max(0, 1 - shown / (X[rows].var(axis=0).sum() or 1))
        caption = f"These two columns hide {hidden:.0%} of the spread."
    elif len(pair) == 1:
        caption = "There is one feature, so the rows are spread upwards at random."
    is_to_scale = len(pair) == 2 and (is_flat(prepared) or pair == map_axes(prepared))
    if is_to_scale and axes[0].unit and axes[1].unit:
        aspect = axes[0].unit / axes[1].unit
    titles = (pair[0], pair[1] if len(pair) > 1 else "")
    drawn = [axis.decode(axis.flatten(X[rows])) for axis in axes]
    spans = tuple((float(each.min()), float(each.max())) for each in drawn)
    return Projection(key, rows, titles, caption, np.zeros(X.shape[1]), axes=axes, spans=spans, aspect=aspect)


def _principal(prepared: Prepared, key: str) -> Projection:
    rows = sample_rows(len(prepared.X), DRAWN_ROWS)
    origin = prepared.X[rows].mean(axis=0)
    centred = prepared.X[rows] - origin
    _, spreads, found = randomized_svd(centred, 2, random_state=0, transpose=False)
    axes, shares = np.zeros((len(origin), 2)), np.zeros(2)
    axes[:, : len(found)], shares[: len(found)] = found.T, spreads**2 / ((centred**2).sum() or 1)
    axes *= np.where(axes[np.abs(axes).argmax(axis=0), [0, 1]] < 0, -1, 1)
    names = prepared.preparation.get_feature_names_out()
    first, second = (
        f"Component {axis + 1} ({shares[axis]:.0%}), led by {names[np.abs(axes[:, axis]).argmax()][:30]}"
        for axis in (0, 1)
    )
    caption = (
        f"This flat view (PCA) hides {max(0, 1 - shares.sum()):.0%} of the spread, so clusters may seem to overlap."
    )
    return Projection(key, rows, (first, second), caption, origin, axes)


def _tsne(prepared: Prepared, key: str) -> Projection:
    from sklearn.manifold import TSNE  # slow to import, and rarely needed

    report("Laying out the rows with t-SNE", 0.3)
    rows = sample_rows(len(prepared.X), TSNE_ROWS)
    X = prepared.X[rows]
    scaled = (X - X.mean(axis=0)) / (X.std(axis=0).max() or 1)
    layout = TSNE(perplexity=min(30, (len(X) - 1) / 3), max_iter=500, angle=0.7, random_state=0).fit_transform(scaled)
    caption = "t-SNE keeps neighbours together. The sizes of groups and the distances between them mean nothing."
    return Projection(key, rows, ("t-SNE 1", "t-SNE 2"), caption, X[0], landmarks=(X, layout.astype(float)))
