"""The SSMD estimator."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.docstrings import with_settings
from covey.methods.base import ExemplarClusterer, Steerable
from covey.methods.density.dbscan import min_points
from covey.methods.density.modes import DensityModes, density_modes, dimension_of
from covey.methods.neighbours.carry import carry_links
from covey.methods.neighbours.graph import distinct_sample, graph_of
from covey.methods.neighbours.search import nearest_of
from covey.methods.ssmd.levels import Levels, dbscan_by_level, joined_levels, printed_levels, without_small
from covey.methods.ssmd.rims import sort_out_rims, without_outliers
from covey.parameters import parameter
from covey.threads import parallel_map
from covey.wording import counted

_ROWS = 20_000
_DEPTH = 2.4  # of a valley that parts two clusters
_SCALES = ((1, 0.8), (2, 0.8), (3, 1.2), (0.6, 0.6))  # neighbours for density and for adjacency, in MinPts
_OTHER_DEPTHS = 2.0 ** np.arange(-2.5, 2.1, 0.5)
_LINK_EVIDENCE = 0.5  # one link kept is worth a depth this many e-folds from the usual


class GraphClusterer(ExemplarClusterer):
    """A clusterer on the neighbour graph of at most 20,000 rows."""

    min_samples: int
    levels_: Levels

    def _survey(self, X: np.ndarray) -> None:
        self._sample = distinct_sample(X, _ROWS, self._random())
        self._graph = graph_of(self._sample, max(12, min(3 * self.min_samples, self.min_samples + 40)))
        self.k_distances_ = self._graph.k_distances(self.min_samples)


@with_settings
@dataclass(eq=False, repr=False, kw_only=True)
class SSMD(Steerable, GraphClusterer):
    """Clusters of any shape and of unlike densities, steered by links.

    Rows are cut into levels of density, each with its own eps, and clusters grow densest first. Two that meet stay
    apart if a real valley or a cannot-link parts them. Links also choose how deep a valley must be, so a few of them
    settle clusters that they do not touch. Every link holds. It fits on at most 20,000 rows, and labels all.

    Source: "An Improved Clustering Algorithm for Multi-Density Data".

    Attributes
    ----------
    k_distances_ : array
        For each point of `exemplars_`, the distance to its k-th nearest neighbour.
    levels_
        Each point's level of density, and each level's eps.

    Examples
    --------
    >>> X, truth = covey.make_shapes("moons", separation=10)
    >>> first, second = (truth == 0).nonzero()[0][:2], (truth == 1).nonzero()[0][:2]
    >>> model = covey.SSMD(random_state=0)
    >>> model = model.fit(X, must_link=[first, second], cannot_link=[(first[0], second[0])])
    >>> bool(model.labels_[first[0]] == model.labels_[first[1]] != model.labels_[second[0]])
    True
    """

    title = "SSMD"
    purpose = "any shape, with links"
    summary = (
        "Groups of any shape and of unlike densities. Follows your links. "
        "The tabs below the chart show the levels of density that it found."
    )

    min_samples: int = min_points(10)
    level_threshold: float = parameter(
        1.0,
        "Level threshold",
        "How large a change of density starts a new level, as a multiple of the usual (the paper's τ). "
        "Higher gives fewer levels.",
        low=0.2,
        high=5.0,
        step=0.1,
        open_ended=True,
        published=1.0,
        costly=False,
    )
    join_levels: bool = parameter(
        True,
        "Join the levels",
        "Keep only a few levels, let a rim join its core, and part clusters at valleys. The paper does none of this.",
        published=False,
        costly=False,
        rare=True,
    )
    random_state: Any = None

    def support_sentence(self) -> str:
        return f"{counted(len(self.levels_.eps), 'level')} of density."

    def _survey(self, X: np.ndarray) -> None:
        super()._survey(X)
        graph, count, dimension = self._graph, self.min_samples, dimension_of(self._graph)
        sizes = [(max(3, round(count * dense)), max(4, round(count * adjacent))) for dense, adjacent in _SCALES]
        self._modes = parallel_map(lambda size: density_modes(graph, *size, dimension), sizes)

    def _conclude(self, X: np.ndarray) -> None:
        graph, links, least = self._graph, self.links_, self.min_samples
        points = self._sample.of_row[links.rows]
        must, cannot = points[links.must_places], points[links.cannot_places]
        if not self.join_levels:
            self.levels_ = printed_levels(self.k_distances_, self.level_threshold)
            labels = dbscan_by_level(graph, self.k_distances_, self.levels_, must, cannot)
            self._adopt(self._sample, without_small(labels, graph.weights, least, points))
            if self.labels_.max() < 0:
                levels = counted(len(self.levels_.eps), "level")
                self.notes_.append(
                    f"The paper's rule cuts the rows into {levels} of density, and none holds a cluster."
                )
            return
        self.levels_ = joined_levels(self.k_distances_, self.level_threshold, 2 * least)
        modes, depth = self._best_modes(must, cannot)
        labels = self._absorb_small(self._part_at_necks(modes, depth, must, cannot))
        labels = without_outliers(
            sort_out_rims(graph, labels, self.k_distances_, self.levels_, least), self.k_distances_
        )
        self._adopt(self._sample, carry_links(graph, labels, links, points) if len(links) else labels)

    def _best_modes(self, must: np.ndarray, cannot: np.ndarray) -> tuple[DensityModes, float]:
        """The usual scale and depth, unless others keep more of the links."""
        usual = self._modes[0].natural_depth(_DEPTH)
        best = (np.inf, self._modes[0], usual)
        for scale, modes in enumerate(self._modes if len(must) + len(cannot) else []):
            ends = modes.basins[must], modes.basins[cannot]
            for depth in (modes.natural_depth(_DEPTH), *_DEPTH * _OTHER_DEPTHS):
                together, apart = (modes.merged(depth)[each] for each in ends)
                broken = (together[:, 0] != together[:, 1]).sum() + (apart[:, 0] == apart[:, 1]).sum()
                oddness = 0.3 * bool(scale) + (0.2 + abs(np.log(depth / _DEPTH))) * (depth in _DEPTH * _OTHER_DEPTHS)
                cost = broken * _LINK_EVIDENCE + oddness
                if cost < best[0]:
                    best = cost, modes, depth
        return best[1:]

    def _part_at_necks(self, modes: DensityModes, depth: float, must: np.ndarray, cannot: np.ndarray) -> np.ndarray:
        """A cannot-link cuts the deepest valley between its rows, if that is more than a ripple."""
        ripples, must, cannot = modes.merged(min(depth, _DEPTH / 3)), modes.basins[must], modes.basins[cannot]
        clusters = modes.merged(depth)
        must = must[clusters[must[:, 0]] == clusters[must[:, 1]]]
        cannot = cannot[ripples[cannot[:, 0]] != ripples[cannot[:, 1]]]
        return modes.merged(depth, must, cannot)[modes.basins]

    def _absorb_small(self, labels: np.ndarray) -> np.ndarray:
        """A clump that is cut off from the graph, but too small to be a cluster, joins the nearest."""
        graph = self._graph
        labels = without_small(labels, graph.weights, 1.5 * self.min_samples)
        small, large = np.flatnonzero(labels < 0), np.flatnonzero(labels >= 0)
        if len(small):
            labels[small] = labels[large[nearest_of(graph.points[large], graph.points[small])]] if len(large) else 0
        return labels
