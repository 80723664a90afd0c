"""Put a prepared table on a plane."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree
from sklearn.utils.extmath import randomized_svd

from covey.analysis.cache import cache
from covey.analysis.pipeline.run import Prepared, Result, recommended_fit
from covey.analysis.views.neighbour_map import NeighbourMap, neighbour_map
from covey.data.kinds.base import Axis
from covey.data.matrix import sample_rows

DRAWN_ROWS = 10_000
FEWEST_MAPPED = 30
_LEAST_MARKS = 30  # of each cluster
_JUDGED_ROWS = 2000
_MIXED = 0.1  # the share of a row's neighbours on the plane that are of another cluster, from which it hides the groups


@dataclass(frozen=True, eq=False)
class Projection:
    """Two features, two principal components, or a neighbour map."""

    key: str
    rows: np.ndarray  # those that are drawn
    titles: tuple[str, str]
    caption: str
    origin: np.ndarray
    components: np.ndarray | None = None  # columns by 2
    axes: tuple[Axis, ...] = ()  # where it shows features as they are, in their own units
    spans: tuple[tuple[float, float], ...] = ()  # the least and the most on each of those
    map: NeighbourMap | None = None  # distances on it mean nothing, so no ball can be drawn
    known: tuple[np.ndarray, np.ndarray] | None = None  # rows in order, and where they lie
    aspect: float | None = 1.0  # the length of a unit of y over that of x, if it is fixed

    @property
    def has_one_axis(self) -> bool:
        return len(self.axes) == 1

    def thinned(self, most: int) -> Projection:
        return replace(self, rows=self.rows[sample_rows(len(self.rows), most)])

    def missed_rows(self, labels: np.ndarray) -> np.ndarray:
        """Further rows to draw, so that every cluster has some marks however small it is."""
        if len(self.rows) == len(labels):
            return self.rows[:0]
        is_thin = np.bincount(labels[self.rows] + 1, minlength=labels.max() + 2) < _LEAST_MARKS
        rows = np.flatnonzero(is_thin[labels + 1])
        rows = rows[np.argsort(labels[rows], kind="stable")]
        turns = np.arange(len(rows)) - np.searchsorted(labels[rows], labels[rows])
        return np.sort(rows[np.argsort(turns, kind="stable")[: min((turns < _LEAST_MARKS).sum(), DRAWN_ROWS // 4)]])

    def flatten_rows(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Of the table that it was made for."""
        if self.known is None:
            return self.flatten(X[rows])
        known_rows, known_places = self.known
        found = np.searchsorted(known_rows, rows).clip(max=len(known_rows) - 1)
        places, is_new = known_places[found], known_rows[found] != rows
        if is_new.any():
            places[is_new] = self.flatten(X[rows[is_new]])
        return places

    def flatten(self, X: np.ndarray) -> np.ndarray:
        if self.map:
            return self.map.place(X)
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


def default_view(result: Result) -> str:
    """It goes by Auto's groups before any link, so the picture stays still while the user steers."""
    prepared, plain = result.prepared, replace(result.recipe, links=())
    return cache.get(("view", prepared.key), lambda: view_for(prepared, recommended_fit(prepared, plain).labels_))


def view_for(prepared: Prepared, labels: np.ndarray) -> str:
    """The neighbour map, where the first two principal components would pile the clusters on each other."""
    if is_flat(prepared) or map_axes(prepared):
        return "map"
    if len(labels) < FEWEST_MAPPED:
        return "pca"
    plane = project(prepared, "pca").thinned(_JUDGED_ROWS)
    places, own = plane.flatten_rows(prepared.X, plane.rows), labels[plane.rows]
    near = KDTree(places).query(places, 4)[1][:, 1:]
    return "neighbours" if (own[near] != own[:, None]).mean() > _MIXED else "pca"


def project(prepared: Prepared, view: str = "", pair: tuple[str, ...] = ()) -> Projection:
    """`view` is "map", "pca", "pair" or "neighbours"; by default the first that applies. A flat table is as it is."""
    if is_flat(prepared):
        view, pair = "pair", tuple(axes_of(prepared))
    elif view in ("", "map"):
        pair = map_axes(prepared)
        view = "pair" if pair else "pca"
    key = f"{prepared.key} {view} {pair if view == 'pair' else ''}"
    makers = {"pca": _principal, "neighbours": _mapped, "pair": lambda prepared, key: _pair(prepared, key, pair)}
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
    return Projection(key, rows, (first, second), caption, origin, axes, known=(rows, centred @ axes))


def _mapped(prepared: Prepared, key: str) -> Projection:
    rows = sample_rows(len(prepared.X), DRAWN_ROWS)
    found = neighbour_map(prepared.X[rows])
    caption = "Similar rows lie together on this map. The sizes of groups and the distances between them mean nothing."
    return Projection(key, rows, ("", ""), caption, found.origin, map=found, known=(rows, found.drawn), aspect=None)
