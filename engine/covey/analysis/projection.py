"""Put a prepared table on a plane."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import randomized_svd

from covey.analysis.cache import cache
from covey.analysis.run import Prepared
from covey.data.encoding import NumberEncoding
from covey.data.matrix import sample_rows
from covey.progress import report

DRAWN_ROWS = 10_000
TSNE_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Projection:
    """A linear map from the prepared matrix, or else (for t-SNE) the places of some of its rows."""

    key: str
    rows: np.ndarray  # those that are drawn
    titles: tuple[str, str]
    caption: str
    origin: np.ndarray
    axes: np.ndarray | None = None  # columns by 2
    encodings: tuple[NumberEncoding, ...] = ()  # where the axes are columns: they are shown in their own units
    landmarks: tuple[np.ndarray, np.ndarray] | None = None  # rows of the matrix, and their places
    aspect: float | None = 1.0  # the length of a unit of y over that of x, if it is fixed

    def thinned(self, most: int) -> "Projection":
        return replace(self, rows=self.rows[sample_rows(len(self.rows), most)])

    def flatten(self, X: np.ndarray) -> np.ndarray:
        if self.landmarks is not None:
            return self.landmarks[1][cdist(X, self.landmarks[0]).argmin(axis=1)]
        return (X - self.origin) @ self.axes

    def in_units(self, plane: np.ndarray) -> np.ndarray:
        shown = plane.copy()
        for axis, encoding in enumerate(self.encodings):
            shown[:, axis] = encoding.decode(plane[:, axis])
        return shown

    def place(self, X: np.ndarray) -> np.ndarray:
        return self.in_units(self.flatten(X))


def axis_columns(prepared: Prepared) -> dict[str, tuple[int, NumberEncoding]]:
    """The features that can be an axis, each with its place in the matrix."""
    encodings = prepared.preparation.encodings_
    places = np.cumsum([0, *(len(each.names()) for each in encodings)])
    return {
        each.name: (int(place), each)
        for place, each in zip(places, encodings, strict=False)
        if isinstance(each, NumberEncoding)
    }


def project(prepared: Prepared, view: str = "pca", pair: tuple[str, ...] = ()) -> Projection:
    """`view` is "pca", "pair" or "tsne". One or two features are always drawn as they are."""
    if len(axis_columns(prepared)) == prepared.X.shape[1] <= 2:
        view, pair = "pair", tuple(axis_columns(prepared))
    key = f"{prepared.key} {view} {pair if view == 'pair' else ''}"
    makers = {"pca": _principal, "tsne": _tsne, "pair": lambda prepared, key: _pair(prepared, key, pair)}
    return cache.get(("projection", key), lambda: makers[view](prepared, key))


def _pair(prepared: Prepared, key: str, pair: tuple[str, ...]) -> Projection:
    X, chosen = prepared.X, [axis_columns(prepared)[name] for name in pair]
    rows, encodings = sample_rows(len(X), DRAWN_ROWS), tuple(encoding for _, encoding in chosen)
    axes = np.zeros((X.shape[1], 2))
    axes[[place for place, _ in chosen], range(len(chosen))] = 1
    caption, aspect = "", None
    if X.shape[1] > 2:
        spreads = X[rows].var(axis=0)
        caption = f"These two columns hide {1 - spreads @ axes.max(axis=1) / (spreads.sum() or 1):.0%} of the spread."
    elif len(pair) == 1:
        caption = "There is one feature, so the rows are spread upwards at random."
    elif not any(each.log_unit or each.kind == "date" for each in encodings):
        aspect = encodings[0].unit / encodings[1].unit
    titles = (pair[0], pair[1] if len(pair) > 1 else "")
    return Projection(key, rows, titles, caption, np.zeros(X.shape[1]), axes, encodings, aspect=aspect)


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
