"""The density-based rivals in the SSMD paper. They share its neighbour graph."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from covey.docstrings import with_settings
from covey.kernels.disjoint_set import components
from covey.methods.base import Steerable
from covey.methods.density.dbscan import knee, min_points, radius
from covey.methods.ssmd.estimator import GraphClusterer
from covey.methods.ssmd.levels import Levels, dbscan_by_level, levels_from, without_small

_NONE = np.empty((0, 2), int)


@with_settings
@dataclass(eq=False, repr=False, kw_only=True)
class CDBSCAN(Steerable, GraphClusterer):
    """DBSCAN at one `eps`, in which must-links join clusters and the nearest merge first unless a cannot-link forbids.

    Source: Ruiz, Spiliopoulou and Menasalvas, 2007.

    Attributes
    ----------
    eps_ : float
        The radius in use.

    Examples
    --------
    >>> X, truth = covey.make_shapes("moons", separation=10)
    >>> first, second = (truth == 0).nonzero()[0][:2], (truth == 1).nonzero()[0][:2]
    >>> model = covey.CDBSCAN(random_state=0)
    >>> model = model.fit(X, must_link=[first, second], cannot_link=[(first[0], second[0])])
    >>> bool(model.labels_[first[0]] == model.labels_[first[1]] != model.labels_[second[0]])
    True
    """

    title = "C-DBSCAN"
    summary = "A rival in the SSMD paper: DBSCAN at one density, with links."
    uses_a_radius = True

    eps: float = radius()
    min_samples: int = min_points(5)
    random_state: Any = None

    def _conclude(self, X: np.ndarray) -> None:
        graph, links, points = self._graph, self.links_, self._sample.of_row[self.links_.rows]
        self.eps_ = self.eps or knee(self.k_distances_, X.shape[1])
        level = Levels(np.zeros(len(graph.points), int), np.array([self.eps_]))
        labels = dbscan_by_level(
            graph, self.k_distances_, level, points[links.must_places], points[links.cannot_places]
        )
        self._adopt(self._sample, without_small(labels, graph.weights, self.min_samples, points))


@with_settings
@dataclass(eq=False, repr=False, kw_only=True)
class SSDBSCAN(Steerable, GraphClusterer):
    """Each group of must-linked rows grows until the longest step on its way to another group.

    Rows that no group reaches are noise. Cannot-links play no part, and with no must-links nothing stops the growth, so
    it gives the connected parts of the graph. Source: Lelis and Sander, ICDM 2009.

    Examples
    --------
    >>> X, truth = covey.make_shapes("moons", separation=10)
    >>> first, second = (truth == 0).nonzero()[0][:2], (truth == 1).nonzero()[0][:2]
    >>> model = covey.SSDBSCAN(random_state=0)
    >>> model = model.fit(X, must_link=[first, second], cannot_link=[(first[0], second[0])])
    >>> bool(model.labels_[first[0]] == model.labels_[first[1]] != model.labels_[second[0]])
    True
    """

    title = "SSDBSCAN"
    summary = "A rival in the SSMD paper: grows a cluster from each group of rows that you link together."
    keeps_links = False

    min_samples: int = min_points(5)
    random_state: Any = None

    def _survey(self, X: np.ndarray) -> None:
        super()._survey(X)
        pairs, lengths = self._graph.edges()
        reach = np.maximum(lengths, self.k_distances_[pairs].max(axis=1)) + 1e-6 * lengths
        tree = minimum_spanning_tree(coo_array((reach, pairs.T), shape=(len(self.k_distances_),) * 2)).tocoo()
        self._steps = np.column_stack(tree.coords)[np.argsort(tree.data, kind="stable")]

    def _conclude(self, X: np.ndarray) -> None:
        links, count = self.links_, len(self.k_distances_)
        is_seed = np.bincount(links.groups)[links.groups] > 1
        if not is_seed.any():
            self.notes_.append("SSDBSCAN needs rows that are linked together.")
            self._adopt(self._sample, components(count, self._steps))
            return
        seeds = zip(self._sample.of_row[links.rows[is_seed]].tolist(), links.groups[is_seed].tolist(), strict=True)
        groups: dict[int, int] = dict(seeds)  # by set; -1 once two groups have met in it
        labels, sets, members = np.full(count, -1), list(range(count)), [[point] for point in range(count)]
        for a, b in self._steps.tolist():
            small, large = sorted((sets[a], sets[b]), key=lambda each: len(members[each]))
            met = {each: groups.pop(each) for each in (small, large) if each in groups}
            if len(set(met.values())) > 1:
                for each in (each for each in met if met[each] >= 0):
                    labels[members[each]] = met[each]
                groups[large] = -1
            elif met:
                groups[large] = met.popitem()[1]
            for point in members[small]:
                sets[point] = large
            members[large] += members[small]
        for each in (each for each in groups if groups[each] >= 0):
            labels[members[each]] = groups[each]
        self._adopt(self._sample, labels)


@with_settings
@dataclass(eq=False, repr=False, kw_only=True)
class AADBSCAN(GraphClusterer):
    """DBSCAN per layer of density, where a row's layer is its depth in a tree that halves space.

    It follows the abstract of Kim et al. (2019), not their code. It takes no links.

    Examples
    --------
    >>> X, truth = covey.make_mixture(rows=2000, k=4, separation=10)
    >>> labels = covey.AADBSCAN(random_state=0).fit_predict(X)
    >>> covey.metrics.agreement(truth, labels)["Homogeneity"] > 0.95
    True
    """

    title = "AA-DBSCAN-style"
    summary = "A rival in the SSMD paper: one radius per layer of density. It takes no links."
    is_a_baseline_for_links = True

    min_samples: int = min_points(5)
    random_state: Any = None

    def _conclude(self, X: np.ndarray) -> None:
        graph = self._graph
        depths = _tree_depths(graph.points, 2 * self.min_samples)[graph.near].mean(axis=1)
        # A layer spans two halvings of every side, counted from the usual depth.
        layers = np.round((np.median(depths) - depths) / (2 * min(X.shape[1], 3)))
        found, sizes = np.unique(layers, return_counts=True)
        found = found[sizes >= min(6 * self.min_samples, int(sizes.max()))]  # a thinner layer joins the next
        self.levels_ = levels_from(layers.clip(found[0], found[-1]), self.k_distances_)
        labels = dbscan_by_level(graph, self.k_distances_, self.levels_, _NONE, _NONE)
        self._adopt(self._sample, without_small(labels, graph.weights, self.min_samples))


def _tree_depths(points: np.ndarray, capacity: int) -> np.ndarray:
    """How often a point's cell is halved, along the longest side, before it holds at most `capacity` points."""
    sides = np.ptp(points, axis=0) * 1.001 + 1e-300
    offsets, cells, depths = points - points.min(axis=0), np.zeros(len(points), int), np.zeros(len(points))
    for _ in range(60):
        is_full = np.bincount(cells)[cells] > capacity
        if not is_full.any():
            break
        column = sides.argmax()
        sides[column] /= 2
        half, offsets[:, column] = np.divmod(offsets[:, column], sides[column])
        cells, depths = np.unique(2 * cells + half, return_inverse=True)[1], depths + is_full
    return depths
