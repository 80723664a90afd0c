"""What all of Covey's estimators share."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from covey.constraints.links import Links
from covey.constraints.repair import enforce
from covey.data.matrix import MATRIX, explaining_bad_matrix
from covey.errors import CoveyError
from covey.methods.centres.blocks import Blocks
from covey.methods.centres.lloyd import Partition
from covey.methods.confidence import Confidence, confidence_model
from covey.methods.neighbours.graph import Subsample
from covey.methods.neighbours.search import nearest_of
from covey.metrics.labelling import by_size
from covey.parameters import parameters_of, published_settings
from covey.progress import checkpoint


class Prototypes(NamedTuple):
    """A fitted model as plain arrays: a row takes the label of the nearest point."""

    points: np.ndarray  # centres or exemplars, times `weights`
    labels: np.ndarray
    weights: np.ndarray  # of the columns
    reach: float = np.inf  # beyond it, a row is noise

    def label(self, X: np.ndarray) -> np.ndarray:
        nearest = nearest_of(self.points, X if (self.weights == 1).all() else X * self.weights, self.reach)
        return np.append(self.labels, -1).astype(np.int32)[nearest]


class Clusterer(ClusterMixin, BaseEstimator, ABC):
    """A scikit-learn clusterer whose fit is a costly `_survey` and then a cheap `_conclude`."""

    title: ClassVar[str]
    summary: ClassVar[str]  # for the method picker
    purpose: ClassVar[str] = ""  # a few words beside a title that says nothing to a newcomer
    finds_k: ClassVar[bool] = True
    uses_blocks: ClassVar[bool] = False  # whether `fit_blocks` does more than fit the sample
    uses_a_radius: ClassVar[bool] = False  # which means something else on a sample, where rows lie further apart
    is_a_baseline_for_links: ClassVar[bool] = False  # it takes none, but is charted beside the methods that do
    is_saved: ClassVar[bool] = False  # it holds a project's labels, and cannot be fitted again
    random_state: Any

    labels_: np.ndarray
    n_clusters_: int
    notes_: list[str]  # what a user should know about this fit
    _blocks: Blocks | None = None

    @classmethod
    def as_published(cls, **settings: Any) -> Self:
        """The method as its paper prints it, without Covey's repairs."""
        return cls(**published_settings(cls) | settings)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._surveyed: dict[str, Any] = {}
        return self._resume(self._checked(X, reset=True), {})

    def fit_blocks(self, sample: np.ndarray, blocks: Blocks) -> Self:
        """Fit to more rows than memory holds, of which `sample` is a random sample. `labels_` are the sample's."""
        self._blocks = blocks
        try:
            return self.fit(sample)
        finally:
            del self._blocks

    def rows_wanted(self) -> int:
        """The least that such a sample should hold."""
        return 0

    def adjust(self, X: Any, **settings: Any) -> Self:
        """Change settings and cluster the fitted X again. The costly stage is repeated only if they affect it."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        if len(X) != len(self.labels_):
            raise CoveyError(f"adjust needs the {len(self.labels_):,} rows that were fitted. Use fit for other rows.")
        return self._resume(X, settings)

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each new row."""
        check_is_fitted(self)
        return self.prototypes().label(self._checked(X, reset=False))

    def confidence(self, X: Any) -> Confidence:
        """For the fitted rows: how sure each label is, from 0 to 1, and each row's second-best cluster."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        if len(X) != len(self.labels_):
            raise CoveyError(f"confidence needs the {len(self.labels_):,} rows that were fitted.")
        return confidence_model(X, self.labels_).of(X, self.labels_)

    def support_sentence(self) -> str:
        """The method's own reason to believe its answer."""
        return ""

    def has_runners_up(self) -> bool:
        """Whether the fit holds other partitions to offer."""
        return False

    def rows_searched(self) -> int | None:
        """How many rows the fit looked at, if a refit must use as many to be comparable."""
        return None

    @abstractmethod
    def _survey(self, X: np.ndarray) -> None: ...

    @abstractmethod
    def _conclude(self, X: np.ndarray) -> None:
        """Set `labels_`. Must leave the survey's arrays as they are, since copies of the model share them."""

    @abstractmethod
    def prototypes(self) -> Prototypes: ...

    def _resume(self, X: np.ndarray, settings: dict[str, Any]) -> Self:
        if settings:
            self.set_params(**settings)
        self.check_settings()
        checkpoint()
        costly = self._costly_settings()
        if not self._surveyed or not all(np.array_equal(value, self._surveyed[name]) for name, value in costly.items()):
            self._survey(X)
            self._surveyed = costly
        return self._finish(X)

    def _finish(self, X: np.ndarray) -> Self:
        self.notes_ = []
        self._conclude(X)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def _sample_note(self, drawn: int) -> list[str]:
        if drawn >= len(self.labels_):
            return []
        return [f"Fitted on a random {drawn:,} rows, which then label the rest."]

    def _checked(self, X: Any, reset: bool) -> np.ndarray:
        with explaining_bad_matrix():
            return validate_data(self, X, reset=reset, **MATRIX)

    def check_settings(self) -> None:
        for name, declared in parameters_of(self).items():
            value = getattr(self, name)
            if isinstance(value, str) or not declared.or_array:
                declared.check(name, value)

    def _costly_settings(self) -> dict[str, Any]:
        cheap = {name for name, declared in parameters_of(self).items() if not declared.costly}
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__.keys() - cheap}

    def _random(self) -> np.random.Generator:
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31)
        if not (
            seed is None or isinstance(seed, np.random.Generator) or (isinstance(seed, int | np.integer) and seed >= 0)
        ):
            raise CoveyError(f"random_state must be None or a whole number of at least 0, not {seed!r}.")
        return np.random.default_rng(seed)


class CentreClusterer(Clusterer):
    """A clusterer whose model is its centres: a row belongs to the nearest."""

    cluster_centers_: np.ndarray
    inertia_: float
    n_iter_: int

    def prototypes(self) -> Prototypes:
        k, columns = self.cluster_centers_.shape
        return Prototypes(self.cluster_centers_, np.arange(k), np.ones(columns))

    def _adopt(self, partition: Partition) -> None:
        self.cluster_centers_, self.labels_, self.inertia_, self.n_iter_ = partition


class ExemplarClusterer(Clusterer):
    """A clusterer whose model is labelled rows: a new row takes the nearest one's label, or is noise past `reach_`."""

    exemplars_: np.ndarray
    exemplar_labels_: np.ndarray
    reach_: float = np.inf

    def prototypes(self) -> Prototypes:
        return Prototypes(self.exemplars_, self.exemplar_labels_, np.ones(self.exemplars_.shape[1]), self.reach_)

    def _adopt(self, sample: Subsample, labels: np.ndarray) -> None:
        """Take labels for a sample's points. Clusters are numbered largest first."""
        self.exemplars_, self.exemplar_labels_ = sample.points, by_size(labels, sample.weights)
        self.nearest_exemplars_, self.labels_ = sample.of_row, self.exemplar_labels_[sample.of_row]
        self.notes_ += self._sample_note(int(sample.weights.sum()))


class Steerable(Clusterer):
    """A clusterer that takes links: pairs of row numbers that must, or cannot, share a cluster.

    `named` maps row numbers to names. Rows with one name are together, and rows with different names apart.
    """

    keeps_links: ClassVar[bool] = True  # False where links are only a preference
    links_: Links

    def fit(self, X: Any, y: Any = None, must_link: Any = None, cannot_link: Any = None, named: Any = None) -> Self:
        self._pairs = must_link, cannot_link, named
        return super().fit(X)

    def cluster_names(self) -> dict[int, Any]:
        """By label: the name of the cluster's named rows."""
        return {int(self.labels_[row]): name for row, name in self.links_.named.items() if self.labels_[row] >= 0}

    def has_torn_rows(self) -> bool:
        """Whether a link holds only because its row was put in another cluster than its place says."""
        rows = self.links_.rows
        return bool(len(rows) and (self.prototypes().label(self._X[rows]) != self.labels_[rows]).any())

    def most_clusters(self) -> int | None:
        """If the settings fix it."""
        return getattr(self, "n_clusters", None) or None

    def steer(self, must_link: Any = None, cannot_link: Any = None, named: Any = None, **settings: Any) -> Self:
        """Cluster the fitted rows again under these links, in place of any earlier. The costly stage is reused."""
        check_is_fitted(self)
        before = vars(self).copy()
        try:
            self._pairs = must_link, cannot_link, named
            return self._resume(self._X, settings)
        except BaseException:
            self.__dict__ = before
            raise

    def _finish(self, X: np.ndarray) -> Self:
        self._X, self.links_ = X, Links(len(X), *self._pairs)
        super()._finish(X)
        if self.keeps_links and self.links_.broken(self.labels_):
            self.labels_ = enforce(X, self.labels_, self.links_)
            self.n_clusters_ = int(self.labels_.max()) + 1
        return self


@runtime_checkable
class Inquiring(Protocol):
    """A steerable clusterer that can say what it would like to be told, and what it has learned."""

    doubted_: np.ndarray

    def suggest_pairs(self, count: int) -> list[tuple[int, int]]: ...

    def suggest_rows(self, count: int) -> list[int]: ...

    def suggest_view(self) -> int: ...

    def column_weights(self) -> np.ndarray: ...
